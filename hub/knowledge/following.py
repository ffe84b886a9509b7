"""Keeping the index in step with the files: finding what differs, and writing only that."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable

from hub.home import clock
from hub.home.paths import Home
from hub.home.progress import Progress
from hub.home.projects import list_projects
from hub.knowledge.cache import transaction
from hub.knowledge.shelves import SIDECAR, Shelf, checkout_shelf, list_shelf, note_of_sidecar, role_of, stamp_of

Stamps = dict[bytes, int | None]  # None for a file that is gone

_FILES_A_TRANSACTION = 2000
_CLOCK_TICK_SECONDS = 0.01


def stored_shelves(connection: sqlite3.Connection) -> dict[str, tuple[int, bool]]:
    """Each shelf's number, and whether it was ever read to the end, by its key."""
    return {key: (number, bool(done)) for number, key, done in connection.execute("SELECT * FROM shelves")}


def obsolete_shelves(connection: sqlite3.Connection, home: Home, shelves: list[Shelf]) -> list[int]:
    """Those that no place can see any more. Other checkouts of linked projects are kept, for their next visit."""
    visible = {shelf.key for shelf in shelves}
    others = {key: number for key, (number, _) in stored_shelves(connection).items() if key not in visible}
    projects = list_projects(home) if others else []
    for key in list(others):
        root = _shelf_from(key).checkout
        if root and os.path.isdir(root) and any(checkout_shelf(project, root).key == key for project in projects):
            del others[key]
    return list(others.values())


def differences(connection: sqlite3.Connection, number: int | None, shelf: Shelf, *, sidecars: bool) -> Stamps:
    """The files of a shelf that the index does not hold as they are now."""
    listing = list_shelf(shelf, sidecars=sidecars)
    query = "SELECT name, stamp FROM files WHERE shelf = ? AND is_sidecar <= ?"
    held = dict(connection.execute(query, (number, sidecars)))
    changed: Stamps = {}
    if listing != held:
        changed = {name: stamp for name, stamp in listing.items() if held.get(name) != stamp}
        changed |= dict.fromkeys(held.keys() - listing.keys())
    query = "SELECT name FROM notes INDEXED BY notes_by_expiry WHERE expires <= ? AND shelf = ?"
    expired = [name for (name,) in connection.execute(query, (clock.iso(), number))]
    behind_sidecars = [note_of_sidecar(name) for name in changed if role_of(shelf, name) == SIDECAR]
    return changed | {name: listing[name] for name in expired + behind_sidecars if name in listing}


def write_differences(connection: sqlite3.Connection, changes: dict[Shelf, Stamps], progress: Progress) -> None:
    total, done = sum(map(len, changes.values())), 0
    if total:
        from hub.knowledge.indexing import write_files

        # File times move in ticks. Once this one is over, an edit that the reading misses has another stamp.
        time.sleep(_CLOCK_TICK_SECONDS)
    for shelf, stamps in changes.items():
        connection.execute("INSERT OR IGNORE INTO shelves VALUES (NULL, ?, 0)", (shelf.key,))
        (number,) = connection.execute("SELECT shelf FROM shelves WHERE key = ?", (shelf.key,)).fetchone()
        names = sorted(stamps)
        for start in range(0, len(names), _FILES_A_TRANSACTION):
            batch = {name: stamps[name] for name in names[start : start + _FILES_A_TRANSACTION]}
            write_files(connection, number, shelf, batch)
            done += len(batch)
            progress(done, total)
        connection.execute("UPDATE shelves SET complete = 1 WHERE shelf = ? AND NOT complete", (number,))


def write_named_files(connection: sqlite3.Connection, files: Iterable[str | os.PathLike[str]]) -> None:
    """Read just these files again. Those that lie on no shelf, such as instruction files, are passed over."""
    from hub.knowledge.indexing import write_files

    paths = [os.path.split(os.path.abspath(file)) for file in files]
    real = {folder: os.path.realpath(folder) for folder in {folder for folder, _ in paths}}
    located = [os.path.join(real[folder], name) for folder, name in paths]
    for key, (number, _) in stored_shelves(connection).items():
        shelf = _shelf_from(key)
        prefix = os.path.join(os.path.realpath(shelf.folder), "")
        names = [os.fsencode(path[len(prefix) :]) for path in located if path.startswith(prefix)]
        names = [
            name for name in names if role_of(shelf, name) is not None and not (shelf.kind == "own" and b"/" in name)
        ]
        names += [note_of_sidecar(name) for name in names if role_of(shelf, name) == SIDECAR]
        # Chain writes a note and its sidecar together, and a caller may name only the note.
        names += [name.removesuffix(b".md") + b".entities.yaml" for name in names if name.endswith(b".md")]
        if names:
            write_files(connection, number, shelf, {name: stamp_of(shelf, name) for name in sorted(names)})


def drop_shelves(connection: sqlite3.Connection, numbers: list[int]) -> None:
    for number in numbers:
        with transaction(connection):
            connection.execute(
                "DELETE FROM notes WHERE number IN (SELECT number FROM notes WHERE shelf = ?)", (number,)
            )
            for table in ("files", "faults", "citations", "shelves"):
                connection.execute(f"DELETE FROM {table} WHERE shelf = ?", (number,))
            connection.execute("UPDATE meta SET changes = changes + 1")


def _shelf_from(key: str) -> Shelf:
    return Shelf(*json.loads(key))
