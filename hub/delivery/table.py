"""Writes the delivery table: what may be pushed, to whom, and on which trigger. It follows the index."""

import json
import math
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime

from hub.delivery import triggers
from hub.delivery.check_filing import CHECK_TABLES, store_checks
from hub.delivery.check_marks import mark_seen
from hub.delivery.in_force.watching import watch
from hub.delivery.lookup import VERSION, Table, audience_of, spare_file, table_file
from hub.home.clock import DAY, now
from hub.home.destinations import GLOBAL
from hub.home.files import read_bytes, remove, replace_atomically
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import one_line, storable
from hub.knowledge import cache, events, queries
from hub.knowledge.embedding import model_folder
from hub.knowledge.index import Index, mending, open_index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.shelves import Shelf
from hub.knowledge.sources import TEAM_SOURCE, list_sources

_NOTES_A_STEP = 2000
_BY_NUMBER = ("triggers", "vectors", "check_keys", "checks", "rules")
_SCHEMA = f"""
-- How far the index has been followed. With another `basis`, everything is read again.
CREATE TABLE progress (basis TEXT, number INTEGER, removal INTEGER, model TEXT);
INSERT INTO progress VALUES ('', 0, 0, '');

CREATE TABLE checkouts (audience TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE rules (
    number INTEGER PRIMARY KEY, audience TEXT, key TEXT, id TEXT, ref TEXT, summary TEXT, file TEXT, stem TEXT,
    priority INTEGER, standing REAL, written REAL, events_stamp TEXT, has_line INTEGER, at_start INTEGER, replaces TEXT,
    words INTEGER, adopted_from TEXT, adopted_text TEXT
);
CREATE INDEX rules_by_audience ON rules (audience, words);
CREATE INDEX rules_by_stem ON rules (stem);
CREATE INDEX rules_at_start ON rules (audience) WHERE at_start;
CREATE INDEX rules_by_predecessor ON rules (replaces) WHERE replaces IS NOT NULL;

-- Each pattern once, however many rules share it. One that no rule has any more matches to no effect.
CREATE TABLE patterns (kind TEXT, key TEXT, pattern TEXT, needle TEXT, PRIMARY KEY (kind, key, pattern)) WITHOUT ROWID;

CREATE TABLE triggers (
    audience TEXT, kind TEXT, pattern TEXT, priority INTEGER, standing REAL, number INTEGER,
    PRIMARY KEY (audience, kind, pattern, priority DESC, standing DESC, number)
) WITHOUT ROWID;
CREATE INDEX triggers_by_rule ON triggers (number);

{CHECK_TABLES};

CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB)
"""


def publish(
    home: Home,
    files: Iterable[str | os.PathLike[str]] | None = None,
    *,
    place: Place | None = None,
    vectors: bool = False,
    approved: bool = False,
    progress: Progress = silently,
) -> None:
    """Bring the index and the table up to date: for these notes or events files, or for all.

    With `vectors`, new learnings are also embedded. Hooks see to that in the background otherwise.
    `approved` says that a person on this machine decided on these files, and so needs no notice of their checks.
    """
    named = None if files is None else [os.fspath(file) for file in files]
    with open_index(home, place=place, refresh=named is None, sidecars=False, progress=progress) as index:
        if named:
            index.update(named)
        watch(index, named, approved=approved)
        with closing(_updated_table(index, named, vectors, progress)) as database:
            marks = _marks_of(database.connection, named) if approved and named else []
    if marks:
        mark_seen(home, marks)


@contextmanager
def current_table(
    home: Home, place: Place, *, vectors: bool = False, progress: Progress = silently
) -> Iterator[tuple[Index, Table]]:
    """Open the index and the table as the files are now. It also works where the cache cannot be written."""
    with (
        open_index(home, place=place, sidecars=False, progress=progress) as index,
        closing(_updated_table(index, None, vectors, progress)) as database,
    ):
        table = Table(home, place, database.connection)
        table.index = index
        yield index, table


def rule_key(learning: Learning) -> str:
    """Return a learning's name in sessions and mutes, which its copy from a team hub shares."""
    return _key(learning.source, learning.id)


def _key(source: str, learning_id: str) -> str:
    return learning_id if source in (OWN_SOURCE, TEAM_SOURCE) else f"{source}:{learning_id}"


