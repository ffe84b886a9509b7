"""Which check a learning has, at which level, and its rows in the delivery table."""

import json
import sqlite3
from collections.abc import Iterable

from hub.checks import levels
from hub.checks.check import Check
from hub.checks.guards import guard_clause
from hub.checks.keys import check_entries
from hub.delivery.check_marks import GUARD_MARK
from hub.delivery.sessions import short_hash
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import TEAM_SOURCE

CHECK_TABLES = """
-- `mark` changes with the clauses or the level, and begins with `guard` if a scope's commands make the check.
CREATE TABLE checks (number INTEGER PRIMARY KEY, level TEXT, clauses TEXT, advised TEXT, mark TEXT, problems TEXT);
CREATE TABLE check_keys (filed TEXT, needle TEXT, number INTEGER, PRIMARY KEY (filed, needle, number)) WITHOUT ROWID;
CREATE INDEX check_keys_by_rule ON check_keys (number)
"""


def check_of(learning: Learning) -> Check | None:
    """Return the learning's check, or the guard that its scope's commands make."""
    if is_guard(learning):
        return guard_check(learning.id, learning.summary, learning.applies_to.commands)
    if learning.check:
        return Check(learning.id, learning.check, _advised(learning.summary))
    return None


def guard_check(rule: str, summary: str, patterns: Iterable[str]) -> Check:
    return Check(rule, [guard_clause(patterns)], _advised(summary))


def level_of(learning: Learning) -> str:
    """Return the level at which the check holds. Another tool's unreviewed note refuses only as a guard."""
    return learning.enforce if _is_reviewed(learning) or is_guard(learning) else levels.REMIND.name


def mark_of(learning: Learning) -> str:
    if is_guard(learning):
        return GUARD_MARK + short_hash(json.dumps([learning.id, level_of(learning), learning.applies_to.commands]))
    if not learning.check:
        return ""
    return short_hash(json.dumps([learning.id, level_of(learning), learning.check]))


def store_checks(db: sqlite3.Connection, learnings: dict[int, Learning]) -> None:
    for number, learning in learnings.items():
        check = check_of(learning)
        if check or learning.check_problems:
            check = check or Check(learning.id, [])
            store_check(db, number, check, level_of(learning), mark_of(learning), learning.check_problems)


def store_check(
    db: sqlite3.Connection, number: int, check: Check, level: str, mark: str = "", problems: tuple[str, ...] = ()
) -> None:
    clauses = json.dumps([clause.data for clause in check.clauses])
    row = (number, level, clauses, json.dumps(check.advised), mark, json.dumps(problems))
    db.execute("INSERT INTO checks VALUES (?, ?, ?, ?, ?, ?)", row)
    entries = [(key, needle, number) for key, needle in check_entries(check)]
    db.executemany("INSERT INTO check_keys VALUES (?, ?, ?)", entries)


def _is_reviewed(learning: Learning) -> bool:
    return learning.source in (OWN_SOURCE, TEAM_SOURCE)


def is_guard(learning: Learning) -> bool:
    """Return whether the scope's commands are refused. Beside a check, they only say when to show the rule."""
    if not learning.applies_to.commands or not levels.stops(learning.enforce):
        return False
    if not _is_reviewed(learning):
        return levels.stops(learning.enforce, again=True)
    return not learning.check and not learning.check_problems


def _advised(summary: str) -> list[str]:
    from hub.language.suggested_scope import commands_by_stance  # slow to import, and most notes have no check

    return commands_by_stance(summary)[1]
