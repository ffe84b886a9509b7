"""Writes the delivery table: what may be pushed, to whom, and on which trigger. It follows the index."""

import json
import math
import os
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import lru_cache

from hub.delivery import triggers
from hub.delivery.lookup import VERSION, Table, audience_of, spare_file, table_file
from hub.home.clock import DAY, now
from hub.home.files import Lock, read_bytes, remove, replace_atomically
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import name_key, one_line, storable
from hub.knowledge import cache, events, following
from hub.knowledge.embedding import model_folder
from hub.knowledge.index import Index, mending, open_index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.shelves import Shelf
from hub.knowledge.sources import TEAM_SOURCE, list_sources
from hub.matching.commands import pattern_words
from hub.matching.globs import clean_glob

_LONGEST_PATTERN = 500
_NOTES_A_STEP = 2000
_tag_key = lru_cache(4096)(name_key)
_SCHEMA = """
-- How far the index has been followed. With another `basis`, everything is read again.
CREATE TABLE progress (basis TEXT, number INTEGER, removal INTEGER, model TEXT);
INSERT INTO progress VALUES ('', 0, 0, '');

CREATE TABLE checkouts (audience TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE rules (
    number INTEGER PRIMARY KEY, audience TEXT, key TEXT, id TEXT, ref TEXT, summary TEXT, file TEXT, stem TEXT,
    priority INTEGER, standing REAL, written REAL, events_stamp TEXT, has_line INTEGER, at_start INTEGER, replaces TEXT,
    words INTEGER
);
CREATE INDEX rules_by_audience ON rules (audience, words);
CREATE INDEX rules_by_stem ON rules (stem);
CREATE INDEX rules_at_start ON rules (audience) WHERE at_start;
CREATE INDEX rules_by_predecessor ON rules (replaces) WHERE replaces IS NOT NULL;

-- Each pattern once, however many rules share it. One that no rule has any more matches to no effect.
CREATE TABLE patterns (kind TEXT, key TEXT, pattern TEXT, needle TEXT, PRIMARY KEY (kind, key, pattern)) WITHOUT ROWID;

CREATE TABLE triggers (
    audience TEXT, kind TEXT, pattern TEXT, priority INTEGER, standing REAL, number INTEGER, blocks INTEGER,
    PRIMARY KEY (audience, kind, pattern, priority DESC, standing DESC, number)
) WITHOUT ROWID;
CREATE INDEX triggers_by_rule ON triggers (number);
CREATE INDEX guards ON triggers (audience, kind, pattern) WHERE blocks;

CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB)
"""


def publish(
    home: Home,
    files: Iterable[str | os.PathLike[str]] | None = None,
    *,
    place: Place | None = None,
    vectors: bool = False,
    progress: Progress = silently,
) -> None:
    """Bring the index and the table up to date: for these notes or events files, or for all.

    With `vectors`, new learnings are also embedded. Hooks see to that in the background otherwise.
    """
    named = None if files is None else [os.fspath(file) for file in files]
    with open_index(home, place=place, refresh=named is None, sidecars=False, progress=progress) as index:
        if named:
            index.update(named)
        _followed(index, named, vectors, progress).close()


@contextmanager
def current_table(
    home: Home, place: Place, *, vectors: bool = False, progress: Progress = silently
) -> Iterator[tuple[Index, Table]]:
    """The index and the table as the files are now. It also works where the cache cannot be written."""
    with (
        open_index(home, place=place, sidecars=False, progress=progress) as index,
        closing(_followed(index, None, vectors, progress)) as connection,
    ):
        table = Table(home, place, connection)
        table.index = index.connection
        yield index, table


def rule_key(learning: Learning) -> str:
    """A lesson that went to the team hub and came back is the same rule."""
    return _key(learning.source, learning.id)


def _key(source: str, learning_id: str) -> str:
    return learning_id if source in (OWN_SOURCE, TEAM_SOURCE) else f"{source}:{learning_id}"


