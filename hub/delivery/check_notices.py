"""Tells the user, once, of a check that they did not approve on this machine, and of a clause that does not work."""

from __future__ import annotations

import os

from hub.delivery.check_marks import GUARD_MARK, mark_seen, seen_marks
from hub.delivery.lookup import Table, table_file
from hub.delivery.sessions import short_hash
from hub.errors import HubError
from hub.home import layout
from hub.home.files import read_bytes
from hub.home.light import json
from hub.home.paths import Home, repo_notes
from hub.home.projects import Place
from hub.home.text import one_line, printable, shorten

_MOST_NAMED = 3
_MOST_NOTES_IN_FOLDER = 2000
_MOST_NOTES_READ = 50
_LONGEST_RULE = 140
_LONGEST_PROBLEM = 300


class _Note:
    """A note with a check. `mark` stands for the check's present version."""

    def __init__(self, ref: str, summary: str, level: str, mark: str, problems: list[str]) -> None:
        self.ref = ref
        self.summary = summary
        self.level = level
        self.mark = mark
        self.problems = problems
        self.problem_mark = problem_mark(summary, problems)


def problem_mark(summary: str, problems: list[str]) -> str:
    return short_hash(json.dumps([summary, problems])) if problems else ""


def due_check_notices(home: Home, place: Place, table: Table | None) -> str:
    """Return what the user has not been told about the checks that hold here."""
    notes = _noted_in(table) if table else {}
    notes |= _changed_since_table(home, table.place if table else place)
    new = _take_unseen(home, list(notes.values()))
    arrived = [note for note in notes.values() if note.mark in new]
    broken = [note for note in notes.values() if note.problem_mark in new]
    return "\n".join(filter(None, [_arrivals(arrived), _problems(broken)]))


def _take_unseen(home: Home, notes: list[_Note]) -> set[str]:
    """Return the notes' marks that are new to the user, and record them as seen."""
    marks = {note.mark for note in notes} | {note.problem_mark for note in notes}
    marks.discard("")
    if not marks or marks <= seen_marks(home):
        return set()
    try:
        return mark_seen(home, list(marks), wait=False)
    except OSError:  # another session is saying it, or it could not be kept and would be said every time
        return set()


def _noted_in(table: Table) -> dict[str, _Note]:
    """Return the table's notes by their files."""
    notes = {}
    for rule, level, mark, problems in table.marked():
        if os.path.exists(rule.file):
            notes[rule.file] = _Note(rule.ref, rule.summary, level, mark, problems)
    return notes


def _changed_since_table(home: Home, place: Place) -> dict[str, _Note]:
    """Read the notes with a check that are newer than the table, whose refresh has only just begun."""
    folders = [home.notes]
    if place.project:
        folders += place.project.folders(home)
    if place.project and place.checkout:
        folders.append(repo_notes(place.checkout.root))
    since = _changed_at(table_file(home))
    files = [file for folder in folders for file in _newer_notes(folder, since)]
    # Until the first refresh after an upgrade, a guard that was approved here looks like any other.
    knows_guards = os.path.exists(layout.BASELINE.path(home))
    notes = {}
    for file in files[:_MOST_NOTES_READ]:
        note = _read(file)
        if note and (knows_guards or not note.mark.startswith(GUARD_MARK)):
            notes[file] = note
    return notes


def _newer_notes(folder: str, since: float) -> list[str]:
    files = []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(".md"):
                    files.append(entry.path)
                if len(files) > _MOST_NOTES_IN_FOLDER:  # the next prompt tells of these, from the table
                    return []
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(file for file in files if _changed_at(file) >= since and os.path.isfile(file))


def _changed_at(file: str) -> float:
    try:
        return os.stat(file).st_ctime
    except OSError:
        return 0


def _may_refuse(note: bytes) -> bool:
    """Return whether a note is worth parsing. A guard has a scope, and a level other than the usual."""
    return b"\ncheck:" in note or (b"\napplies_to:" in note and b"\nenforce: remind" not in note)


def _read(file: str) -> _Note | None:
    try:
        if not _may_refuse((read_bytes(file) or b"").lower()):
            return None
        from hub.delivery.check_filing import mark_of
        from hub.knowledge.notes import read_note

        learning = read_note(file)
    except (HubError, OSError):  # `validate` names a note that cannot be read
        return None
    if learning.status != "active":
        return None
    summary = one_line(learning.summary)
    return _Note(learning.id, summary, learning.enforce, mark_of(learning), list(learning.check_problems))


def _arrivals(notes: list[_Note]) -> str:
    if not notes:
        return ""
    named = [f"{_plain(note.ref)} ({note.level}) “{_plain(note.summary)}”" for note in notes[:_MOST_NAMED]]
    if len(notes) > _MOST_NAMED:
        named.append(f"and {len(notes) - _MOST_NAMED:,} more")
    what = "a check has" if len(notes) == 1 else f"{len(notes):,} checks have"
    return (
        f"Chain: {what} arrived or changed without your approval on this machine: {'; '.join(named)}. "
        "A check can only refuse, and never runs anything. `chain show ID` explains one, and `chain mute ID` lifts it."
    )


def _problems(notes: list[_Note]) -> str:
    if not notes:
        return ""
    named = [f"{_plain(note.ref)}: {_plain(note.problems[0], _LONGEST_PROBLEM)}" for note in notes[:_MOST_NAMED]]
    return (
        f"Chain: an invalid clause is left out of a check; any others still hold. {' '.join(named)} "
        "`chain validate` lists every problem."
    )


def _plain(text: str, longest: int = _LONGEST_RULE) -> str:
    return shorten(printable(one_line(text)), longest)
