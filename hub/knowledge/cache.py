"""SQLite files in the cache, which may be deleted, damaged or read-only at any time and cost only a rebuild."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from hub.home.files import Lock, remove

_BUSY_SECONDS = 30
_CORRUPT, _NOT_A_DATABASE = 11, 26
_UNWRITABLE = (3, 8, 10, 13, 14)  # no permission, read-only, I/O error, disk full, cannot open
# Damage that SQLite reports as a plain error.
_DAMAGE = ("no such ", "malformed", "unsupported file", "vtable constructor", "invalid fts5 file", "Could not decode")


def connect(path: str, schema: str, version: int) -> sqlite3.Connection:
    """A database with this schema. A file that is damaged, or of another version, is replaced by an empty one."""
    if os.path.exists(path) and (connection := _connect_if_sound(path, version)):
        return connection
    with Lock(path + ".create.lock"):
        if os.path.exists(path) and (connection := _connect_if_sound(path, version)):
            return connection
        discard(path)
        connection = _open(path)
        connection.execute("PRAGMA journal_mode = WAL")
        _create(connection, schema, version)
        return connection


def connect_in_memory(path: str | None, schema: str, version: int) -> sqlite3.Connection:
    """For a cache that cannot be written: a private database, which starts as a copy of `path` if that can be read."""
    from urllib.parse import quote

    connection = _open(":memory:")
    if path:
        try:
            with closing(sqlite3.connect(f"file:{quote(os.fsencode(path))}?immutable=1", uri=True)) as saved:
                if saved.execute("PRAGMA user_version").fetchone()[0] == version:
                    saved.backup(connection)
                    return connection
        except sqlite3.Error:
            connection.close()
            connection = _open(":memory:")
    _create(connection, schema, version)
    return connection


def discard(path: str) -> None:
    for ending in ("", "-wal", "-shm"):
        remove(path + ending)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (_CORRUPT, _NOT_A_DATABASE) or (isinstance(error, sqlite3.Error) and str(error).startswith(_DAMAGE))


def is_unwritable(error: BaseException) -> bool:
    return isinstance(error, OSError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNWRITABLE


def _connect_if_sound(path: str, version: int) -> sqlite3.Connection | None:
    try:
        connection = _open(path)
        if connection.execute("PRAGMA user_version").fetchone()[0] == version:
            return connection
        connection.close()
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
    return None


def _open(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _create(connection: sqlite3.Connection, schema: str, version: int) -> None:
    connection.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
