"""Where OpenCode's database is, and how a session lies in it: rows of `message`, each with its rows of `part`."""

import os
import sqlite3
from collections.abc import Iterator

from hub.clients.database import Tables, stored_object
from hub.clients.values import Record
from hub.home.files import names_in

HEADER = "opencode session"  # the `type` of the first record
_BYTES_IN_A_PART = 2000  # a guess: to measure them would be to read them
_CHANGE = """
SELECT (SELECT count(*) FROM part WHERE session_id = ?1),
       max(time_updated, coalesce((SELECT max(time_updated) FROM message WHERE session_id = ?1), 0))
FROM session WHERE id = ?1
"""
_MESSAGES = "SELECT id, time_created, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"


class OpenCodeTables(Tables):
    def files(self) -> list[str]:
        """List `opencode.db`, those of its other release channels, and the one that the user has chosen."""
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        folder = os.path.abspath(os.path.join(data, "opencode"))
        try:
            names = names_in(folder, prefix="opencode", suffix=".db")
        except OSError:
            names = []
        paths = [os.path.join(folder, name) for name in [*names, os.environ.get("OPENCODE_DB", "")]]
        return list(filter(os.path.isfile, dict.fromkeys(paths)))

    def sessions(self, connection: sqlite3.Connection) -> list[str]:
        # Tried once here, so that tables of another version are reported once and not for each session.
        for query in (_CHANGE, _MESSAGES, _PARTS):
            connection.execute(query, [""])
        return [_text(name) for (name,) in connection.execute("SELECT id FROM session")]

    def change(self, connection: sqlite3.Connection, session: str) -> tuple[int, int] | None:
        row = connection.execute(_CHANGE, [session]).fetchone()
        return (row[0] * _BYTES_IN_A_PART, row[1] if isinstance(row[1], int) else 0) if row else None

    def records(self, connection: sqlite3.Connection, session: str) -> Iterator[Record | None]:
        rows = connection.execute("SELECT * FROM session WHERE id = ?", [session])
        names = [column[0] for column in rows.description]
        for row in rows.fetchall():
            values = [_text(value) if isinstance(value, bytes) else value for value in row]
            yield dict(zip(names, values, strict=True)) | {"type": HEADER}
        messages = connection.execute(_MESSAGES, [session]).fetchall()
        for key, created, data in messages:
            message = stored_object(data)
            found = [stored_object(data) for (data,) in connection.execute(_PARTS, [_text(key)]).fetchall()]
            yield from (None for each in found if each is None)
            yield message and message | {"created": created, "parts": list(filter(None, found))}
        if not messages and _has_newer_messages(connection, session):
            raise sqlite3.DataError("the session is kept in a form that this version of Chain does not know")


def _has_newer_messages(connection: sqlite3.Connection, session: str) -> bool:
    """Look in `session_message`, which OpenCode has made ready for a later version."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'session_message'").fetchone():
        return False
    query = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'"
    return connection.execute(query, [session]).fetchone() is not None


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else ""
