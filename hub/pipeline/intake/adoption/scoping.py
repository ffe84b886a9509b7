"""Keeps an adopted rule's check to the scope of the rule's file, also when that scope changes."""

import os
from collections.abc import Sequence
from typing import Any

from hub.checks.clauses import read_clauses
from hub.checks.scoping import kept_to, with_each_glob
from hub.knowledge.learning import Learning
from hub.knowledge.on_file.rule import WrittenRule
from hub.pipeline.intake.trial.verdict import Clauses

_Clause = dict[str, Any]


def within_scope(clauses: Clauses, rule: WrittenRule) -> Clauses:
    """Keep each clause on files to the scope of the rule's file."""
    canonical, problems = read_clauses([_scoped(clause, rule) for clause in clauses])
    return clauses if problems else canonical


def in_new_scope(learning: Learning, rule: WrittenRule) -> Clauses:
    """Return an adopted rule's check, kept to the scope that its file has now."""
    canonical, problems = read_clauses([_moved(clause, learning, rule) for clause in learning.check])
    return list(learning.check) if problems else canonical


def with_new_globs(globs: Sequence[str], old: Sequence[str], rule: WrittenRule) -> list[str]:
    """Put the globs of the rule's file in place of `old`. The others stay, unless the file now holds everywhere."""
    others = [glob for glob in globs if glob not in old]
    return list(dict.fromkeys([*others, *rule.paths])) if rule.paths else []


def _scoped(clause: _Clause, rule: WrittenRule) -> _Clause:
    folder = _own_folder(rule.file, rule.paths)
    if folder and clause.get("paths"):
        return with_each_glob(clause, lambda glob: [folder + glob.removeprefix(folder)])
    return kept_to([clause], rule.paths)[0]


def _moved(clause: _Clause, learning: Learning, rule: WrittenRule) -> _Clause:
    old = learning.adopted_paths
    paths = clause.get("paths", [])
    if old and set(old) <= set(paths):
        return clause | {"paths": with_new_globs(paths, old, rule)}
    folder = _own_folder(learning.adopted_from or "", old)
    return _scoped(with_each_glob(clause, lambda glob: [glob.removeprefix(folder)]), rule)


def _own_folder(file: str, scope: tuple[str, ...]) -> str:
    """Return the folder that a nested instruction file is about, from which the paths that it names start."""
    folder = f"{os.path.dirname(file)}/"
    return folder if scope == (f"{folder}**",) else ""