def _marks_of(db: sqlite3.Connection, files: list[str]) -> list[str]:
    sql = "SELECT mark FROM rules JOIN checks USING (number) WHERE stem = ? AND mark != ''"
    return [mark for stem in set(map(_stem, files)) for (mark,) in db.execute(sql, (stem,))]


@mending
def _updated_table(index: Index, files: list[str] | None, vectors: bool, progress: Progress) -> cache.Database:
    """Open the table and bring it up to date. The caller closes it."""
    database = cache.Database(table_file(index.home), _SCHEMA, VERSION, in_memory=index.in_memory)

    def update() -> None:
        _follow(database.connection, index, files)
        if vectors and model_folder(index.home):
            from hub.delivery.meaning import store_vectors

            store_vectors(database.connection, index, progress)

    try:
        cache.with_recovery(database, update)
    except BaseException:
        database.close()
        raise
    return database


def _follow(db: sqlite3.Connection, index: Index, files: list[str] | None) -> None:
    sources = {source.name: source.push for source in list_sources(index.home)}
    # Both are read in one state: the table is locked first, so that a slower writer cannot put an older one back.
    with cache.transaction(db), queries.snapshot(index):
        basis = json.dumps([index.epoch, sources], sort_keys=True)
        known = db.execute("SELECT basis, number, removal FROM progress").fetchone()
        known_basis, number, removal = known
        if known_basis != basis:
            for table in (*_BY_NUMBER, "patterns"):
                db.execute(f"DELETE FROM {table}")
            number = removal = 0
        shelves = queries.all_shelves(index)
        _list_checkouts(db, [shelf for shelf, complete in shelves.values() if complete])
        removal = _drop_removed(db, index, removal)
        _reweigh(db, files)
        number = _add_new(db, index, number, _pushed(shelves, sources))
        reached = (basis, number, removal)
        if reached != known:
            db.execute("UPDATE progress SET basis = ?, number = ?, removal = ?", reached)
        if reached != known or files is None:
            with suppress(OSError):  # a sandbox that cannot write to the home
                _keep_spare(db, spare_file(index.home))


def _pushed(shelves: dict[int, tuple[Shelf, bool]], sources: dict[str, bool]) -> dict[int, Shelf]:
    """Keep the shelves whose notes agents are given."""
    pushed = sources | {OWN_SOURCE: True}
    return {number: shelf for number, (shelf, _) in shelves.items() if pushed.get(shelf.source)}


def _add_new(db: sqlite3.Connection, index: Index, last: int, shelves: dict[int, Shelf]) -> int:
    """Insert the active notes on these shelves that came after note `last`. Return the newest note's number."""
    new = queries.added_after(index, last)
    wanted = [(number, shelves[shelf]) for number, shelf, status in new if status == "active" and shelf in shelves]
    for start in range(0, len(wanted), _NOTES_A_STEP):
        _insert(db, index, dict(wanted[start : start + _NOTES_A_STEP]))
    return new[-1][0] if new else last


def _drop_removed(db: sqlite3.Connection, index: Index, position: int) -> int:
    """Follow the index's log of removals from `position`, and return its end."""
    gone, end = queries.removed_after(index, position)
    if gone is None:
        held = {number for (number,) in db.execute("SELECT number FROM rules")}
        gone = held - queries.all_numbers(index)
    rows = [(number,) for number in sorted(gone)]
    for table in _BY_NUMBER:  # foreign keys would make a rebuild delete row by row
        db.executemany(f"DELETE FROM {table} WHERE number = ?", rows)
    return end


def _keep_spare(db: sqlite3.Connection, file: str) -> None:
    """Copy the checks into a small table of their own, or remove that if there are none."""
    if not db.execute("SELECT 1 FROM check_keys").fetchone():
        remove(file)
        return
    checked = "FROM rules WHERE number IN (SELECT number FROM checks)"
    queries_by_table = {
        "progress": "VALUES ('guards', 0, 0, '')",
        "checkouts": "SELECT * FROM checkouts",
        "rules": f"SELECT * {checked} UNION SELECT * FROM rules WHERE replaces IN (SELECT key {checked})",
        "checks": "SELECT * FROM checks",
        "check_keys": "SELECT * FROM check_keys",
    }
    with closing(cache.connect_in_memory(None, _SCHEMA, VERSION)) as spare:
        with cache.transaction(spare):
            for name, query in queries_by_table.items():
                rows = db.execute(query)
                spare.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows.description))})", rows)
        content = spare.serialize()
    if content != read_bytes(file):
        replace_atomically(file, content)


