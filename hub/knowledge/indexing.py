"""Writing files into the index. Only a run that found a change loads this, and YAML with it."""

import json
import os
import sqlite3
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from hub.errors import TooLarge
from hub.home.addresses import usual_key
from hub.home.text import storable
from hub.knowledge.cache import transaction
from hub.knowledge.events import read_rows
from hub.knowledge.learning import Learning
from hub.knowledge.notes import Note, load_note
from hub.knowledge.records import dump_learning, load_learning
from hub.knowledge.replaced import changed_successors
from hub.knowledge.schema import confidence_word
from hub.knowledge.shelves import EVENTS, NOTE, SIDECAR, UNLINKED, Shelf, role_of
from hub.knowledge.sources import TEAM_SOURCE
from hub.knowledge.words import indexable, name_parts

_NOTE_COLUMNS = (
    "number, shelf, facet, name, id, status, recency, lesson_key, supersedes, superseded_by, expires, is_replaced"
)
_FACET_COLUMNS = "shelf, status, scope, confidence, category, source, project, project_id"


class _Entry(NamedTuple):
    """One note's values for each table, less the numbers that the database gives out."""

    facet: tuple[str, ...]
    note: tuple[object, ...]
    record: tuple[str, ...]
    words: tuple[str, ...]


class Batch:
    """Files of one shelf, read afresh and ready to be written. A stamp of None means that the file is gone."""

    def __init__(self, shelf: Shelf, stamps: dict[bytes, int | None]) -> None:
        self._files = [(role_of(shelf, name), name, stamp) for name, stamp in stamps.items()]
        self._entries: list[_Entry] = []
        self._citations: list[tuple[bytes, str]] = []
        self._faults: list[tuple[bytes, str, bool]] = []
        for role, name, stamp in self._files:
            if stamp is None:
                continue
            try:
                if role == NOTE:
                    note = load_note(shelf.path(name), shelf.source, in_project=shelf.project_id is not None)
                    self._add(name, _placed(note, shelf, name))
                elif role == EVENTS:
                    self._citations += [(name, capture) for capture in _reinforcing_captures(shelf.path(name))]
            except TooLarge:
                self._faults.append((name, "it is over the limit of 1 MiB for a note, so it is left out", True))
            except (FileNotFoundError, NotADirectoryError):
                continue  # deleted since it was listed
            except OSError as error:
                self._faults.append((name, f"it cannot be read: {error.strerror}", True))

    def __len__(self) -> int:
        return len(self._files)

    def write(self, connection: sqlite3.Connection, shelf: int) -> None:
        with transaction(connection):
            self._delete_replaced(connection, shelf)
            self._write_stamps(connection, shelf)
            connection.executemany(f"INSERT OR IGNORE INTO citations VALUES ({shelf}, ?, ?)", self._citations)
            connection.executemany(f"INSERT INTO faults VALUES ({shelf}, ?, ?, ?)", self._faults)
            _insert_notes(connection, shelf, self._entries)
            _follow_successors(connection, shelf)
            connection.execute("UPDATE meta SET changes = changes + 1")

    def _delete_replaced(self, connection: sqlite3.Connection, shelf: int) -> None:
        held = "SELECT 1 FROM files WHERE shelf = ? AND is_sidecar = 0 AND name = ?"
        replaced = []
        for role, name, _ in self._files:
            if role != SIDECAR and connection.execute(held, (shelf, name)).fetchone():
                replaced.append((shelf, name))
        for table in ("notes", "faults", "citations"):
            connection.executemany(f"DELETE FROM {table} WHERE shelf = ? AND name = ?", replaced)

    def _write_stamps(self, connection: sqlite3.Connection, shelf: int) -> None:
        gone = []
        present = []
        for role, name, stamp in self._files:
            is_sidecar = int(role == SIDECAR)
            if stamp is None:
                gone.append((shelf, is_sidecar, name))
            else:
                present.append((shelf, is_sidecar, name, stamp))
        connection.executemany("DELETE FROM files WHERE shelf = ? AND is_sidecar = ? AND name = ?", gone)
        connection.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", present)

    def _add(self, name: bytes, note: Note) -> None:
        learning = note.learning
        self._entries.append(_entry(name, note))
        self._citations += [(name, row.capture) for row in learning.evidence if row.capture]
        if note.faults:
            self._faults.append((name, storable("; ".join(note.faults)), note.broken))


def _insert_notes(connection: sqlite3.Connection, shelf: int, notes: list[_Entry]) -> None:
    """Insert table by table, since FTS5 writes out its buffer whenever another statement intervenes."""
    facets = _count_in(connection, shelf, Counter(entry.facet for entry in notes))
    (last,) = connection.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'notes'").fetchone()
    entries = list(enumerate(notes, (last or 0) + 1))
    connection.executemany(
        f"INSERT INTO notes ({_NOTE_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(number, shelf, facets[entry.facet], *entry.note) for number, entry in entries],
    )
    connection.executemany(
        "INSERT INTO records VALUES (?, ?, ?, ?, ?)",
        [(number, *entry.record) for number, entry in entries],
    )
    connection.executemany(
        "INSERT INTO words (rowid, title, summary, tags, cues, body, parts) VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(number, *entry.words) for number, entry in entries],
    )


