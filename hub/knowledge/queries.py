"""What other packages ask of the index, so that only `knowledge` knows its tables.

A prompt hook loads this module, so it imports `Index`, `Learning` and `Shelf` only where they are needed.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from hub.knowledge import schema

if TYPE_CHECKING:
    from hub.knowledge.index import Index
    from hub.knowledge.learning import Learning
    from hub.knowledge.shelves import Shelf

Holders = dict[str, tuple[set[int], set[int]]]  # by term: the notes that have it anywhere, and in their head

_HEAD = "{title summary tags cues}"
_NOTE = "{title summary tags cues body}"  # not the scope, which is matched exactly
_HOOK_BUSY_SECONDS = 0.3


def active_summaries(index: Index) -> list[tuple[int, str, str, str | None]]:
    """Return the number, id, summary and project id of each visible active note."""
    return index.query(
        "SELECT number, id, json_extract(learning, '$.summary'), json_extract(learning, '$.project_id')"
        f" FROM notes JOIN records USING (number) WHERE status = 'active' AND {index.visible}"
    )


def adopted(index: Index, project: str, source: str) -> list[Learning]:
    """Return the project's active notes that stand for a hand-written rule, loading no others."""
    facets = index.facets(status="active", project=project, source=source)
    rows = index.query(
        f"SELECT number FROM notes JOIN records USING (number) WHERE facet IN ({facets})"
        " AND json_extract(learning, '$.adopted_from') IS NOT NULL ORDER BY recency DESC, id, name"
    )
    return index.load([number for (number,) in rows])


def has_project(index: Index, name: str) -> bool:
    """Return whether any visible note has the project with this name or id."""
    return bool(index.query(index.facets(project=name) + " LIMIT 1"))


def note_at(index: Index, path: str) -> Learning | None:
    """Return the visible note in the file with this absolute path."""
    for number, shelf in index.numbered_shelves.items():
        folder = os.path.join(shelf.folder, "")
        if not path.startswith(folder):
            continue
        name = os.fsencode(path.removeprefix(folder))
        rows = index.query("SELECT number FROM notes WHERE shelf = ? AND name = ?", [number, name])
        for learning in index.load([note for (note,) in rows]):
            return learning
    return None


def naming_code(index: Index, project_id: str) -> list[Learning]:
    """Return a project's active learnings that name a file or a symbol, and so can go stale."""
    facets = index.facets(status="active", project=project_id)
    rows = index.query(
        f"SELECT number FROM notes JOIN records USING (number) WHERE facet IN ({facets})"
        " AND (instr(learning, ?) OR instr(learning, ?) OR instr(learning, ?))",
        ['"refs":["', '"paths":["', '"symbols":["'],
    )
    return index.load([number for (number,) in rows])


def with_checks(index: Index) -> list[Learning]:
    """Return the visible active learnings that have a check, a fault in one, or replace another learning."""
    rows = index.query(
        f"SELECT number FROM notes JOIN records USING (number) WHERE status = 'active' AND {index.visible}"
        " AND (supersedes IS NOT NULL OR instr(learning, ?) OR instr(learning, ?))",
        ['"check":[{', '"check_problems":["'],
    )
    return index.load([number for (number,) in rows])


def with_bad_clauses(index: Index) -> list[Learning]:
    """Return the visible active learnings of which a clause was left out."""
    rows = index.query(
        "SELECT number FROM faults JOIN notes USING (shelf, name) JOIN records USING (number)"
        f" WHERE status = 'active' AND {index.visible} AND json_array_length(learning, '$.check_problems')"
    )
    return index.load([number for (number,) in rows])


def stopping(index: Index) -> list[Learning]:
    """Return the visible active learnings that do more than remind."""
    rows = index.query(
        f"SELECT number FROM notes JOIN records USING (number) WHERE status = 'active' AND {index.visible}"
        " AND NOT instr(learning, ?)",
        ['"enforce":"remind"'],
    )
    return index.load([number for (number,) in rows])


def notes_on(index: Index, shelf: int) -> dict[bytes, tuple[int, str]]:
    """Return the number and status of each note on a shelf, by its file's name."""
    rows = index.query("SELECT name, number, status FROM notes WHERE shelf = ?", [shelf])
    return {name: (number, status) for name, number, status in rows}


