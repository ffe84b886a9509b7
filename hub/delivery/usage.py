"""Counts of deliveries: by learning, by week and by session.

The spool is rolled up into sums, so a year of use is as quick to read as a day. Only recent sessions keep their detail.
"""

import fcntl
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from hub.delivery.log import spool_file
from hub.home import layout
from hub.home.clock import DAY, iso, now
from hub.home.files import remove
from hub.home.paths import Home
from hub.home.text import storable

BYTES_PER_TOKEN = 4
DETAIL_DAYS = 180
DETAIL_SESSIONS = 10_000
_COUNTED = ("delivered", "blocked", "opened")
_OF_CHECKS = ("overridden", "reminded", "muted")
_NO_MATCH = ("opened", "muted", "timeout")  # these do not show that a learning applied to an agent's work
_TALLIES = """SELECT id, delivered, blocked, opened, first, last, overridden, reminded, muted
              FROM learnings LEFT JOIN checks USING (id)"""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS checks (id TEXT PRIMARY KEY, overridden, reminded, muted) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS learnings (id TEXT PRIMARY KEY, delivered, blocked, opened, first, last) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS days (
    day, project, delivered, blocked, opened, sessions, bytes, PRIMARY KEY (day, project)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, client, project, started, delivered, bytes, learnings);