def _list_checkouts(db: sqlite3.Connection, shelves: list[Shelf]) -> None:
    audiences = {(audience_of(shelf.project_id, shelf.checkout),) for shelf in shelves if shelf.checkout}
    if audiences != set(db.execute("SELECT audience FROM checkouts")):
        db.execute("DELETE FROM checkouts")
        db.executemany("INSERT INTO checkouts VALUES (?)", audiences)


def _insert(db: sqlite3.Connection, index: Index, shelves: dict[int, Shelf]) -> None:
    """Insert the notes with these numbers. A reindex runs this loop for every note, so it builds plain tuples."""
    learnings = index.numbered(list(shelves))
    refs = index.refs(list(learnings.values()))
    rules = []
    patterns = set()
    rule_triggers = []
    at = now()
    for (number, learning), ref in zip(learnings.items(), refs, strict=True):
        audience = audience_of(learning.project_id, shelves[number].checkout)
        written = datetime.fromisoformat(learning.updated or learning.created or "1970-01-01T00:00Z").timestamp()
        stamp = _events_stamp(learning.file)
        standing = _standing(learning.file if stamp else None, written, at)
        replaces = _key(learning.source, learning.supersedes) if learning.supersedes else None
        file = os.fsencode(learning.file)  # a file's name need not be UTF-8
        names = (rule_key(learning), learning.id, ref, one_line(learning.summary), file, _stem(learning.file))
        words = len(learning.summary.split()) + len(learning.body.split())
        rank = (learning.priority, standing, written, stamp)
        # Flags as numbers: sqlite3 looks for an adapter for each bool.
        flags = (int(bool(learning.line_in or learning.adopted_from)), int(_is_for_start(learning)))
        adopted = (learning.adopted_from, learning.adopted_text)
        rules.append((number, audience, *names, *rank, *flags, replaces, words, *adopted))
        for row in triggers.filed(learning):
            kind, _, pattern, _ = row
            patterns.add(row)
            rule_triggers.append((audience, kind, pattern, learning.priority, standing, number))
    db.executemany("INSERT INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rules)
    db.executemany("INSERT OR IGNORE INTO patterns VALUES (?, ?, ?, ?)", patterns)
    db.executemany("INSERT OR IGNORE INTO triggers VALUES (?, ?, ?, ?, ?, ?)", rule_triggers)
    store_checks(db, learnings)


def _is_for_start(learning: Learning) -> bool:
    if learning.applies_to or learning.source not in (OWN_SOURCE, TEAM_SOURCE):
        return False
    is_rule = (learning.asset or learning.line_in or "").startswith(("rule/", "rules/"))
    return bool(learning.project_id) or is_rule or learning.destination == GLOBAL.name


def _reweigh(db: sqlite3.Connection, files: list[str] | None) -> None:
    """Take in votes and reinforcements, which change no note."""
    sql = "SELECT number, file, written, events_stamp FROM rules"
    if files is None:
        rows = db.execute(sql).fetchall()
    else:
        rows = []
        for stem in set(map(_stem, files)):
            rows += db.execute(f"{sql} WHERE stem = ?", (stem,))
    for number, file, written, known in rows:
        stamp = _events_stamp(os.fsdecode(file))
        if stamp != known:
            standing = _standing(os.fsdecode(file), written, now())
            db.execute("UPDATE rules SET standing = ?, events_stamp = ? WHERE number = ?", (standing, stamp, number))
            db.execute("UPDATE triggers SET standing = ? WHERE number = ?", (standing, number))


def _standing(note_file: str | None, written: float, at: float) -> float:
    """Combine votes, reinforcements and recency into one number, in which being written is worth half a vote.

    All three decay at one rate, so on a logarithmic scale that starts in 1970 the number never needs renewing.
    """
    worth = events.decayed(written, at) / 2
    if note_file:
        worth += events.weight(note_file, at)
    return round(math.log2(max(worth, 1e-300)) + at / DAY / events.HALF_LIFE_DAYS, 11)


def _events_stamp(note_file: str) -> str:
    folder, _, name = note_file.rpartition("/")
    try:
        status = os.stat(f"{folder}/votes.jsonl" if name == "learning.yaml" else events.events_file(note_file))
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


def _stem(file: str) -> str:
    return storable(file.rpartition("/")[2].partition(".")[0])