def notes_named(index: Index, shelf: int, names: Iterable[bytes]) -> dict[bytes, Learning]:
    found = {}
    for name in names:
        rows = index.query("SELECT number FROM notes WHERE shelf = ? AND name = ?", [shelf, name])
        for learning in index.load([number for (number,) in rows]):
            found[name] = learning
    return found


def faults_on(index: Index, shelf: int) -> dict[bytes, tuple[str, bool]]:
    """Return what is wrong with each faulty file on a shelf, and whether part of it could not be read."""
    rows = index.query("SELECT name, detail, broken FROM faults WHERE shelf = ?", [shelf])
    return {name: (detail, bool(broken)) for name, detail, broken in rows}


def with_cues(index: Index, numbers: Iterable[int]) -> list[tuple[int, Learning, str]]:
    """Return the number, learning and cues of these notes, leaving out any that is gone."""
    from hub.knowledge.records import load_learning

    rows = index.query(
        "SELECT number, learning, cues FROM records WHERE number IN (SELECT value FROM json_each(?))",
        [json.dumps(list(numbers))],
    )
    return [(number, load_learning(record), cues) for number, record, cues in rows]


@contextmanager
def snapshot(index: Index) -> Iterator[None]:
    """Make every query in the block see one state of the index."""
    index.connection.execute("BEGIN")
    with index.connection:
        yield


def all_shelves(index: Index) -> dict[int, tuple[Shelf, bool]]:
    """Return each shelf of any checkout, and whether it was ever read to the end, by its number."""
    from hub.knowledge.shelves import Shelf

    rows = index.query("SELECT shelf, key, complete FROM shelves")
    return {number: (Shelf.from_key(key), bool(complete)) for number, key, complete in rows}


def all_numbers(index: Index) -> set[int]:
    """Return the number of every note, in any checkout."""
    return {number for (number,) in index.query("SELECT number FROM notes")}


def added_after(index: Index, number: int) -> list[tuple[int, int, str]]:
    """Return the number, shelf and status of each note that is newer than `number`, oldest first."""
    return index.query("SELECT number, shelf, status FROM notes WHERE number > ? ORDER BY number", [number])


def removed_after(index: Index, position: int) -> tuple[set[int] | None, int]:
    """Return the notes removed since `position` in the log of removals, and the log's end.

    The log keeps only its tail. If that does not reach back to `position`, the notes are None.
    """
    log = index.query("SELECT position, number FROM removals WHERE position > ? ORDER BY position", [position])
    if not log:
        return set(), position
    first, last = log[0][0], log[-1][0]
    if first > position + 1:
        return None, last
    return {number for _, number in log}, last


def holders(index: Index, terms: Iterable[str], among: set[int]) -> Holders:
    """Return which of the notes `among` have each of these terms, which are quoted for FTS5."""
    return _holders(index.connection, terms, among)


def holders_in_file(file: str, epoch: str, terms: Iterable[str], among: set[int]) -> Holders:
    """Do the same as `holders` for a hook, which neither opens nor repairs the index.

    No note is found if the index is missing, or is of another epoch, in which the numbers mean other notes.
    """
    if os.path.isfile(file):
        with closing(sqlite3.connect(file, timeout=_HOOK_BUSY_SECONDS, isolation_level=None)) as connection:
            connection.execute("BEGIN")
            is_current = connection.execute("PRAGMA user_version").fetchone() == (schema.VERSION,)
            if is_current and connection.execute("SELECT epoch FROM meta").fetchone() == (epoch,):
                return _holders(connection, terms, among)
    return {term: (set(), set()) for term in terms}


def _holders(connection: sqlite3.Connection, terms: Iterable[str], among: set[int]) -> Holders:
    def having(match: str) -> set[int]:
        # One string of numbers is far quicker to fetch than a row for each.
        sql = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
        (numbers,) = connection.execute(sql, (match,)).fetchone()
        return among.intersection(json.loads(f"[{numbers or ''}]"))

    return {term: (having(f"{_NOTE}: {term}"), having(f"{_HEAD}: {term}")) for term in terms}
