"""A note that still says `active` is superseded all the same, once another in its folder says that it supersedes it.

The index holds that status, so every list, page and delivery agrees on it. No file is written.
"""

import sqlite3

# Two notes that name each other both stand, and a retired note replaces nothing.
_REPLACED = """
SELECT old.number, max(new.id) FROM notes AS new INDEXED BY notes_by_predecessor
CROSS JOIN notes AS old INDEXED BY notes_by_id ON old.id = new.supersedes
WHERE new.supersedes IS NOT NULL AND new.shelf = ?1 AND old.shelf = ?1 AND new.status != 'retired'
AND new.id IS NOT old.supersedes AND (old.status = 'active' OR old.is_replaced) GROUP BY old.number
"""
_MARKED = "SELECT number, superseded_by FROM notes INDEXED BY notes_replaced WHERE shelf = ?1 AND is_replaced"


def changed_successors(connection: sqlite3.Connection, shelf: int) -> dict[int, str | None]:
    """Return the new successor's id, or None, for each note of a shelf that the index has with another."""
    now = dict(connection.execute(_REPLACED, [shelf]))
    held = dict(connection.execute(_MARKED, [shelf]))
    return {number: now.get(number) for number in sorted(now | held) if now.get(number) != held.get(number)}
