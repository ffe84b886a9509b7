"""What is bound for the team hub, and the record of what has gone there.

Captures are never moved or copied for it: sync reads them where they lie. The hub counts an id once, so losing this
record costs nothing but sending them again.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from hub.errors import HubError, Unavailable
from hub.home import layout
from hub.home.ids import derived_id, new_id
from hub.home.paths import Home
from hub.home.projects import Project, list_projects, matching_projects
from hub.home.remote import Remote, read_remote
from hub.inbox.record import Capture

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS laptop (id TEXT);
CREATE TABLE IF NOT EXISTS sent (id TEXT PRIMARY KEY, current) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS archives (name TEXT PRIMARY KEY, shares TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS votes (learning TEXT, task TEXT, PRIMARY KEY (learning, task)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counts (key TEXT PRIMARY KEY, row TEXT) WITHOUT ROWID;
"""

Tag = tuple[str | None, str | None]  # a capture's `repo_hint` and `project_key`


class Shares:
    """Which captures may leave this machine. A name alone is not enough: unrelated projects have the same."""

    def __init__(self, home: Home, remote: Remote) -> None:
        self._remote = remote
        self._linked = list_projects(home)
        for project in self._linked:  # a share was given for the remotes that a person knew of
            project.keys = [key for key in project.keys if key not in project.assumed]
        self.projects = [project for project in self._linked if not set(remote.projects).isdisjoint(project.ids)]
        self.hub_wide = remote.hub_wide
        self.are_none = not (self.projects or self.hub_wide)
        self._by_tag: dict[Tag, Project | None] = {}

    @property
    def basis(self) -> str:
        """Return a digest of all that `covers` depends on."""
        linked = [(one.ids, one.name, one.keys) for one in self._linked]
        return derived_id("S", json.dumps([vars(self._remote), linked]).encode())

    def covers(self, capture: Capture) -> bool:
        if capture.get("unplaced"):
            return False
        tag = tag_of(capture)
        return self.project(tag) is not None if any(tag) else self.hub_wide

    def project(self, tag: Tag) -> Project | None:
        """Return the shared project that a tag means."""
        if tag not in self._by_tag:
            found = matching_projects(self._linked, *tag)
            is_shared = len(found) == 1 and found[0] in self.projects and is_sure_of(found[0], tag)
            self._by_tag[tag] = found[0] if is_shared else None
        return self._by_tag[tag]


class Outbox:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def laptop_id(self) -> str:
        self._write("INSERT INTO laptop SELECT ? WHERE NOT EXISTS (SELECT 1 FROM laptop)", [(new_id("M"),)])
        return str(self._db.execute("SELECT id FROM laptop").fetchone()[0])

    def sent(self, capture_ids: list[str], *, ever: bool = False) -> set[str]:
        """Return the ids that the hub has; with `ever`, also those that went before `start_again`."""
        sql = "SELECT id FROM sent WHERE id IN (SELECT value FROM json_each(?)) AND (current OR ?)"
        return {capture_id for (capture_id,) in self._db.execute(sql, (json.dumps(capture_ids), ever))}

    def mark_sent(self, capture_ids: list[str]) -> None:
        self._write("INSERT OR REPLACE INTO sent SELECT value, 1 FROM json_each(?)", [(json.dumps(capture_ids),)])

    def finished_archives(self, basis: str) -> set[str]:
        """Return the archives with nothing left to send under these shares. An archive never changes."""
        return {name for (name,) in self._db.execute("SELECT name FROM archives WHERE shares = ?", (basis,))}

    def finish_archives(self, names: Iterable[str], basis: str) -> None:
        self._write("INSERT OR REPLACE INTO archives VALUES (?, ?)", [(name, basis) for name in names])

    def votes(self) -> list[tuple[str, str]]:
        return self._db.execute("SELECT learning, task FROM votes").fetchall()

    def add_vote(self, learning_id: str, task: str) -> bool:
        return bool(self._write("INSERT OR IGNORE INTO votes VALUES (?, ?)", [(learning_id, task)]))

    def drop_votes(self, votes: Iterable[tuple[str, str]]) -> None:
        self._write("DELETE FROM votes WHERE learning = ? AND task = ?", votes)

    def counts(self) -> dict[str, str]:
        """Return each row of delivery counts as it was last sent."""
        return dict(self._db.execute("SELECT key, row FROM counts"))

    def mark_counts(self, rows: Iterable[tuple[str, str]]) -> None:
        self._write("INSERT OR REPLACE INTO counts VALUES (?, ?)", rows)

    def start_again(self) -> None:
        """Mark everything as unsent, for a new hub or one that was restored."""
        self._db.executescript("BEGIN; UPDATE sent SET current = 0; DELETE FROM archives; DELETE FROM counts; COMMIT")

    def _write(self, sql: str, rows: Iterable[tuple[str, ...]]) -> int:
        with self._db:
            return self._db.executemany(sql, rows).rowcount


@contextmanager
def open_outbox(home: Home) -> Iterator[Outbox]:
    file = layout.OUTBOX.path(home)
    os.makedirs(os.path.dirname(file), exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=60)) as connection:
            connection.executescript(_SCHEMA)
            yield Outbox(connection)
    except sqlite3.DatabaseError as error:
        remedy = "If it is damaged, delete it: the next sync sends everything again, and the hub counts it once."
        raise Unavailable("outbox_failed", f"{file} failed: {error}.", remedy) from error


def bound_for_team(home: Home, captures: list[Capture]) -> set[str]:
    """Return the ids of those that a team hub has, or will have after the next sync."""
    bound: set[str] = set()
    if remote := read_remote(home):
        shares = Shares(home, remote)
        bound.update(capture["id"] for capture in captures if shares.covers(capture))
    if os.path.exists(layout.OUTBOX.path(home)):
        others = [capture["id"] for capture in captures if capture["id"] not in bound]
        with open_outbox(home) as outbox:
            bound |= outbox.sent(others, ever=True)
    return bound


def shared_namesake(home: Home, name: str) -> Project | None:
    """Return a shared project that this name fits, if captures with the name alone stay here all the same."""
    try:
        remote = read_remote(home)
    except HubError:
        return None
    if remote is None:
        return None
    shares = Shares(home, remote)
    namesakes = matching_projects(shares.projects, name)
    return namesakes[0] if namesakes and not shares.project((name, None)) else None


def queue_vote(home: Home, learning_id: str, task: str) -> bool:
    """Queue a vote for a team note, which only the hub may write. Return whether it is new here."""
    with open_outbox(home) as outbox:
        return outbox.add_vote(learning_id, task)


def tag_of(capture: Capture) -> Tag:
    return capture.get("repo_hint"), capture.get("project_key")


def is_sure_of(project: Project, tag: Tag) -> bool:
    """Return whether a tag that fits the project gives its key or its id, or the name is all that it has."""
    name, key = tag
    if key:
        return bool(project.keys)
    return name in project.ids or not project.keys
