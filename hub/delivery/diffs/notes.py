"""Reads a repository's notes without an index. Most have no check, and a look at their bytes spares parsing them."""

import os
import re

from hub.delivery.diffs.reading import Entry
from hub.delivery.diffs.repository import read_blobs
from hub.errors import HubError, as_hub_error
from hub.home.paths import is_within, repo_notes
from hub.knowledge.learning import Learning
from hub.knowledge.notes import MAX_NOTE_BYTES, load_note, parse_note
from hub.knowledge.shelves import NOTE, Shelf, role_of
from hub.knowledge.workers import map_in_workers

Fault = tuple[str, str]  # a file, and what is wrong with it

# Apart, each is found by its first letters, many times faster than a choice between them.
_CHECK_KEY = re.compile(rb"check[\"' \t]*:")
_SUPERSEDES_KEY = re.compile(rb"supersedes[\"' \t]*:")
_GLANCE_BYTES = 32 * 1024
_NOTES_A_TASK = 1000
_ANY_SHELF = Shelf("", "own")


def notes_on_disk(root: str) -> tuple[list[Learning], list[Fault]]:
    """Return the learnings that may have a check or replace another, and the faults in their notes."""
    paths = note_files(root)
    if len(paths) <= _NOTES_A_TASK:
        return _read_notes(paths)
    tasks = [paths[start : start + _NOTES_A_TASK] for start in range(0, len(paths), _NOTES_A_TASK)]
    learnings = []
    faults = []
    for more_learnings, more_faults in map_in_workers(_read_notes, tasks):
        learnings += more_learnings
        faults += more_faults
    return learnings, faults


def notes_before(root: str, changed: list[Entry]) -> list[Learning]:
    """Return such learnings from the old side of these changes."""
    folder = repo_notes(root)
    blobs = {}
    for entry in changed:
        path = os.path.join(root, entry.path)
        if entry.was_plain and os.path.dirname(path) == folder and _is_note(os.path.basename(path)):
            blobs[path] = entry.old_blob
    learnings = []
    for path, data in zip(blobs, read_blobs(root, list(blobs.values())), strict=True):
        if len(data) <= MAX_NOTE_BYTES and _may_matter(data):
            learnings.append(parse_note(data.decode("utf-8-sig", "replace"), path, in_project=True).learning)
    return learnings


def note_files(root: str) -> list[str]:
    """List the notes. As for the index, a link that leads out of the repository is none."""
    folder = repo_notes(root)
    if not os.path.isdir(folder) or not is_within(folder, root):
        return []
    paths = []
    with os.scandir(folder) as entries:
        for entry in entries:
            leads_out = entry.is_symlink() and not is_within(entry.path, root)
            if _is_note(entry.name) and entry.is_file() and not leads_out:
                paths.append(entry.path)
    return sorted(paths)


def _is_note(name: str) -> bool:
    return not name.startswith(".") and name != "README.md" and role_of(_ANY_SHELF, os.fsencode(name)) == NOTE


def _read_notes(paths: list[str]) -> tuple[list[Learning], list[Fault]]:
    learnings = []
    faults = []
    for path in paths:
        try:
            start = _first_bytes(path)
            if len(start) < _GLANCE_BYTES and not _may_matter(start):
                continue
            note = load_note(path, in_project=True)
        except (HubError, OSError) as error:
            faults.append((path, as_hub_error(error).cause))
            continue
        learnings.append(note.learning)
        if note.broken:
            faults.append((path, f"{'; '.join(note.faults)}."))
    return learnings, faults


def _first_bytes(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)  # without the buffer and the further system calls of `open`
    try:
        return os.read(descriptor, _GLANCE_BYTES)
    finally:
        os.close(descriptor)


def _may_matter(data: bytes) -> bool:
    lowered = data.lower()
    return bool(_CHECK_KEY.search(lowered) or _SUPERSEDES_KEY.search(lowered))
