"""Keeping the index in step with the files: finding what differs, and writing only that."""

import os
import sqlite3
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from hub.home import clock
from hub.home.paths import Home
from hub.home.progress import Progress
from hub.home.projects import list_projects
from hub.knowledge.cache import transaction
from hub.knowledge.shelves import SIDECAR, Shelf, checkout_shelf, list_shelf, note_of_sidecar, role_of, stamp_of

if TYPE_CHECKING:
    from hub.knowledge.indexing import Batch

Stamps = dict[bytes, int | None]  # None for a file that is gone
Work = dict[str, Stamps | None]  # by shelf key; None for a shelf to forget

_FILES_A_TRANSACTION = 1000
_STEPS_WORTH_WORKERS = 3
_CLOCK_TICK_SECONDS = 0.01


def stored_shelves(connection: sqlite3.Connection) -> dict[str, tuple[int, bool]]:
    """Return each shelf's number, and whether it was ever read to the end, by its key."""
    return {key: (number, bool(done)) for number, key, done in connection.execute("SELECT * FROM shelves")}


def find_work(connection: sqlite3.Connection, home: Home, shelves: list[Shelf], *, sidecars: bool) -> Work:
    stored = stored_shelves(connection)
    work: Work = dict.fromkeys(_obsolete_shelves(connection, home, shelves))
    for shelf in shelves:
        number, complete = stored.get(shelf.key, (None, False))
        stamps = _differences(connection, number, shelf, sidecars=sidecars)
        if stamps or not complete:
            work[shelf.key] = stamps
    return work


def _obsolete_shelves(connection: sqlite3.Connection, home: Home, shelves: list[Shelf]) -> list[str]:
    """Return the keys that no place can see any more. Other checkouts are kept, for their next visit."""
    others = stored_shelves(connection).keys() - {shelf.key for shelf in shelves}
    if not others:
        return []
    projects = list_projects(home)
    for root in {Shelf.from_key(key).checkout for key in others}:
        if root and os.path.isdir(root):
            others -= {checkout_shelf(project, root).key for project in projects}
    return sorted(others)


def _differences(connection: sqlite3.Connection, number: int | None, shelf: Shelf, *, sidecars: bool) -> Stamps:
    """Return the files of a shelf that the index does not hold as they are now."""
    listing = list_shelf(shelf, sidecars=sidecars)
    query = "SELECT name, stamp FROM files WHERE shelf = ? AND is_sidecar <= ?"
    held = dict(connection.execute(query, (number, sidecars)))
    # Every search runs this for every file, so it makes one pass. What is left in `held` is gone.
    changed: Stamps = {name: stamp for name, stamp in listing.items() if held.pop(name, None) != stamp}
    changed |= dict.fromkeys(held)
    query = "SELECT name FROM notes INDEXED BY notes_by_expiry WHERE expires <= ? AND shelf = ?"
    expired = [name for (name,) in connection.execute(query, (clock.iso(), number))]
    behind_sidecars = [note_of_sidecar(name) for name in changed if role_of(shelf, name) == SIDECAR]
    if not sidecars:  # those of changed notes are stamped all the same, or the next full look would read both again
        changed |= {name: stamp_of(shelf, name) for name in _sidecars_of(changed)}
    return changed | {name: listing[name] for name in expired + behind_sidecars if name in listing}


def do_work(connection: sqlite3.Connection, work: Work, progress: Progress) -> None:
    total = sum(len(stamps or ()) for stamps in work.values())
    done = 0
    for key, stamps in work.items():
        if stamps is None:
            _drop_shelf(connection, key)
            continue
        connection.execute("INSERT OR IGNORE INTO shelves VALUES (NULL, ?, 0)", (key,))
        (number,) = connection.execute("SELECT shelf FROM shelves WHERE key = ?", (key,)).fetchone()
        with closing(_batches(Shelf.from_key(key), stamps)) as batches:
            for batch in batches:
                batch.write(connection, number)
                done += len(batch)
                progress(done, total)
        connection.execute("UPDATE shelves SET complete = 1 WHERE shelf = ? AND NOT complete", (number,))


def _batches(shelf: Shelf, stamps: Stamps) -> Generator["Batch", None, None]:
    if not stamps:
        return
    tick_ends = time.monotonic() + _CLOCK_TICK_SECONDS
    from hub.knowledge.indexing import Batch

    # File times move in ticks. Once this one is over, an edit that the reading misses has another stamp.
    time.sleep(max(0, tick_ends - time.monotonic()))
    files = sorted(stamps.items())
    steps = [dict(files[start : start + _FILES_A_TRANSACTION]) for start in range(0, len(files), _FILES_A_TRANSACTION)]
    if len(steps) < _STEPS_WORTH_WORKERS:
        yield from map(partial(Batch, shelf), steps)
    else:
        from hub.knowledge.workers import map_in_workers

        yield from map_in_workers(partial(Batch, shelf), steps)


def write_named_files(connection: sqlite3.Connection, files: Iterable[str | os.PathLike[str]]) -> None:
    """Read just these files again. Those that lie on no shelf, such as instruction files, are passed over."""
    from hub.knowledge.indexing import Batch

    paths = [os.path.split(os.path.abspath(file)) for file in files]
    folders = {folder for folder, _ in paths}
    real = {folder: os.path.realpath(folder) for folder in folders}
    located = [os.path.join(real[folder], name) for folder, name in paths]
    for key, (number, _) in stored_shelves(connection).items():
        shelf = Shelf.from_key(key)
        if names := _names_on(shelf, located):
            Batch(shelf, {name: stamp_of(shelf, name) for name in names}).write(connection, number)


def _names_on(shelf: Shelf, paths: list[str]) -> list[bytes]:
    """Return the names of the files that lie on a shelf, together with their notes and sidecars."""
    prefix = os.path.join(os.path.realpath(shelf.folder), "")
    names = []
    for path in paths:
        if not path.startswith(prefix):
            continue
        name = os.fsencode(path.removeprefix(prefix))
        role = role_of(shelf, name)
        if role is None or (shelf.kind == "own" and b"/" in name):
            continue
        names.append(name)
        if role == SIDECAR:
            names.append(note_of_sidecar(name))
    # Chain writes a note and its sidecar together, and a caller may name only the note.
    return sorted(names + _sidecars_of(names))


def _drop_shelf(connection: sqlite3.Connection, key: str) -> None:
    shelf = "shelf = (SELECT shelf FROM shelves WHERE key = ?)"
    with transaction(connection):
        # In order of number, which FTS5 deletes in far faster.
        connection.execute(f"DELETE FROM notes WHERE number IN (SELECT number FROM notes WHERE {shelf})", (key,))
        for table in ("files", "faults", "citations", "shelves"):
            connection.execute(f"DELETE FROM {table} WHERE {shelf}", (key,))
        connection.execute("UPDATE meta SET changes = changes + 1")


def _sidecars_of(names: Iterable[bytes]) -> list[bytes]:
    return [name.removesuffix(b".md") + b".entities.yaml" for name in names if name.endswith(b".md")]
