"""Where each transcript was left off and what was found in it: `state/scan.db`. All text in it is redacted."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from typing import Any

from hub.errors import Unavailable
from hub.home.files import Lock
from hub.home.paths import Home

_SCHEMA = """
CREATE TABLE IF NOT EXISTS cursors (file BLOB PRIMARY KEY, cursor TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS findings (id TEXT PRIMARY KEY, finding TEXT);  -- NULL once it is captured or dismissed
CREATE TABLE IF NOT EXISTS sightings (file BLOB, id TEXT, PRIMARY KEY (file, id));
"""
_LANDMARK_BYTES = 1024


@dataclass(frozen=True, slots=True)
class Finding:
    id: str
    kind: str  # `correction` or `suspicious`
    text: str  # the user's words, or the agent's claim
    reason: str
    client: str
    session_id: str
    at: str | None
    cwd: str | None
    project: str | None
    summary: str  # of the capture that it would become
    excerpt: str

    @property
    def capture_id(self) -> str:
        return capture_id_for(self.id)


@dataclass(frozen=True)
class Cursor:
    stamp: str = ""  # the file's size and time when it was read
    offset: int = 0
    landmark: str = ""
    watch: dict[str, Any] = field(default_factory=dict)


def capture_id_for(finding_id: str) -> str:
    """Derived from the turn, so that it counts once even if the ledger is lost."""
    return "C" + finding_id[1:]


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def landmark_at(path: str, offset: int) -> str:
    """A digest of the bytes before an offset. If it changes, the file was rewritten and not just added to."""
    with open(path, "rb") as file:
        file.seek(max(0, offset - _LANDMARK_BYTES))
        return hashlib.blake2b(file.read(min(offset, _LANDMARK_BYTES)), digest_size=8).hexdigest()


class Ledger:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._committed = connection, time.monotonic()

    def cursor(self, file: str) -> Cursor:
        row = self._connection.execute("SELECT cursor FROM cursors WHERE file = ?", [os.fsencode(file)]).fetchone()
        return Cursor(**json.loads(row[0])) if row else Cursor()

    def advance(self, file: str, cursor: Cursor, findings: Iterable[Finding]) -> list[str]:
        """Moves a file's cursor and keeps its findings, in one step. Returns the ids of those never seen before."""
        name, new, run = os.fsencode(file), [], self._connection.execute
        for finding in findings:
            run("INSERT OR IGNORE INTO sightings VALUES (?, ?)", [name, finding.id])
            if run("INSERT OR IGNORE INTO findings VALUES (?, ?)", [finding.id, json.dumps(asdict(finding))]).rowcount:
                new.append(finding.id)
        run("INSERT OR REPLACE INTO cursors VALUES (?, ?)", [name, json.dumps(asdict(cursor))])
        if time.monotonic() - self._committed > 1:  # a commit for each of thousands of files would take the longest
            self._connection.commit()
            self._committed = time.monotonic()
        return new

    def waiting(self, files: Iterable[str] | None = None) -> list[Finding]:
        """The findings that nobody has decided on, newest first."""
        rows = self._connection.execute(
            "SELECT file, id, finding FROM findings JOIN sightings USING (id)"
            " WHERE finding IS NOT NULL ORDER BY findings.rowid DESC"
        )
        wanted = None if files is None else set(map(os.fsencode, files))
        findings = {key: Finding(**json.loads(text)) for file, key, text in rows if wanted is None or file in wanted}
        return sorted(findings.values(), key=lambda finding: finding.at or "", reverse=True)

    def settled(self) -> set[str]:
        return {row[0] for row in self._connection.execute("SELECT id FROM findings WHERE finding IS NULL")}

    def settle(self, finding_ids: Iterable[str]) -> None:
        with self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO findings VALUES (?, NULL)", zip(finding_ids))


@contextmanager
def open_ledger(home: Home, *, keep: bool = True) -> Iterator[Ledger]:
    """With `keep`, one process has it at a time. Without, it is a copy in memory and the home is not written."""
    file = os.path.join(home.state, "scan.db")
    try:
        with Lock(os.path.join(home.state, "scan.lock")) if keep else nullcontext():
            if keep:
                os.close(os.open(file, os.O_CREAT, 0o600))  # it quotes private conversations
            with closing(sqlite3.connect(file if keep else ":memory:", timeout=30)) as connection:
                if not keep and os.path.exists(file):
                    with closing(sqlite3.connect(file, timeout=30)) as saved:
                        saved.backup(connection)
                connection.executescript(_SCHEMA)
                with connection:
                    yield Ledger(connection)
    except sqlite3.Error as error:
        remedy = "Check the free space. If the file is damaged, delete it: nothing will be captured twice."
        raise Unavailable("scan_state", f"{file} cannot be used: {error}.", remedy) from None