@mending
def _followed(index: Index, files: list[str] | None, vectors: bool, progress: Progress) -> sqlite3.Connection:
    file = table_file(index.home)

    def brought_up_to_date(connection: sqlite3.Connection) -> sqlite3.Connection:
        try:
            _follow(connection, index, files)
            if vectors and model_folder(index.home):
                from hub.delivery.meaning import store_vectors

                store_vectors(connection, index, progress)
        except BaseException:
            connection.close()
            raise
        return connection

    try:
        if not index.in_memory:
            return brought_up_to_date(cache.connect(file, _SCHEMA, VERSION))
    except (sqlite3.Error, OSError) as error:
        if cache.is_damage(error):
            with Lock(file + ".create.lock"):
                cache.discard(file)
            return brought_up_to_date(cache.connect(file, _SCHEMA, VERSION))
        if not cache.is_unwritable(error):
            raise
    return brought_up_to_date(cache.connect_in_memory(None if index.in_memory else file, _SCHEMA, VERSION))


def _follow(db: sqlite3.Connection, index: Index, files: list[str] | None) -> None:
    sources = {source.name: source.push for source in list_sources(index.home)}
    pushed = {OWN_SOURCE, *(name for name, push in sources.items() if push)}
    # Both are read in one state: the table is locked first, so that a slower writer cannot put an older one back.
    with cache.transaction(db), _snapshot(index):
        basis = json.dumps([index.version.partition(":")[0], sources], sort_keys=True)
        known_basis, number, removal = known = db.execute("SELECT basis, number, removal FROM progress").fetchone()
        if known_basis != basis:
            for table in ("triggers", "vectors", "rules", "patterns"):
                db.execute(f"DELETE FROM {table}")
            number = removal = 0
        stored = following.stored_shelves(index.connection)
        shelves = {shelf: Shelf(*json.loads(key)) for key, (shelf, _) in stored.items()}
        _list_checkouts(db, [shelves[shelf] for shelf, complete in stored.values() if complete])
        removal = _drop_removed(db, index, removal)
        _reweigh(db, files)
        new = index.query("SELECT number, shelf, status FROM notes WHERE number > ? ORDER BY number", [number])
        wanted = [(n, shelves[shelf]) for n, shelf, status in new if status == "active"]
        wanted = [(n, shelf) for n, shelf in wanted if shelf.source in pushed]
        for start in range(0, len(wanted), _NOTES_A_STEP):
            _insert(db, index, dict(wanted[start : start + _NOTES_A_STEP]))
        reached = (basis, new[-1][0] if new else number, removal)
        if reached != known:
            db.execute("UPDATE progress SET basis = ?, number = ?, removal = ?", reached)
        if reached != known or files is None:
            with suppress(OSError):  # a sandbox that cannot write to the home
                _keep_spare(db, spare_file(index.home))


def _drop_removed(db: sqlite3.Connection, index: Index, position: int) -> int:
    """Follows the index's log of removals from `position`, and returns its end."""
    log = index.query("SELECT position, number FROM removals WHERE position > ? ORDER BY position", [position])
    gone = {(number,) for _, number in log}
    if log and log[0][0] > position + 1:  # the log keeps only its tail
        gone = set(db.execute("SELECT number FROM rules")) - set(index.query("SELECT number FROM notes"))
    for table in ("triggers", "vectors", "rules"):  # foreign keys would make a rebuild delete row by row
        db.executemany(f"DELETE FROM {table} WHERE number = ?", sorted(gone))
    return log[-1][0] if log else position


def _keep_spare(db: sqlite3.Connection, file: str) -> None:
    guards = db.execute("SELECT * FROM triggers INDEXED BY guards WHERE blocks").fetchall()
    if not guards:
        remove(file)
        return
    guarding = "FROM rules WHERE number IN (SELECT number FROM triggers INDEXED BY guards WHERE blocks)"
    patterns = sorted({pattern for _, _, pattern, *_ in guards})
    tables = {
        "progress": [("guards", 0, 0, "")],
        "checkouts": db.execute("SELECT * FROM checkouts"),
        "rules": db.execute(f"SELECT * {guarding} UNION SELECT * FROM rules WHERE replaces IN (SELECT key {guarding})"),
        "patterns": [(triggers.COMMAND, triggers.pattern_key(pattern_words(each)), each, "") for each in patterns],
        "triggers": guards,
    }
    with closing(cache.connect_in_memory(None, _SCHEMA, VERSION)) as spare:
        for name, rows in tables.items():
            for row in rows:
                spare.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)
        content = spare.serialize()
    if content != read_bytes(file):
        replace_atomically(file, content)


