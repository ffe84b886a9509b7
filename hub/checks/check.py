"""A check, its clauses and a breach of one. Data from outside goes through `clauses.py` first."""

from __future__ import annotations

from hub.matching.globs import clean_glob, is_plain, spelling_matches, spellings, split_exclusions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

COMMAND, FILE, CONTENT, STEP = "command", "file", "content", "step"
NEW, EXISTING = "new", "existing"
FINISH = "finish"


class Clause:
    """One clause, from its canonical data."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.data = data
        self.kind: str = data["kind"]
        self.commands: list[str] = data.get("commands", [])
        self.unless: list[str] = data.get("unless", [])
        self.text: list[str] = data.get("text", [])
        self.paths: list[str] = data.get("paths", [])
        self.excepted: list[str] = data.get("except", [])
        self.only: str | None = data.get("only")
        self.comments: bool = data.get("comments", False)
        self.before: list[str] = data.get("before", [FINISH])
        self.diff: bool = data.get("diff", True)  # whether it also holds for a diff
        included, excluded = split_exclusions(self.paths or ["**"])
        self.included = _spelt_out(included)
        self._excluded = _spelt_out(excluded + [glob.removeprefix("!") for glob in self.excepted])

    def covers(self, path: str) -> bool:
        """Return whether a clean path from the project's root is in `paths` and not in `except`."""
        return _any_covers(self.included, path) and not _any_covers(self._excluded, path)


class Check:
    """The clauses of one rule. `advised` holds the commands that the rule's own words ask for."""

    def __init__(self, rule: str, clauses: Iterable[Mapping[str, Any]], advised: Iterable[str] = ()) -> None:
        self.rule = rule
        self.clauses = [Clause(data) for data in clauses]
        self.advised = list(advised)


class Breach:
    def __init__(
        self, rule: str, clause: Clause, subject: str, *, line: str = "", number: int | None = None, changed: str = ""
    ) -> None:
        self.rule = rule
        self.clause = clause
        self.subject = subject  # the command, the file from the project's root, or `FINISH`
        self.line = line  # for content: the added line
        self.number = number  # of that line, where it is known
        self.changed = changed  # for a step: the file that made it due

    @property
    def key(self) -> str:
        """What two breaches share if they are the same: the rule, and the command or file."""
        return f"{self.rule} {self.subject}"


def _spelt_out(globs: list[str]) -> list[str]:
    return [spelling for glob in globs for spelling in spellings(clean_glob(glob))]


def _any_covers(globs: list[str], path: str) -> bool:
    """Match globs, where the plain name of a folder stands for all that is in it."""
    return any(spelling_matches(glob, path) or (is_plain(glob) and path.startswith(f"{glob}/")) for glob in globs)
