"""The graph's tables. `mentions` and `claims` hold what each file says; the rest is merged from them.

The merged tables are kept in order, so that a map reads its fifteen neighbours and no more, however many there are.
"""

import os
import sqlite3
from dataclasses import dataclass

from hub.knowledge.graph.entities import LEARNING, Entity, Fragment, Relationship, entity_key, note_entity

VERSION = 4  # raise it whenever the tables, or the way in which files are read into them, change

SCHEMA = """
CREATE TABLE memo (name TEXT PRIMARY KEY, value);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL, source TEXT NOT NULL, cached INTEGER NOT NULL, is_twin INTEGER NOT NULL
);
CREATE TABLE mentions (
    key, rank, file, name, label, type, description, PRIMARY KEY (key, rank, file)
) WITHOUT ROWID;
CREATE INDEX mentions_by_file ON mentions (file);
CREATE TABLE claims (
    low, high, source, type, file, cached, strength, description, PRIMARY KEY (low, high, source, type, file)
) WITHOUT ROWID;
CREATE INDEX claims_by_file ON claims (file);

CREATE TABLE nodes (key PRIMARY KEY, name, label, words, type, description, degree, notes) WITHOUT ROWID;
CREATE INDEX nodes_by_degree ON nodes (type = 'learning', degree DESC, key);
CREATE TABLE edges (
    low, high, source, target, type, strength, description, PRIMARY KEY (low, high, source, type)
) WITHOUT ROWID;
CREATE TABLE links (key, other, strength, PRIMARY KEY (key, other)) WITHOUT ROWID;
CREATE INDEX links_by_strength ON links (key, strength DESC, other);

-- What is still to be merged.
CREATE TABLE changed_keys (key PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE changed_pairs (low, high, PRIMARY KEY (low, high)) WITHOUT ROWID
"""

# Which file's word on an entity counts. The lowest rank gives it its spelling, type and description.
_ITSELF, _ACTIVE_NOTE, _OLD_NOTE, _INFERRED, _ONLY_IN_AN_EDGE, _GRAPH_CACHE = range(6)

_MERGE = f"""
DELETE FROM edges WHERE (low, high) IN (SELECT * FROM changed_pairs);
DELETE FROM links WHERE (key, other) IN (SELECT * FROM changed_pairs);
DELETE FROM links WHERE (key, other) IN (SELECT high, low FROM changed_pairs);
-- A graph cache repeats the sidecars without their directions, so it counts only where they are silent.
INSERT INTO edges
    SELECT low, high, source, iif(source = low, high, low), type, max(strength), description
    FROM changed_pairs CROSS JOIN claims AS claim USING (low, high)
    WHERE NOT cached OR NOT EXISTS (SELECT 1 FROM claims WHERE low = claim.low AND high = claim.high AND NOT cached)
    GROUP BY low, high, source, type;
INSERT INTO links SELECT low, high, max(strength) FROM changed_pairs CROSS JOIN edges USING (low, high) GROUP BY 1, 2;
INSERT INTO links SELECT high, low, max(strength) FROM changed_pairs CROSS JOIN edges USING (low, high) GROUP BY 1, 2;
DELETE FROM nodes WHERE key IN changed_keys;
INSERT INTO nodes
    SELECT best.key, name, label, best.key || ' ' || entity_key(label), type, description,
        (SELECT count(*) FROM links WHERE key = best.key),
        (SELECT count(*) FROM mentions WHERE key = best.key AND rank < {_GRAPH_CACHE})
    FROM changed_keys AS changed CROSS JOIN mentions AS best
    WHERE best.key = changed.key AND (best.rank, best.file) = (
        SELECT rank, file FROM mentions JOIN files ON id = file WHERE key = changed.key ORDER BY rank, path LIMIT 1
    );
DELETE FROM changed_keys;
DELETE FROM changed_pairs;
DELETE FROM memo WHERE name = 'communities'
"""


@dataclass(frozen=True)
class Origin:
    """A file that the graph is read from: a note, with its sidecar, or a source's graph cache."""

    id: int  # a note's number in the index; below zero for a graph cache
    path: str
    source: str
    note_id: str = ""
    title: str = ""
    active: bool = True
    twin_ref: str = ""  # its ref, if another note of its source has the same id

    @property
    def entity(self) -> str:
        return note_entity(self.source, self.note_id, self.twin_ref)

    @property
    def cached(self) -> bool:
        return self.id < 0


def put_file(graph: sqlite3.Connection, origin: Origin, fragment: Fragment) -> None:
    row = (origin.id, os.fsencode(origin.path), origin.source, origin.cached, bool(origin.twin_ref))
    graph.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)
    if not (fragment.entities or fragment.relationships):
        return
    rank = _rank(origin, fragment)
    entities = {entity_key(entity.name): (entity, rank) for entity in reversed(fragment.entities)}
    claims = []
    for edge in sorted(fragment.relationships, key=lambda edge: -edge.strength):
        source = entity_key(edge.source)
        target = entity_key(edge.target)
        for key, name in ((source, edge.source), (target, edge.target)):
            if key not in entities:
                entities[key] = (Entity(name), max(rank, _ONLY_IN_AN_EDGE))
        if source != target and _still_holds(origin, edge):
            low, high = sorted((source, target))
            claims.append((low, high, source, edge.type, origin.id, origin.cached, edge.strength, edge.description))
    graph.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?)", _mention_rows(origin, entities))
    graph.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?)", claims)
    _mark_changed(graph, origin.id)


def drop_file(graph: sqlite3.Connection, file: int) -> None:
    _mark_changed(graph, file)
    graph.execute("DELETE FROM mentions WHERE file = ?", (file,))
    graph.execute("DELETE FROM claims WHERE file = ?", (file,))
    graph.execute("DELETE FROM files WHERE id = ?", (file,))


def merge_changes(graph: sqlite3.Connection) -> None:
    """Bring the merged tables up to date with the files put and dropped since the last call."""
    graph.create_function("entity_key", 1, entity_key, deterministic=True)
    for statement in _MERGE.split(";"):  # executescript() would commit first
        graph.execute(statement)


def _rank(origin: Origin, fragment: Fragment) -> int:
    """Return the rank of the entities that a file declares."""
    if fragment.inferred:
        return _INFERRED if origin.active else _ONLY_IN_AN_EDGE
    if origin.cached:
        return _GRAPH_CACHE
    return _ACTIVE_NOTE if origin.active else _OLD_NOTE


def _still_holds(origin: Origin, edge: Relationship) -> bool:
    """Return whether an edge counts. A superseded or retired note keeps only its history: what replaced what."""
    if origin.active:
        return True
    own_keys = {entity_key(origin.note_id), entity_key(origin.entity)}
    return edge.type == "supersedes" and bool(own_keys & {entity_key(edge.source), entity_key(edge.target)})


def _mention_rows(origin: Origin, entities: dict[str, tuple[Entity, int]]) -> list[tuple[object, ...]]:
    itself = origin.entity
    rows: list[tuple[object, ...]] = []
    for key, (entity, rank) in entities.items():
        if entity.name == itself:
            rows.append((key, _ITSELF, origin.id, entity.name, origin.title, LEARNING, entity.description))
        else:
            rows.append((key, rank, origin.id, entity.name, entity.name, entity.type, entity.description))
    return rows


def _mark_changed(graph: sqlite3.Connection, file: int) -> None:
    graph.execute("INSERT OR IGNORE INTO changed_keys SELECT key FROM mentions WHERE file = ?", (file,))
    graph.execute("INSERT OR IGNORE INTO changed_pairs SELECT low, high FROM claims WHERE file = ?", (file,))