@contextmanager
def _snapshot(index: Index) -> Iterator[None]:
    index.connection.execute("BEGIN")
    with index.connection:
        yield


def _list_checkouts(db: sqlite3.Connection, shelves: list[Shelf]) -> None:
    audiences = {(audience_of(shelf.project_id, shelf.checkout),) for shelf in shelves if shelf.checkout}
    if audiences != set(db.execute("SELECT audience FROM checkouts")):
        db.execute("DELETE FROM checkouts")
        db.executemany("INSERT INTO checkouts VALUES (?)", audiences)


def _insert(db: sqlite3.Connection, index: Index, shelves: dict[int, Shelf]) -> None:
    """The notes with these numbers, table by table."""
    learnings = index.numbered(list(shelves))
    rules, patterns, rule_triggers = [], set(), []
    at = now()
    for (number, learning), ref in zip(learnings.items(), index.refs(list(learnings.values())), strict=True):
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
        flags = (int(bool(learning.line_in)), int(_is_for_start(learning)))
        rules.append((number, audience, *names, *rank, *flags, replaces, words))
        for row in _patterns(learning):
            kind, _, pattern, _ = row
            if 0 < len(pattern) <= _LONGEST_PATTERN:
                patterns.add(row)
                blocks = int(kind == triggers.COMMAND and learning.enforce == "block")
                rule_triggers.append((audience, kind, pattern, learning.priority, standing, number, blocks))
    db.executemany("INSERT INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rules)
    db.executemany("INSERT OR IGNORE INTO patterns VALUES (?, ?, ?, ?)", patterns)
    db.executemany("INSERT OR IGNORE INTO triggers VALUES (?, ?, ?, ?, ?, ?, ?)", rule_triggers)


def _patterns(learning: Learning) -> Iterator[tuple[str, str, str, str]]:
    for glob in map(clean_glob, learning.applies_to.paths):
        yield triggers.PATH, triggers.glob_key(glob), glob, triggers.glob_needle(glob)
    for pattern in learning.applies_to.commands:
        if words := pattern_words(pattern):
            yield triggers.COMMAND, triggers.pattern_key(words), pattern, ""
    for symbol in learning.applies_to.symbols:
        symbol = unicodedata.normalize("NFC", symbol).strip().removesuffix("()")
        if words := re.findall(r"\w+", symbol):
            yield triggers.SYMBOL, words[-1], symbol, ""
    for tag in map(_tag_key, learning.tags):
        yield triggers.TAG, tag, tag, ""
    # An overlay is no part of its skill's file, so its lessons come along when the skill is loaded.
    if (learning.line_in or "").endswith("/OVERLAY.md") and learning.asset:
        slug = learning.asset.partition("/")[2]
        yield triggers.SKILL, slug, slug, ""


def _is_for_start(learning: Learning) -> bool:
    if learning.applies_to or learning.source not in (OWN_SOURCE, TEAM_SOURCE):
        return False
    is_rule = (learning.asset or learning.line_in or "").startswith(("rule/", "rules/"))
    return bool(learning.project_id) or is_rule or learning.destination == "global"


def _reweigh(db: sqlite3.Connection, files: list[str] | None) -> None:
    """Take in votes and reinforcements, which change no note."""
    sql = "SELECT number, file, written, events_stamp FROM rules"
    if files is None:
        rows = db.execute(sql).fetchall()
    else:
        rows = [row for stem in set(map(_stem, files)) for row in db.execute(f"{sql} WHERE stem = ?", (stem,))]
    for number, file, written, known in rows:
        if (stamp := _events_stamp(os.fsdecode(file))) != known:
            standing = _standing(os.fsdecode(file), written, now())
            db.execute("UPDATE rules SET standing = ?, events_stamp = ? WHERE number = ?", (standing, stamp, number))
            db.execute("UPDATE triggers SET standing = ? WHERE number = ?", (standing, number))


def _standing(note_file: str | None, written: float, at: float) -> float:
    """Votes, reinforcements and recency as one number, in which being written is worth half a vote.

    All three decay at one rate, so on a logarithmic scale that starts in 1970 the number never needs renewing.
    """
    worth = events.decayed(written, at) / 2 + (events.weight(note_file, at) if note_file else 0)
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
