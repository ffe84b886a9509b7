"""Sessions that a client keeps in one SQLite database.

Each is known by a path as if the database were a folder, `sessions.db/<id>`, and so is scanned like a file.
"""

import os
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager

from hub.clients.records import MAX_LINE_BYTES, Records, Unreadable
from hub.clients.values import Record, json_object
from hub.home.read_only import read_only_address

_MAGIC = b"SQLite format 3\0"
_PATIENCE = 2  # seconds


class Tables(ABC):
    """How one client's sessions lie in its database. Text comes from the connection as bytes."""

    @abstractmethod
    def files(self) -> list[str]:
        """Return the databases that the client has on this machine."""

    @abstractmethod
    def sessions(self, connection: sqlite3.Connection) -> list[str]: ...

    @abstractmethod
    def change(self, connection: sqlite3.Connection, session: str) -> tuple[int, int] | None:
        """Return a session's rough size in bytes and the millisecond of its last change, or None if it is gone."""

    @abstractmethod
    def records(self, connection: sqlite3.Connection, session: str) -> Iterator[Record | None]:
        """Yield a header and then the messages, with None for one that is damaged."""


class StoredSession(Records):
    """One session's records. It is always read from the start, since a client changes and removes rows."""

    def __init__(self, path: str, tables: Tables) -> None:
        super().__init__(path)
        self._tables = tables
        self._file, self._session = os.path.split(path)

    def __iter__(self) -> Iterator[Record]:
        with _reading(self._file) as connection:
            for record in self._tables.records(connection, self._session):
                if record is None:
                    self.unreadable += 1
                else:
                    yield record

    def status(self) -> os.stat_result:
        """Return the size and time that the session would have as a file."""
        with _reading(self._file) as connection:
            change = self._tables.change(connection, self._session)
        if change is None:
            raise FileNotFoundError(self.path)
        size, milliseconds = change
        times = {"st_mtime": milliseconds / 1000, "st_mtime_ns": milliseconds * 1_000_000}
        return os.stat_result((0, 0, 0, 0, 0, 0, size, 0, milliseconds // 1000, 0), times)


def is_database(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def session_paths(file: str, tables: Tables) -> list[str]:
    with _reading(file) as connection:
        return [os.path.join(file, name) for name in tables.sessions(connection) if name and os.sep not in name]


def stored_object(data: object) -> Record | None:
    """Return the JSON object in a column, or None if it is damaged or too long."""
    if not isinstance(data, bytes) or len(data) > MAX_LINE_BYTES:
        return None
    return json_object(data) or None


@contextmanager
def _reading(file: str) -> Iterator[sqlite3.Connection]:
    """Open a database so that nothing of the client's is written, and it is never kept waiting."""
    try:
        with closing(sqlite3.connect(read_only_address(file), uri=True, timeout=_PATIENCE)) as connection:
            connection.text_factory = bytes
            yield connection
    except sqlite3.Error as error:
        raise Unreadable(file, _cause(str(error))) from None


def _cause(complaint: str) -> str:
    if "locked" in complaint:
        return "The database is locked; the next scan tries again"
    if complaint.startswith("no such"):
        return f"Its tables are not those that this version of Chain knows ({complaint})"
    return f"The database cannot be read ({complaint})"
