"""SQLite files in the cache, which may be deleted, damaged or read-only at any time and cost only a rebuild."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from hub.home.files import Lock, remove
from hub.home.layout import creation_lock

_Result = TypeVar("_Result")

_BUSY_SECONDS = 30
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNWRITABLE = (
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_CANTOPEN,
)
# Damage that SQLite reports as a plain error.
_DAMAGE_MESSAGES = (
    "no such ",
    "malformed",
    "unsupported file",
    "vtable constructor",
    "invalid fts5 file",
    "Could not decode",
)


class Database:
    """A cache file, or its stand-in in memory where the file cannot be written."""

    def __init__(self, path: str, schema: str, version: int, *, in_memory: bool = False) -> None:
        """With `in_memory`, start empty and leave the file alone."""
        self.path = path
        self.schema = schema
        self.version = version
        self.in_memory = in_memory
        self.connection = self._connect(afresh=in_memory)

    def reopen(self, *, afresh: bool) -> None:
        self.close()
        self.connection = self._connect(afresh=afresh)

    def close(self) -> None:
        self.connection.close()

    def _connect(self, *, afresh: bool) -> sqlite3.Connection:
        if not self.in_memory:
            try:
                if afresh:
                    discard_in_turn(self.path)
                return _connect_to_file(self.path, self.schema, self.version)
            except (sqlite3.Error, OSError) as error:
                if not _is_unwritable(error):
                    raise
                self.in_memory = True
        return connect_in_memory(None if afresh else self.path, self.schema, self.version)


def with_recovery(
    database: Database, action: Callable[[], _Result], refill: Callable[[], None] | None = None
) -> _Result:
    """Run `action`. If the database proves damaged or unwritable, replace it, `refill` it and run `action` again."""
    try:
        return action()
    except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
        if is_damage(error):
            database.reopen(afresh=True)
        elif _is_unwritable(error) and not database.in_memory:
            database.in_memory = True
            database.reopen(afresh=False)
        else:
            raise
    if refill:
        refill()
    return action()


def connect_in_memory(path: str | None, schema: str, version: int) -> sqlite3.Connection:
    """Return a private database, which starts as a copy of `path` if that can be read."""
    from urllib.parse import quote

    connection = _open(":memory:")
    if path:
        try:
            with closing(sqlite3.connect(f"file:{quote(os.fsencode(path))}?immutable=1", uri=True)) as saved:
                if _has_version(saved, version):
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


def discard_in_turn(path: str) -> None:
    """Delete a database once nobody is filling it. A process that has it open keeps its old copy."""
    with Lock(path + ".lock"), creation_lock(path):
        discard(path)


def is_sound(path: str) -> bool:
    """Look through a whole database, to find damage that only a hook's query has met so far."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.Error as error:
        return not is_damage(error)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def is_damage(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        return _code(error) in _DAMAGED or str(error).startswith(_DAMAGE_MESSAGES)
    return isinstance(error, json.JSONDecodeError)


def _is_unwritable(error: BaseException) -> bool:
    return isinstance(error, OSError) or _code(error) in _UNWRITABLE


def _code(error: BaseException) -> int:
    """Return SQLite's primary result code, without the extended part."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _connect_to_file(path: str, schema: str, version: int) -> sqlite3.Connection:
    """Open a database with this schema. A file that is damaged, or of another version, is replaced by an empty one."""
    if connection := _connect_if_sound(path, version):
        return connection
    with creation_lock(path):
        if connection := _connect_if_sound(path, version):
            return connection
        discard(path)
        connection = _open(path)
        connection.execute("PRAGMA journal_mode = WAL")
        _create(connection, schema, version)
        return connection


def _has_version(connection: sqlite3.Connection, version: int) -> bool:
    return bool(connection.execute("PRAGMA user_version").fetchone()[0] == version)


def _connect_if_sound(path: str, version: int) -> sqlite3.Connection | None:
    if not os.path.exists(path):
        return None
    try:
        connection = _open(path)
        if _has_version(connection, version):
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
