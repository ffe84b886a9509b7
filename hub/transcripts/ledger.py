"""Where each transcript was left off and what was found in it. All text in it is redacted."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from typing import Any

from hub.errors import Unavailable
from hub.home import layout
from hub.home.clock import now
from hub.home.paths import Home

_SCHEMA = """
CREATE TABLE IF NOT EXISTS cursors (file BLOB PRIMARY KEY, cursor TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS findings (id TEXT PRIMARY KEY, finding TEXT);  -- NULL once it is captured or dismissed
CREATE TABLE IF NOT EXISTS sightings (file BLOB, id TEXT, PRIMARY KEY (file, id));
CREATE TABLE IF NOT EXISTS answered (turn TEXT PRIMARY KEY) WITHOUT ROWID;  -- by a language model
CREATE TABLE IF NOT EXISTS answered_files (file BLOB PRIMARY KEY, stamp TEXT NOT NULL);  -- every turn, at that stamp
CREATE TABLE IF NOT EXISTS remarks (name TEXT PRIMARY KEY, at REAL NOT NULL);  -- what was said or done, and when
"""


@dataclass(frozen=True, slots=True)
class Finding:
    id: str
    kind: str  # `correction` (a rule), `candidate` (a turn that may hold one) or `suspicious`
    text: str  # the user's words, or the agent's claim
    reason: str
    client: str
    session_id: str
    at: str | None
    cwd: str | None
    project: str | None
    summary: str  # of the capture that it would become
    excerpt: str
    turn: str = ""  # the id of the human turn that it is in
    score: float = 0.0  # ranks the candidates
    marks: dict[str, Any] = field(default_factory=dict)  # further fields of its capture
    history: str = ""  # the file that it is from, if someone else may have written that

    @property
    def capture_id(self) -> str:
        return capture_id_for(self.id)


@dataclass(frozen=True)
class Cursor:
    stamp: str = ""  # the file's size and time when it was read
    position: str = ""
    watch: dict[str, Any] = field(default_factory=dict)


def capture_id_for(finding_id: str) -> str:
    """Derive a capture's id from its finding's, so that a turn counts once even if the ledger is lost."""
    return "C" + finding_id[1:]


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


class Ledger:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._committed = time.monotonic()

    def cursor(self, file: str) -> Cursor:
        row = self._connection.execute("SELECT cursor FROM cursors WHERE file = ?", [os.fsencode(file)]).fetchone()
        saved = json.loads(row[0]) if row else {}
        # Version 0.1.0 kept no position, and passed over turns that are read now, so its files are read once more.
        return Cursor(**saved) if "position" in saved else Cursor()

    def files(self) -> list[str]:
        """List every transcript that was ever read."""
        return [os.fsdecode(file) for (file,) in self._connection.execute("SELECT file FROM cursors")]

    def advance(self, file: str, cursor: Cursor, findings: Iterable[Finding]) -> list[Finding]:
        """Move a file's cursor and keep its findings, in one step. Returns those never seen before."""
        undecided = [one for one in findings if not (self.is_answered(one.turn) or self._is_settled(one.turn))]
        new = [finding for finding in undecided if self._keep(file, finding)]
        saved = json.dumps(asdict(cursor))
        self._connection.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?)", [os.fsencode(file), saved])
        if time.monotonic() - self._committed > 1:  # a commit for each of thousands of files would take the longest
            self._connection.commit()
            self._committed = time.monotonic()
        return new

    def forget(self, finding_ids: Iterable[str]) -> None:
        """Drop findings that were never offered."""
        self._connection.executemany("DELETE FROM findings WHERE id = ?", zip(finding_ids))

    def waiting(self, files: Iterable[str] | None = None) -> list[Finding]:
        """Return the findings that nobody has decided on: newest first, and then the candidates, best first."""
        rows = self._connection.execute(
            "SELECT file, id, finding FROM findings JOIN sightings USING (id)"
            " WHERE finding IS NOT NULL ORDER BY findings.rowid DESC"
        )
        wanted = None if files is None else set(map(os.fsencode, files))
        findings = {key: _finding(text) for file, key, text in rows if wanted is None or file in wanted}
        newest_first = sorted(findings.values(), key=lambda finding: finding.at or "", reverse=True)
        candidates = [finding for finding in newest_first if finding.kind == "candidate"]
        others = [finding for finding in newest_first if finding.kind != "candidate"]
        return others + sorted(candidates, key=lambda finding: -finding.score)

    def is_answered(self, turn_id: str) -> bool:
        return self._connection.execute("SELECT 1 FROM answered WHERE turn = ?", [turn_id]).fetchone() is not None

    def withdraw(self, turn_ids: Sequence[str], but: Sequence[str] = ()) -> None:
        """Drop what waits from these turns. Findings of the kinds in `but` stay, as candidates."""
        turn = "coalesce(json_extract(finding, '$.turn'), id)"
        in_turns = f"finding IS NOT NULL AND {turn} IN (SELECT value FROM json_each(?1))"
        is_kept = "json_extract(finding, '$.kind') IN (SELECT value FROM json_each(?2))"
        given = [json.dumps(list(turn_ids)), json.dumps(list(but))]
        self._connection.execute(f"DELETE FROM findings WHERE {in_turns} AND NOT {is_kept}", given)
        demoted = "json_set(finding, '$.kind', 'candidate')"
        self._connection.execute(f"UPDATE findings SET finding = {demoted} WHERE {in_turns} AND {is_kept}", given)

    def answer(self, files_by_turn: Mapping[str, str], findings: Iterable[Finding]) -> None:
        """Record in one step that a model has read these turns, and what it found."""
        with self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO answered VALUES (?)", zip(files_by_turn))
            for finding in findings:
                self._keep(files_by_turn[finding.turn], finding)

    def answered_files(self) -> dict[str, str]:
        """Return the stamp that each file had when none of its turns was left for a model."""
        rows = self._connection.execute("SELECT file, stamp FROM answered_files")
        return {os.fsdecode(file): stamp for file, stamp in rows}

    def mark_answered(self, stamps: Mapping[str, str]) -> None:
        rows = [(os.fsencode(file), stamp) for file, stamp in stamps.items()]
        self._connection.executemany("INSERT OR REPLACE INTO answered_files VALUES (?, ?)", rows)

    def remarked_at(self, name: str) -> float | None:
        row = self._connection.execute("SELECT at FROM remarks WHERE name = ?", [name]).fetchone()
        return float(row[0]) if row else None

    def remark(self, name: str) -> None:
        self._connection.execute("INSERT OR REPLACE INTO remarks VALUES (?, ?)", [name, now()])

    def settled(self) -> set[str]:
        return {row[0] for row in self._connection.execute("SELECT id FROM findings WHERE finding IS NULL")}

    def settle(self, finding_ids: Iterable[str]) -> None:
        with self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO findings VALUES (?, NULL)", zip(finding_ids))

    def _is_settled(self, finding_id: str) -> bool:
        query = "SELECT 1 FROM findings WHERE id = ? AND finding IS NULL"
        return self._connection.execute(query, [finding_id]).fetchone() is not None

    def _keep(self, file: str, finding: Finding) -> bool:
        """Store a finding, and return whether it is new."""
        self._connection.execute("INSERT OR IGNORE INTO sightings VALUES (?, ?)", [os.fsencode(file), finding.id])
        row = [finding.id, json.dumps(asdict(finding))]
        return bool(self._connection.execute("INSERT OR IGNORE INTO findings VALUES (?, ?)", row).rowcount)


