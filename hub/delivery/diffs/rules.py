"""Finds the rules that a diff is held to: the repository's own notes, a home's, and those of a base commit."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hub.checks.check import CONTENT, FILE, Check
from hub.delivery.diffs.reading import changed_since
from hub.delivery.mutes import muted
from hub.home.paths import Home, repo_notes, with_tilde
from hub.home.projects import Place, locate
from hub.knowledge.learning import OWN_SOURCE, Learning


class DiffRule(NamedTuple):
    learning: Learning
    check: Check  # only the clauses that a diff can break


class Rules:
    """The rules in force at a repository. One that `base` has in another form is there in both."""

    def __init__(self, home: Home, root: str, base: str | None = None) -> None:
        self.warnings: list[str] = []
        self.muted: set[str] = set()
        self._root = root
        self._mutes = muted(home)
        place = locate(home, root)
        learnings = self._from_home(home, place) if os.path.isdir(home.root) else []
        if not _has_indexed(place, root):
            learnings += self._from_repository()
        in_force = _standing(learnings)
        if base:
            in_force += self._only_at(base, learnings, in_force)
        self.rules = list(self._for_diffs(in_force))

    def _from_home(self, home: Home, place: Place) -> list[Learning]:
        from hub.knowledge.index import open_index
        from hub.knowledge.problems import find_problems
        from hub.knowledge.queries import with_checks
        from hub.knowledge.sources import list_sources

        pushing = {OWN_SOURCE, *(source.name for source in list_sources(home) if source.push)}
        audiences = (None, place.project.id if place.project else None)
        with open_index(home, place=place, sidecars=False) as index:
            for problem in find_problems(index, unreadable_only=True):
                self._warn(problem.subject, problem.detail)
            found = with_checks(index)
        learnings = [each for each in found if each.source in pushing and each.project_id in audiences]
        return [_at_its_level(each) for each in learnings]

    def _from_repository(self) -> list[Learning]:
        from hub.delivery.diffs.notes import notes_on_disk  # slow to import, and needless beside an index

        learnings, faults = notes_on_disk(self._root)
        for path, fault in faults:
            self._warn(path, fault)
        return learnings

    def _only_at(self, base: str, learnings: list[Learning], in_force: list[Learning]) -> list[Learning]:
        """Return the rules that hold at `base` and no longer here. Only the notes that differ are read from git."""
        changed = changed_since(self._root, base, os.path.relpath(repo_notes(self._root), self._root))
        if not changed:
            return []
        from hub.delivery.diffs.notes import notes_before

        files = {os.path.join(self._root, entry.path) for entry in changed}
        then = [each for each in learnings if each.file not in files] + notes_before(self._root, changed)
        known = {(each.file, each.enforce): each.check for each in in_force}
        return [each for each in _standing(then) if known.get((each.file, each.enforce)) != each.check]

    def _for_diffs(self, learnings: list[Learning]) -> Iterator[DiffRule]:
        for learning in learnings:
            clauses = [each for each in learning.check if each["kind"] in (FILE, CONTENT) and each.get("diff", True)]
            if clauses and self._is_muted(learning):
                self.muted.add(learning.id)
            elif clauses:
                yield DiffRule(learning, Check(learning.id, clauses))

    def _is_muted(self, learning: Learning) -> bool:
        return bool(self._mutes) and _key(learning) in self._mutes

    def _warn(self, path: str, detail: str) -> None:
        warning = f"{with_tilde(path.removeprefix(self._root + os.sep))}: {detail}"
        if warning not in self.warnings:
            self.warnings.append(warning)


def _has_indexed(place: Place, root: str) -> bool:
    """Return whether the home's index covers the notes of this repository."""
    return bool(place.project and place.checkout and place.checkout.root == root)


def _at_its_level(learning: Learning) -> Learning:
    if learning.source == OWN_SOURCE:
        return learning
    from hub.delivery.check_filing import level_of

    return replace(learning, enforce=level_of(learning))


def _key(learning: Learning) -> str:
    from hub.delivery.table import rule_key

    return rule_key(learning)


def _standing(learnings: list[Learning]) -> list[Learning]:
    active = [each for each in learnings if each.status == "active"]
    replaced = {each.supersedes for each in active if each.supersedes != each.id}
    return [each for each in active if each.id not in replaced]
