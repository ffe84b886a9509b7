"""Changes which files a check's clauses are about."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from hub.checks.check import COMMAND, CONTENT

_Clause = dict[str, Any]


def is_on_any_file(clause: _Clause) -> bool:
    return clause["kind"] != COMMAND and not clause.get("paths")


def kept_to(clauses: Iterable[_Clause], paths: Sequence[str]) -> list[_Clause]:
    """Keep the clauses that are on any file to these paths, if there are some."""
    return [clause | {"paths": list(paths)} if paths and is_on_any_file(clause) else clause for clause in clauses]


def following_scope(clauses: Iterable[_Clause], old: Sequence[str], new: Sequence[str]) -> list[_Clause]:
    """Give the paths `new` to the clauses on content that had exactly the paths `old`.

    The paths of another kind say what is forbidden or calls for a step, which a new scope does not change.
    """
    moved = []
    for clause in clauses:
        follows = clause["kind"] == CONTENT and set(clause.get("paths", ())) == set(old)
        moved.append(clause | {"paths": list(new)} if follows else clause)
    return moved


def with_each_glob(clause: _Clause, change: Callable[[str], list[str]]) -> _Clause:
    """Replace each glob of a clause, its exceptions too, by those that `change` gives for it."""
    keys = [key for key in ("paths", "except") if key in clause]
    return clause | {key: [new for glob in clause[key] for new in change(glob)] for key in keys}
