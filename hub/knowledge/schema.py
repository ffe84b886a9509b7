"""The index's tables. A prompt hook loads this for the version, so it imports nothing."""

# Raise it whenever the tables, or the way in which notes are read into them, change. The index is then rebuilt.
VERSION = 9

SCHEMA = """
-- `epoch` tells one build from another; `changes` counts the writes to this one.
CREATE TABLE meta (epoch TEXT NOT NULL, changes INTEGER NOT NULL);
INSERT INTO meta VALUES (lower(hex(randomblob(8))), 0);

CREATE TABLE shelves (shelf INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, complete INTEGER NOT NULL);

CREATE TABLE files (
    shelf INTEGER, is_sidecar INTEGER, name BLOB, stamp INTEGER NOT NULL, PRIMARY KEY (shelf, is_sidecar, name)
) WITHOUT ROWID;

CREATE TABLE faults (shelf INTEGER, name BLOB, detail TEXT, broken INTEGER, PRIMARY KEY (shelf, name)) WITHOUT ROWID;

CREATE TABLE citations (shelf INTEGER, name BLOB, capture TEXT, PRIMARY KEY (shelf, name, capture)) WITHOUT ROWID;
CREATE INDEX citations_by_capture ON citations (capture);

-- One row for each combination of filter values, so that counting never has to visit the notes.
CREATE TABLE facets (
    facet INTEGER PRIMARY KEY, shelf INTEGER, status TEXT, scope TEXT, confidence TEXT, category TEXT, source TEXT,
    project TEXT, project_id TEXT, size INTEGER NOT NULL DEFAULT 0,
    UNIQUE (shelf, status, scope, confidence, category, source, project, project_id)
);

-- A note gets a new `number` whenever it or its sidecar changes, and numbers are never used twice in one epoch.
-- `is_replaced` marks one that is superseded only on another note's word.
CREATE TABLE notes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, shelf INTEGER NOT NULL, name BLOB NOT NULL, facet INTEGER NOT NULL,
    id TEXT NOT NULL COLLATE NOCASE, status TEXT NOT NULL, recency TEXT NOT NULL, lesson_key TEXT,
    supersedes TEXT COLLATE NOCASE, superseded_by TEXT COLLATE NOCASE, expires TEXT, is_replaced INTEGER NOT NULL,
    UNIQUE (shelf, name)
);
CREATE INDEX notes_by_id ON notes (id);
CREATE INDEX notes_by_facet ON notes (facet, recency DESC, id, name);
CREATE INDEX notes_by_recency ON notes (recency DESC, id, name, facet);
CREATE INDEX notes_by_key ON notes (lesson_key) WHERE lesson_key IS NOT NULL;
CREATE INDEX notes_by_predecessor ON notes (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX notes_by_successor ON notes (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX notes_replaced ON notes (shelf) WHERE is_replaced;
CREATE INDEX notes_by_expiry ON notes (expires) WHERE expires IS NOT NULL;

CREATE TABLE records (
    number INTEGER PRIMARY KEY, cues TEXT NOT NULL, cue_fields TEXT NOT NULL, provenance TEXT NOT NULL,
    learning TEXT NOT NULL
);

CREATE VIRTUAL TABLE words USING fts5 (
    title, summary, tags, cues, body, parts, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);  -- fewer, larger segments while building

-- With `notes.number`, all that a table derived from the index needs to follow it. Only the last 1,000 are kept.
CREATE TABLE removals (position INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER NOT NULL);

CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN
    UPDATE facets SET size = size - 1 WHERE facet = old.facet;
    DELETE FROM facets WHERE facet = old.facet AND size = 0;
    DELETE FROM records WHERE number = old.number;
    DELETE FROM words WHERE rowid = old.number;
    INSERT INTO removals (number) VALUES (old.number);
    DELETE FROM removals WHERE position <= last_insert_rowid() - 1000;
END
"""


def confidence_word(confidence: float | None) -> str | None:
    if confidence is None:
        return None
    if confidence >= 0.8:
        return "high"
    return "medium" if confidence >= 0.5 else "low"