def _finding(text: str) -> Finding:
    saved = json.loads(text)
    if "turn" not in saved and saved["kind"] == "correction":
        # Version 0.1.0 took one turn in three for a correction, so a person has to pick these.
        saved |= {"kind": "candidate", "turn": saved["id"], "score": 0.5}
    return Finding(**saved)


@contextmanager
def open_ledger(home: Home, *, keep: bool = True) -> Iterator[Ledger]:
    """Open the ledger, for one process at a time. Without `keep`, it is a copy and the home is not written."""
    file = layout.SCAN_LEDGER.path(home)
    lock = layout.SCAN_LOCK.lock(home) if keep else nullcontext()
    connect = _connect if keep else _copy_in_memory
    try:
        with lock, connect(file) as connection:
            connection.executescript(_SCHEMA)
            with connection:
                yield Ledger(connection)
    except sqlite3.Error as error:
        remedy = "Check the free space. If the file is damaged, delete it: nothing will be captured twice."
        raise Unavailable("scan_state", f"{file} cannot be used: {error}.", remedy) from None


@contextmanager
def _connect(file: str) -> Iterator[sqlite3.Connection]:
    os.close(os.open(file, os.O_CREAT, 0o600))  # it quotes private conversations
    with closing(sqlite3.connect(file, timeout=30)) as connection:
        yield connection


@contextmanager
def _copy_in_memory(file: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as copy:
        if os.path.exists(file):
            with closing(sqlite3.connect(file, timeout=30)) as saved:
                saved.backup(copy)
        yield copy
