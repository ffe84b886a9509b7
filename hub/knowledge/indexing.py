"""Writing files into the index. Only a run that found a change loads this, and YAML with it."""

import json
import os
import sqlite3
from collections.abc import Iterable
from dataclasses import replace

from hub.errors import HubError
from hub.home.files import read_bytes
from hub.home.text import storable
from hub.knowledge.cache import transaction
from hub.knowledge.notes import Note, load_note
from hub.knowledge.schema import confidence_word, dump_learning
from hub.knowledge.shelves import EVENTS, NOTE, SIDECAR, UNLINKED, Shelf, role_of
from hub.knowledge.sources import TEAM_SOURCE
from hub.knowledge.words import indexable, name_parts


def write_files(connection: sqlite3.Connection, number: int, shelf: Shelf, stamps: dict[bytes, int | None]) -> None:
    """Read these files of a shelf afresh, in one transaction. A stamp of None means that the file is gone."""
    with transaction(connection):
        # Removals first: FTS5 writes out its buffer whenever row numbers go backwards.
        for table in ("notes", "faults", "citations"):
            names = ((number, name) for name in stamps)
            connection.executemany(f"DELETE FROM {table} WHERE shelf = ? AND name = ?", names)
        for name, stamp in stamps.items():
            role = role_of(shelf, name)
            key = (number, role == SIDECAR, name)
            if stamp is None:
                connection.execute("DELETE FROM files WHERE shelf = ? AND is_sidecar = ? AND name = ?", key)
                continue
            connection.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", (*key, stamp))
            try:
                if role == NOTE:
                    _insert_note(
                        connection, number, name, _placed(load_note(shelf.path(name), shelf.source), shelf, name)
                    )
                elif role == EVENTS:
                    _insert_citations(connection, number, name, _reinforcing_captures(shelf.path(name)))
            except HubError as error:
                _insert_fault(connection, number, name, error.cause.replace(shelf.path(name), "it").rstrip("."), True)
            except OSError as error:
                _insert_fault(connection, number, name, f"it cannot be read: {error.strerror}", True)
        connection.execute("UPDATE meta SET changes = changes + 1")


def _placed(note: Note, shelf: Shelf, name: bytes) -> Note:
    """The note with what its place says about it. Which project it belongs to is never the note's own word."""
    learning = note.learning
    if shelf.project_id:
        learning = replace(learning, project=shelf.project, project_id=shelf.project_id)
    elif shelf.source == TEAM_SOURCE and note.project_keys:
        known = (project for key, *project in shelf.known_projects if key in note.project_keys)
        project_id, project = next(known, (UNLINKED + note.project_keys[0], learning.project or note.project_keys[0]))
        learning = replace(learning, project=project, project_id=project_id)
    if shelf.kind == "reflect":
        folders = storable(os.fsdecode(name)).split("/")[:-1]
        if folders[0] == "shards" and not learning.project:
            learning = replace(learning, project=folders[1])
        if folders[-1] == "archived" and learning.status == "active":
            learning = replace(learning, status="retired")
    return note if learning is note.learning else replace(note, learning=learning)


def _insert_note(connection: sqlite3.Connection, shelf: int, name: bytes, note: Note) -> None:
    learning = note.learning
    values = (learning.status, learning.scope, confidence_word(learning.confidence), learning.category, learning.source)
    facet = _count_in(connection, shelf, *values, learning.project, learning.project_id)
    recency = learning.updated or learning.created or ""
    expires = note.expires if learning.status == "active" else None
    links = (learning.lesson_key, learning.supersedes, learning.superseded_by)
    row = (shelf, name, facet, learning.id, learning.status, recency, *links, expires)
    number = connection.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    record = (number, note.cues, json.dumps(note.provenance), dump_learning(learning))
    connection.execute("INSERT INTO records VALUES (?, ?, ?, ?)", record)
    scope = learning.applies_to
    texts = (
        learning.title,
        "" if learning.summary == learning.title else learning.summary,
        " ".join(learning.tags),
        note.cues,
        learning.body,
    )
    parts = " ".join((learning.id, *scope.paths, *scope.commands, *scope.symbols))
    connection.execute(
        "INSERT INTO words (rowid, title, summary, tags, cues, body, parts) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (number, *map(indexable, texts), indexable(f"{parts} {name_parts(' '.join((*texts, parts)))}")),
    )
    if learning.evidence:
        _insert_citations(connection, shelf, name, (row.capture for row in learning.evidence if row.capture))
    if note.faults:
        _insert_fault(connection, shelf, name, "; ".join(note.faults), note.broken)


def _count_in(connection: sqlite3.Connection, shelf: int, *values: str | None) -> int:
    key = (shelf, *(value or "" for value in values))
    connection.execute(
        "INSERT INTO facets VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 1) ON CONFLICT"
        " (shelf, status, scope, confidence, category, source, project, project_id) DO UPDATE SET size = size + 1",
        key,
    )
    found = connection.execute(
        "SELECT facet FROM facets"
        " WHERE (shelf, status, scope, confidence, category, source, project, project_id) = (?, ?, ?, ?, ?, ?, ?, ?)",
        key,
    )
    return int(found.fetchone()[0])


def _insert_citations(connection: sqlite3.Connection, shelf: int, name: bytes, captures: Iterable[str]) -> None:
    rows = ((shelf, name, storable(capture)) for capture in captures)
    connection.executemany("INSERT OR IGNORE INTO citations VALUES (?, ?, ?)", rows)


def _insert_fault(connection: sqlite3.Connection, shelf: int, name: bytes, detail: str, broken: bool) -> None:
    connection.execute("INSERT OR REPLACE INTO faults VALUES (?, ?, ?, ?)", (shelf, name, storable(detail), broken))


def _reinforcing_captures(path: str) -> list[str]:
    captures = []
    for line in (read_bytes(path) or b"").split(b"\n"):
        try:
            capture = json.loads(line)["capture"]
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
        if isinstance(capture, str):
            captures.append(capture)
    return captures