CREATE INDEX IF NOT EXISTS sessions_by_time ON sessions (started);
CREATE TABLE IF NOT EXISTS batches (name TEXT PRIMARY KEY);
"""


@dataclass(frozen=True)
class Tally:
    delivered: int = 0
    blocked: int = 0  # calls and finishes that it stopped
    opened: int = 0
    first_matched: str | None = None  # delivered, blocking, or loaded by a client from an instruction file
    last_matched: str | None = None
    overridden: int = 0  # breaches that went through because the agent repeated them after a pause
    reminded: int = 0
    muted: int = 0  # how often a person lifted it


@dataclass(frozen=True)
class Week:
    monday: str  # a date, in UTC
    delivered: int
    blocked: int
    opened: int
    sessions: int
    tokens: int


@dataclass(frozen=True)
class SessionUse:
    id: str
    client: str
    project_id: str | None
    started: str
    delivered: int
    tokens: int


class _Entry(NamedTuple):
    """One line of the spool."""

    at: int
    kind: str
    ids: list[str]
    session: str
    client: str
    project: str
    size: int


class Usage:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def tallies(self) -> dict[str, Tally]:
        """Return the tallies by learning id. One that was never used is absent."""
        return {row[0]: _tally(row) for row in self._db.execute(_TALLIES)}

    def tally(self, learning_id: str) -> Tally:
        row = self._db.execute(f"{_TALLIES} WHERE id = ?", (learning_id,)).fetchone()
        return _tally(row) if row else Tally()

    def weeks(self, project_id: str | None = None) -> list[Week]:
        """List the weeks with any use, oldest first."""
        rows = self._db.execute(
            """SELECT date((day - (day + 3) % 7) * 86400, 'unixepoch') AS monday, sum(delivered), sum(blocked),
                      sum(opened), sum(sessions), sum(bytes) / :size
               FROM days WHERE :project IS NULL OR project = :project GROUP BY monday ORDER BY monday""",
            {"project": project_id, "size": BYTES_PER_TOKEN},
        )
        return [Week(*row) for row in rows]

    def sessions(self, project_id: str | None = None, limit: int = 100) -> list[SessionUse]:
        """List sessions, newest first."""
        rows = self._db.execute(
            """SELECT id, client, project, started, delivered, bytes FROM sessions
               WHERE :project IS NULL OR project = :project ORDER BY started DESC LIMIT :limit""",
            {"project": project_id, "limit": limit},
        )
        return [
            SessionUse(session, client, project or None, iso(started), delivered, size // BYTES_PER_TOKEN)
            for session, client, project, started, delivered, size in rows
        ]

    def was_delivered(self, learning_id: str, session: str | None, *, before: float | None = None) -> bool | None:
        """Return whether the agent had the learning in a session; None if no hook saw that, or it is too old."""
        row = self._db.execute("SELECT learnings FROM sessions WHERE id = ?", (storable(session or ""),)).fetchone()
        if row is None:
            return None
        at = json.loads(row[0]).get(learning_id)
        return at is not None and (before is None or at <= before)

    def days(self) -> list[tuple[int, str, int, int, int, int, int]]:
        """List what a team hub adds up: day, project id, delivered, blocked, opened, sessions and bytes."""
        return self._db.execute("SELECT day, project, delivered, blocked, opened, sessions, bytes FROM days").fetchall()

    def days_of_use(self, project_id: str | None = None, *, since: float = 0) -> list[int]:
        """List the days, counted from 1970, on which an agent worked in the project, or in any."""
        rows = self._db.execute(
            """SELECT DISTINCT day FROM days WHERE day >= :since AND sessions + delivered + blocked
               AND (:project IS NULL OR project = :project) ORDER BY day""",
            {"project": project_id, "since": int(since // DAY)},
        )
        return [day for (day,) in rows]


@contextmanager
def open_usage(home: Home) -> Iterator[Usage]:
    """Open the counts, including everything logged up to now."""
    roll_up(home)
    with _connect(home) as connection:
        yield Usage(connection)


def roll_up(home: Home) -> None:
    """Move the spool into the sums: exactly once, whatever races or is killed."""
    with layout.DELIVERIES_LOCK.lock(home):
        spool = spool_file(home)
        if os.path.exists(spool):
            os.rename(spool, layout.DELIVERY_BATCH.path(home, str(time.time_ns())))
        try:
            _add_batches(home)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            os.replace(layout.DELIVERY_COUNTS.path(home), layout.DAMAGED_COUNTS.path(home))  # the counts restart
            _add_batches(home)


def _add_batches(home: Home) -> None:
    with _connect(home) as db:
        db.executescript(_SCHEMA)
        for name in layout.DELIVERY_BATCH.names(home):
            file = layout.DELIVERY_BATCH.path(home, name)
            with open(file, "rb") as batch:
                fcntl.flock(batch, fcntl.LOCK_EX)  # waits for a hook that opened it before the rename
                with db:
                    _add_batch(db, os.path.basename(file), batch)
                remove(file)


def _add_batch(db: sqlite3.Connection, name: str, lines: Iterable[bytes]) -> None:
    """Add a batch, unless an earlier run did and was killed before it could remove the file."""
    if db.execute("SELECT 1 FROM batches WHERE name = ?", (name,)).fetchone():
        return
    for entry in _entries(lines):
        _add_entry(db, entry)
    _forget_old_sessions(db)
    db.execute("DELETE FROM batches")
    db.execute("INSERT INTO batches VALUES (?)", (name,))


def _add_entry(db: sqlite3.Connection, entry: _Entry) -> None:
    counts = [int(entry.kind == counted) for counted in _COUNTED]
    matched = None if entry.kind in _NO_MATCH else entry.at
    db.executemany(
        """INSERT INTO learnings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
           delivered = delivered + excluded.delivered, blocked = blocked + excluded.blocked,
           opened = opened + excluded.opened, first = coalesce(first, excluded.first),
           last = coalesce(max(last, excluded.last), last, excluded.last)""",
        [(learning_id, *counts, matched, matched) for learning_id in entry.ids],
    )
    if entry.kind in _OF_CHECKS:
        _add_to_checks(db, entry)
    delivered, blocked, opened = (count * len(entry.ids) for count in counts)
    is_new_session = False
    if entry.session and entry.kind not in _NO_MATCH:
        is_new_session = _add_to_session(db, entry, delivered)
    db.execute(
        """INSERT INTO days VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
           delivered = delivered + excluded.delivered, blocked = blocked + excluded.blocked,
           opened = opened + excluded.opened, sessions = sessions + excluded.sessions,
           bytes = bytes + excluded.bytes""",
        (entry.at // DAY, entry.project, delivered, blocked, opened, is_new_session, entry.size),
    )


def _add_to_checks(db: sqlite3.Connection, entry: _Entry) -> None:
    counts = [int(entry.kind == counted) for counted in _OF_CHECKS]
    db.executemany(
        """INSERT INTO checks VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET
           overridden = overridden + excluded.overridden, reminded = reminded + excluded.reminded,
           muted = muted + excluded.muted""",
        [(learning_id, *counts) for learning_id in entry.ids],
    )


def _add_to_session(db: sqlite3.Connection, entry: _Entry, delivered: int) -> bool:
    """Record when the session first had each learning. Return whether the session is new."""
    known = db.execute("SELECT learnings FROM sessions WHERE id = ?", (entry.session,)).fetchone()
    first_had = dict.fromkeys(entry.ids, entry.at)
    if known:
        first_had |= json.loads(known[0])
    learnings = json.dumps(first_had, separators=(",", ":"))
    db.execute(
        """INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET learnings =
           excluded.learnings, delivered = delivered + excluded.delivered, bytes = bytes + excluded.bytes""",
        (entry.session, entry.client, entry.project, entry.at, delivered, entry.size, learnings),
    )
    return known is None


def _entries(lines: Iterable[bytes]) -> Iterator[_Entry]:
    for line in lines:
        try:
            at, kind, ids, session, client, project, size = json.loads(line)
            if 0 <= at < 2**37 and 0 <= size < 2**31:
                ids = list(map(storable, ids))
                yield _Entry(int(at), kind, ids, storable(session), storable(client), storable(project), size)
        except (ValueError, TypeError, AttributeError, RecursionError):
            continue  # blank or torn


def _forget_old_sessions(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM sessions WHERE started < ?", (now() - DETAIL_DAYS * DAY,))
    db.execute(
        "DELETE FROM sessions WHERE rowid IN (SELECT rowid FROM sessions ORDER BY started DESC LIMIT -1 OFFSET ?)",
        (DETAIL_SESSIONS,),
    )


def _tally(row: tuple[Any, ...]) -> Tally:
    _, delivered, blocked, opened, first, last, overridden, reminded, muted = row
    return Tally(
        delivered,
        blocked,
        opened,
        first_matched=iso(first) if first else None,
        last_matched=iso(last) if last else None,
        overridden=overridden or 0,
        reminded=reminded or 0,
        muted=muted or 0,
    )


def _connect(home: Home) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(layout.DELIVERY_COUNTS.path(home), timeout=60))