def _follow_successors(connection: sqlite3.Connection, shelf: int) -> None:
    """Enter again each note that has gained or lost a successor. Its new number tells the derived tables."""
    entries = []
    for number, successor in changed_successors(connection, shelf).items():
        name, expires, cue_fields, provenance, record = connection.execute(
            "SELECT name, expires, cue_fields, provenance, learning FROM notes JOIN records USING (number)"
            " WHERE number = ?",
            [number],
        ).fetchone()
        learning = replace(
            load_learning(record), status="superseded" if successor else "active", superseded_by=successor
        )
        note = Note(learning, json.loads(cue_fields), json.loads(provenance), expires=expires)
        entries.append(_entry(name, note, is_replaced=successor is not None))
        connection.execute("DELETE FROM notes WHERE number = ?", [number])
    if entries:
        _insert_notes(connection, shelf, entries)


def _entry(name: bytes, note: Note, *, is_replaced: bool = False) -> _Entry:
    learning = note.learning
    record = (note.cues, _json(note.cue_fields), _json(note.provenance), dump_learning(learning))
    return _Entry(_facet(learning), _note_row(name, note, is_replaced), record, _words(note))


def _json(texts: dict[str, Any]) -> str:
    return json.dumps(texts) if texts else "{}"  # most are empty, and this is quicker


def _placed(note: Note, shelf: Shelf, name: bytes) -> Note:
    """Add what a note's place says about it. Which project it belongs to is never the note's own word."""
    learning = note.learning
    if shelf.project_id:
        learning = replace(learning, project=shelf.project, project_id=shelf.project_id)
    elif shelf.source == TEAM_SOURCE and note.project_keys:
        learning = _in_team_project(note, shelf)
    if shelf.kind == "reflect" and b"/" in name:
        learning = _in_reflect_folder(learning, name)
    return note if learning is note.learning else replace(note, learning=learning)


def _in_team_project(note: Note, shelf: Shelf) -> Learning:
    learning = note.learning
    for key, project_id, project in shelf.known_projects:
        if key in map(usual_key, note.project_keys):
            return replace(learning, project=project, project_id=project_id)
    key = note.project_keys[0]
    return replace(learning, project=learning.project or key, project_id=UNLINKED + key)


def _in_reflect_folder(learning: Learning, name: bytes) -> Learning:
    folders = storable(os.fsdecode(name)).split("/")[:-1]
    if folders[0] == "shards" and not learning.project:
        learning = replace(learning, project=folders[1])
    if folders[-1] == "archived" and learning.status == "active":
        learning = replace(learning, status="retired")
    return learning


def _facet(learning: Learning) -> tuple[str, ...]:
    return (
        learning.status,
        learning.scope,
        confidence_word(learning.confidence) or "",
        learning.category,
        learning.source,
        learning.project or "",
        learning.project_id or "",
    )


def _note_row(name: bytes, note: Note, is_replaced: bool) -> tuple[object, ...]:
    learning = note.learning
    return (
        name,
        learning.id,
        learning.status,
        learning.updated or learning.created or "",
        learning.lesson_key,
        learning.supersedes,
        learning.superseded_by,
        note.expires if learning.status == "active" or is_replaced else None,
        is_replaced,
    )


def _words(note: Note) -> tuple[str, ...]:
    """Return the note's columns of the word index."""
    learning = note.learning
    summary = "" if learning.summary == learning.title else learning.summary
    texts = (learning.title, summary, " ".join(learning.tags), note.cues, learning.body)
    names = [learning.id, note.provenance.get("legacy_ids", "")]
    for patterns in vars(learning.applies_to).values():
        names += patterns
    inner_words = name_parts(" ".join((*texts, *names)))
    parts = " ".join((*names, inner_words))
    return tuple(map(indexable, (*texts, parts)))


def _count_in(
    connection: sqlite3.Connection, shelf: int, sizes: Counter[tuple[str, ...]]
) -> dict[tuple[str, ...], int]:
    """Add to each facet's size, and return its number."""
    connection.executemany(
        f"INSERT INTO facets (size, {_FACET_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        f" ON CONFLICT ({_FACET_COLUMNS}) DO UPDATE SET size = size + excluded.size",
        [(size, shelf, *facet) for facet, size in sizes.items()],
    )
    sql = f"SELECT facet FROM facets WHERE ({_FACET_COLUMNS}) = (?, ?, ?, ?, ?, ?, ?, ?)"
    return {facet: connection.execute(sql, (shelf, *facet)).fetchone()[0] for facet in sizes}


def _reinforcing_captures(path: str) -> list[str]:
    return [storable(row["capture"]) for row in read_rows(path) if isinstance(row.get("capture"), str)]
