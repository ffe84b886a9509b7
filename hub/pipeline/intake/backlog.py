"""How much waits for a person, counted quickly and without writing.

Opening the store would create or migrate the database, and importing it takes longer than all of this.
"""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass

from hub.errors import Unavailable
from hub.home import layout
from hub.home.files import read_bytes, read_disposable
from hub.home.paths import Home
from hub.home.read_only import read_only_address
from hub.pipeline.proposals import lifecycle

_PATIENCE = 2  # seconds


@dataclass(frozen=True)
class Backlog:
    captures: int = 0
    reflections: int = 0  # whose proposals have not been made
    pending: int = 0
    approved: int = 0  # to apply, or to try again


def read_backlog(home: Home) -> Backlog:
    captures = _count_captures(home)
    if os.environ.get("CHAIN_DATABASE_URL") or os.path.exists(layout.MOVED_DATABASE.path(home)):
        # A server may be slow to answer, so this takes the count that was last left for hooks.
        count = read_disposable(layout.WAITING_COUNT.path(home)).get("proposals")
        return Backlog(captures, pending=count if isinstance(count, int) else 0)
    by_status, processed = _read_database(home)
    return Backlog(
        captures,
        reflections=len(set(layout.ARCHIVED_BATCH.names(home)) - processed),
        pending=by_status.get(lifecycle.PENDING, 0),
        approved=sum(by_status.get(status, 0) for status in lifecycle.APPLY.sources),
    )


def _count_captures(home: Home) -> int:
    """Count the lines of the inbox, and of any batch that an interrupted reflect left."""
    files = [home.inbox]
    for name in layout.BATCH.names(home):
        if not os.path.exists(layout.ARCHIVED_BATCH.path(home, name)):
            files.append(layout.BATCH.path(home, name))
    lines = b"\n".join(read_bytes(file) or b"" for file in files).split(b"\n")
    return sum(1 for line in lines if line.strip())


def _read_database(home: Home) -> tuple[dict[str, int], set[str]]:
    """Return the number of proposals in each status, and the names of the reflections that were processed."""
    if not os.path.exists(home.database):
        return {}, set()
    try:
        with closing(sqlite3.connect(read_only_address(home.database), uri=True, timeout=_PATIENCE)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():  # it is being made
                return {}, set()
            by_status = dict(database.execute("SELECT status, count(*) FROM proposal GROUP BY status"))
            return by_status, {name for (name,) in database.execute("SELECT name FROM draft")}
    except sqlite3.Error as error:
        cause = f"The database cannot be read: {error}."
        raise Unavailable("database_error", cause, "No learning is lost. `chain doctor` says more.") from error
