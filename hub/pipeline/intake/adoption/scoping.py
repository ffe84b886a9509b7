"""Keeps an adopted rule's check to the scope of the rule's file, also when that scope changes."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from hub.checks.check import COMMAND
from hub.checks.clauses import read_clauses
from hub.knowledge.on_file.rule import WrittenRule
from hub.pipeline.intake.trial.verdict import Clauses

_Clause = dict[str, Any]


def within_scope(clauses: Clauses, rule: WrittenRule) -> Clauses:
    """Keep each clause on files to the scope of the rule's file."""
    canonical, problems = read_clauses([_scoped(clause, rule) for clause in clauses])
    return clauses if problems else canonical


def in_new_scope(clauses: Clauses, old: Sequence[str], rule: WrittenRule) -> Clauses:
    """Return a check that was kept to the scope `old`, kept to the scope that the rule's file has now."""
    canonical, problems = read_clauses([_moved(clause, old, rule) for clause in clauses])
    return clauses if problems else canonical


def with_new_globs(globs: Sequence[str], old: Sequence[str], rule: WrittenRule) -> list[str]:
    """Put the globs of the rule's file in place of `old`. The others stay, unless the file now holds everywhere."""
    others = [glob for glob in globs if glob not in old]
    return list(dict.fromkeys([*others, *rule.paths])) if rule.paths else []


def _scoped(clause: _Clause, rule: WrittenRule) -> _Clause:
    if not clause.get("paths"):
        return clause | {"paths": list(rule.paths)} if rule.paths and clause["kind"] != COMMAND else clause
    # The paths that a nested instruction file names start from the folder that it is about.
    folder = f"{os.path.dirname(rule.file)}/"
    if rule.paths == (f"{folder}**",):
        return _with_each_glob(clause, lambda glob: folder + glob.removeprefix(folder))
    return clause


def _moved(clause: _Clause, old: Sequence[str], rule: WrittenRule) -> _Clause:
    paths = clause.get("paths", [])
    if old and set(old) <= set(paths):
        return clause | {"paths": with_new_globs(paths, old, rule)}
    if len(old) == 1 and old[0].endswith("/**") and rule.paths == (f"{os.path.dirname(rule.file)}/**",):
        clause = _with_each_glob(clause, lambda glob: glob.removeprefix(old[0].removesuffix("**")))
    return _scoped(clause, rule)


def _with_each_glob(clause: _Clause, change: Callable[[str], str]) -> _Clause:
    return clause | {key: list(map(change, clause[key])) for key in ("paths", "except") if key in clause}
