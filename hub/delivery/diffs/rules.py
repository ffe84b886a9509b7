"""Finds the rules that a diff is held to: the repository's own notes, a home's, and those of a base commit."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hub.checks.check import CONTENT, FILE, Check
from hub.delivery.diffs.reading import changed_since
from hub.delivery.diffs.repository import read_blobs
from hub.delivery.mutes import muted
from hub.errors import HubError, as_hub_error
from hub.home.paths import Home, is_within, repo_notes, with_tilde
from hub.home.projects import Place, locate
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.notes import MAX_NOTE_BYTES, Note, load_note, parse_note
from hub.knowledge.shelves import NOTE, Shelf, role_of

_KEYS = re.compile(rb"(?:check|supersedes)[\"' \t]*:")


class DiffRule(NamedTuple):
    learning: Learning
    check: Check  # only the clauses that a diff can break


class Rules:
    """The rules in force at a repository. One that `base` has in another form is there in both."""

    def __init__(self, home: Home, root: str, base: str | None = None) -> None:
        self.warnings: list[str] = []
        self.muted: set[str] = set()
        self._root = root
        self._shelf = Shelf(repo_notes(root), "own")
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
        """Read the notes without an index. Most have no check, and a look at their bytes spares parsing them."""
        learnings = []
        for path in self._note_files():
            try:
                if _may_matter(_first_bytes(path)):
                    learnings.append(self._learning(load_note(path, in_project=True)))
            except (HubError, OSError) as error:
                self._warn(path, as_hub_error(error).cause)
        return learnings

    def _note_files(self) -> list[str]:
        """List the repository's notes. As for the index, a link that leads out of it is none."""
        folder = self._shelf.folder
        if not os.path.isdir(folder) or not is_within(folder, self._root):
            return []
        paths = []
        with os.scandir(folder) as entries:
            for entry in entries:
                leads_out = entry.is_symlink() and not is_within(entry.path, self._root)
                if self._is_note(entry.name) and entry.is_file() and not leads_out:
                    paths.append(entry.path)
        return sorted(paths)

    def _is_note(self, name: str) -> bool:
        is_listed = "/" not in name and not name.startswith(".") and name != "README.md"
        return is_listed and role_of(self._shelf, os.fsencode(name)) == NOTE

    def _only_at(self, base: str, learnings: list[Learning], in_force: list[Learning]) -> list[Learning]:
        """Return the rules that hold at `base` and no longer here. Only the notes that differ are read from git."""
        folder = os.path.relpath(self._shelf.folder, self._root)
        changed = {}
        for entry in changed_since(self._root, base, folder):
            if self._is_note(entry.path.removeprefix(f"{folder}/")):
                changed[os.path.join(self._root, entry.path)] = entry
        then = [each for each in learnings if each.file not in changed]
        blobs = {path: entry.old_blob for path, entry in changed.items() if entry.was_plain}
        for path, data in zip(blobs, read_blobs(self._root, list(blobs.values())), strict=True):
            if len(data) <= MAX_NOTE_BYTES and _may_matter(data):
                then.append(parse_note(data.decode("utf-8-sig", "replace"), path, in_project=True).learning)
        known = {(each.file, each.enforce): each.check for each in in_force}
        return [each for each in _standing(then) if known.get((each.file, each.enforce)) != each.check]

    def _learning(self, note: Note) -> Learning:
        if note.broken:
            self._warn(note.learning.file, f"{'; '.join(note.faults)}.")
        return note.learning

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


def _first_bytes(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)  # a third of the time that `open` takes
    try:
        return os.read(descriptor, MAX_NOTE_BYTES)
    finally:
        os.close(descriptor)


def _may_matter(data: bytes) -> bool:
    """Return whether a note may have a check or replace another note."""
    return _KEYS.search(data.lower()) is not None


def _standing(learnings: list[Learning]) -> list[Learning]:
    active = [each for each in learnings if each.status == "active"]
    replaced = {each.supersedes for each in active if each.supersedes != each.id}
    return [each for each in active if each.id not in replaced]
