"""The record of what was in force on this machine. It outlives the cache, and is filled again if it is lost."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from hub.delivery.in_force.holds import Hold
from hub.home import layout
from hub.home.paths import Home
from hub.knowledge import cache
from hub.knowledge.shelves import Shelf

_VERSION = 1  # raising it forgets what was in force, at the very upgrade that could drop a rule
_SCHEMA = """
CREATE TABLE rules (name BLOB, folder TEXT, stamp TEXT, hold TEXT, PRIMARY KEY (name, folder)) WITHOUT ROWID;
CREATE TABLE folders (folder TEXT PRIMARY KEY) WITHOUT ROWID
"""


class Folder(NamedTuple):
    """A shelf, named so that it stays the same when the home moves or the project is renamed."""

    path: str
    project_id: str
    checkout: str

    @classmethod
    def of(cls, home: Home, shelf: Shelf) -> "Folder":
        return cls(home.relative(shelf.folder), shelf.project_id or "", shelf.checkout or "")


class Entry(NamedTuple):
    stamp: str  # which version of the note, in which build of the index, was found to hold this much
    text: str

    @property
    def hold(self) -> Hold:
        return Hold(*json.loads(self.text))


class Baseline:
    """The entries in memory, by folder and file name. Get it from `open_baseline`."""

    def __init__(self, database: cache.Database) -> None:
        self._database = database
        self._changes: dict[tuple[Folder, bytes], Entry | None] = {}
        self._stored_folders: set[Folder] = set()
        self.entries: dict[Folder, dict[bytes, Entry]] = {}
        self.compared: set[Folder] = set()  # the folders that have been looked through at least once

    def put(self, folder: Folder, name: bytes, hold: Hold, stamp: str = "") -> None:
        entry = Entry(stamp, json.dumps(hold))
        self.entries.setdefault(folder, {})[name] = entry
        self._changes[folder, name] = entry

    def drop(self, folder: Folder, name: bytes) -> None:
        if self.entries.get(folder, {}).pop(name, None):
            self._changes[folder, name] = None

    def load(self, names: list[bytes] | None) -> None:
        db = self._database.connection
        if names is None:
            rows = db.execute("SELECT * FROM rules").fetchall()
        else:
            rows = [row for name in names for row in db.execute("SELECT * FROM rules WHERE name = ?", (name,))]
        by_key: dict[str, dict[bytes, Entry]] = {}
        for name, key, stamp, text in rows:
            by_key.setdefault(key, {})[name] = Entry(stamp, text)
        self.entries = {Folder(*json.loads(key)): entries for key, entries in by_key.items()}
        self._stored_folders = {Folder(*json.loads(key)) for (key,) in db.execute("SELECT * FROM folders")}
        self.compared = set(self._stored_folders)

    def save(self) -> None:
        if not self._changes and self.compared == self._stored_folders:
            return
        db = self._database.connection
        keys = {folder: json.dumps(folder) for folder in self.entries}
        with cache.transaction(db):
            for (folder, name), entry in self._changes.items():
                if entry:
                    db.execute("INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?)", (name, keys[folder], *entry))
                else:
                    db.execute("DELETE FROM rules WHERE name = ? AND folder = ?", (name, keys[folder]))
            db.execute("DELETE FROM folders")
            db.executemany("INSERT INTO folders VALUES (?)", [(json.dumps(folder),) for folder in self.compared])


@contextmanager
def open_baseline(home: Home, files: list[str] | None = None) -> Iterator[Baseline]:
    """Lock the baseline and the list of lapses. With `files`, load only the entries that have their names."""
    names = None if files is None else [os.fsencode(os.path.basename(file)) for file in files]
    path = layout.BASELINE.path(home)
    with layout.BASELINE_LOCK.lock(home), closing(cache.Database(path, _SCHEMA, _VERSION)) as database:
        baseline = Baseline(database)
        cache.with_recovery(database, lambda: baseline.load(names))
        yield baseline
        cache.with_recovery(database, baseline.save)
