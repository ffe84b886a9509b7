"""Reads the delivery table. This is all that a tool hook loads of the knowledge side, and it never writes."""

from __future__ import annotations

import os

from hub.home import layout
from hub.home.files import read_disposable
from hub.home.light import json
from hub.home.paths import Home, repo_notes
from hub.home.projects import Place, Project, linked_checkout, ruling_place

try:
    import _sqlite3 as sqlite3  # the package around it imports datetime, a twentieth of a tool hook's time
except ImportError:
    import sqlite3  # type: ignore[no-redef]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from sqlite3 import Connection
    from typing import Any

    from hub.knowledge.index import Index

Match = tuple[str, str]  # a trigger's kind and pattern
TableError = sqlite3.Error

VERSION = 4  # of the table; raise it with any change to the schema or to how scopes or checks are filed
_BUSY_SECONDS = 0.3
COLUMNS = "number, key, id, ref, summary, file, audience, rules.priority, rules.standing, has_line"


class DeliveryRule:
    """A learning as delivery needs it. `key` names it in sessions and mutes, and `ref` to people."""

    def __init__(self, row: tuple[Any, ...]) -> None:
        self.number: int = row[0]  # in the index
        self.key: str = row[1]
        self.id: str = row[2]
        self.ref: str = row[3]
        self.summary: str = row[4]
        self.file = os.fsdecode(row[5])
        self.audience: str = row[6]
        self.priority: int = row[7]
        self.standing: float = row[8]
        self.has_line = bool(row[9])  # in an instruction file: Chain's, or the one that it was adopted from
        self.stale = False

    @property
    def order(self) -> tuple[int, float, str]:
        return -self.priority, -self.standing, self.id


class Table:
    """The learnings that may be pushed at one place."""

    def __init__(self, home: Home, place: Place, connection: Connection) -> None:
        place = ruling_place(home, place)
        self.home = home
        self.place = place
        self.connection = connection
        self.index: Index | None = None  # set by a caller that has the index open already
        self.audiences = [""]
        self._stand_in = None
        self._stale_ids: dict[str, object] | None = None
        if project := place.project:
            own = audience_of(project.id, place.checkout.root) if place.checkout else ""
            if not self.select("SELECT 1 FROM checkouts WHERE audience = ?", own):
                # A new worktree is not in the table yet. Its notes are those of the linked checkout that it has too.
                own = self._other_checkout(project)
                self._stand_in = own
            self.audiences += [*project.ids, own]
        self.visible = f"audience IN ({', '.join('?' * len(self.audiences))})"

    def _other_checkout(self, project: Project) -> str:
        """Return the audience of the linked checkout or, as after a move, of any other that the table has."""
        linked = audience_of(project.id, linked_checkout(self.home, project) or "?")
        sql = "SELECT audience FROM checkouts WHERE instr(audience, ?) = 1 ORDER BY audience != ?, audience LIMIT 1"
        rows = self.select(sql, f"{project.id} ", linked)
        return str(rows[0][0]) if rows else linked

    def __enter__(self) -> Table:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @property
    def root(self) -> str:
        """The folder from which globs start."""
        return self.place.checkout.root if self.place.checkout else os.sep

    @property
    def project_id(self) -> str | None:
        return self.place.project.id if self.place.project else None

    def has(self, kind: str) -> bool:
        return bool(self.select(f"SELECT 1 FROM triggers WHERE {self.visible} AND kind = ? LIMIT 1", kind, seen=True))

    def triggered(self, match: Match) -> Iterator[Iterator[DeliveryRule]]:
        """Yield each audience's rules with this trigger, best first. They are read only as far as they are used."""
        sql = (
            f"SELECT {COLUMNS} FROM triggers CROSS JOIN rules USING (number, audience)"
            " WHERE audience = ? AND kind = ? AND pattern = ?"
            " ORDER BY triggers.priority DESC, triggers.standing DESC"
        )
        for audience in self.audiences:
            yield map(DeliveryRule, self.connection.execute(sql, (audience, *match)))

    def triggers_of(self, rule: DeliveryRule) -> list[Match]:
        return self.select("SELECT kind, pattern FROM triggers WHERE number = ?", rule.number)

    def at_start(self, limit: int = -1) -> list[DeliveryRule]:
        """Return the rules that open a session, best first. At equal priority, the project's own lead."""
        order = "priority DESC, audience = '', standing DESC, id"
        sql = f"SELECT {COLUMNS} FROM rules WHERE at_start AND {self.visible} ORDER BY {order} LIMIT ?"
        return [DeliveryRule(row) for row in self.select(sql, limit, seen=True)]

    def numbered(self, numbers: Iterable[int]) -> list[DeliveryRule]:
        sql = f"SELECT {COLUMNS} FROM rules WHERE +{self.visible} AND number IN (SELECT value FROM json_each(?))"
        return [DeliveryRule(row) for row in self.select(sql, json.dumps(list(numbers)), seen=True)]

    def census(self) -> tuple[list[int], int]:
        """Return the rules' numbers, and how many words their notes have in all."""
        # One string of numbers is far quicker to fetch than a row for each.
        sql = f"SELECT group_concat(number), sum(words) FROM rules WHERE {self.visible}"
        numbers, words = self.select(sql, seen=True)[0]
        return json.loads(f"[{numbers or ''}]"), words or 0

    def lengths(self, numbers: Iterable[int]) -> dict[int, int]:
        """Return how many words the note of each of these rules has."""
        sql = "SELECT number, words FROM rules WHERE number IN (SELECT value FROM json_each(?))"
        return dict(self.select(sql, json.dumps(list(numbers))))

    def other_than(self, keys: Iterable[str]) -> Iterator[DeliveryRule]:
        """Yield the rules that have none of these keys. They are read only as far as they are used."""
        sql = f"SELECT {COLUMNS} FROM rules WHERE {self.visible} AND key NOT IN (SELECT value FROM json_each(?))"
        return map(DeliveryRule, self.connection.execute(sql, (*self.audiences, json.dumps(list(keys)))))

    def marked(self) -> list[tuple[DeliveryRule, str, str, list[str]]]:
        """Return each rule whose note has a `check`, with its level, its mark and the problems of its clauses."""
        sql = (
            f"SELECT {COLUMNS}, level, mark, problems FROM checks CROSS JOIN rules USING (number)"
            f" WHERE +{self.visible} AND (mark != '' OR problems != '[]')"
        )
        return [(DeliveryRule(row), row[-3], row[-2], json.loads(row[-1])) for row in self.select(sql, seen=True)]

    def counts(self) -> tuple[int, int]:
        """Count the rules of all audiences, and those of them that have a check or a guard."""
        count = "SELECT count(DISTINCT key) FROM rules"
        checked = f"{count} WHERE number IN (SELECT number FROM check_keys)"
        return self.select(count)[0][0], self.select(checked)[0][0]

    def scope_guards(self) -> list[tuple[str, list[str], list[str]]]:
        """Return the guards of all audiences that a scope makes: each one's ref, patterns and advised commands."""
        rows = self.select(
            "SELECT ref, clauses, advised FROM checks JOIN rules USING (number)"
            " WHERE (mark = '' OR mark LIKE 'guard%') AND clauses != '[]' GROUP BY key ORDER BY ref"
        )
        return [(ref, json.loads(clauses)[0]["commands"], json.loads(advised)) for ref, clauses, advised in rows]

    def stands(self, rule: DeliveryRule) -> bool:
        """Return whether no other rule replaces it and its note is still there, as after a branch switch."""
        file = rule.file
        if rule.audience == self._stand_in and self.place.checkout:
            file = os.path.join(repo_notes(self.place.checkout.root), os.path.basename(file))
        sql = f"SELECT 1 FROM rules WHERE +{self.visible} AND replaces = ? AND key != replaces"
        return os.path.exists(file) and not self.select(sql, rule.key, seen=True)

    def stale_ids(self) -> dict[str, object]:
        """Return the ids that the audit has marked as stale in this checkout. The marks are read once."""
        if self.place.checkout is None:
            return {}
        if self._stale_ids is None:
            ids = read_disposable(layout.STALE_MARKS.path(self.home)).get(self.place.checkout.root)
            self._stale_ids = ids if isinstance(ids, dict) else {}
        return self._stale_ids

    def patterns(self, kind: str, keys: Iterable[str], text: str = "") -> list[str]:
        """Return the patterns that are filed under these keys. With a `text`, only those whose needle it has."""
        rows = self.select(
            "SELECT DISTINCT pattern FROM json_each(?2) AS wanted CROSS JOIN patterns"
            " WHERE kind = ?1 AND patterns.key = wanted.value AND (?3 = '' OR instr(?3, needle))",
            kind,
            json.dumps(list(keys)),
            text.encode(errors="replace").decode(),
        )
        return [pattern for (pattern,) in rows]

    def select(self, sql: str, *parameters: object, seen: bool = False) -> list[Any]:
        """Run a query. With `seen`, its first parameters are those of `visible`."""
        if seen:
            parameters = (*self.audiences, *parameters)
        return self.connection.execute(sql, parameters).fetchall()


def read_table(home: Home, place: Place, file: str | None = None) -> Table | None:
    """Open the table. Return None while there is none of this version, or its first filling has not ended."""
    connection = connect_to_read(file or table_file(home), VERSION)
    return Table(home, place, connection) if connection else None


def connect_to_read(file: str, version: int) -> Connection | None:
    if not os.path.isfile(file):
        return None
    connection = sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.execute("BEGIN")  # one state of the table for the whole call
    has_version = connection.execute("PRAGMA user_version").fetchone()[0] == version
    if has_version and connection.execute("SELECT 1 FROM progress WHERE basis != ''").fetchone():
        return connection
    connection.close()
    return None


def table_file(home: Home) -> str:
    return layout.DELIVERY_TABLE.path(home)


def spare_file(home: Home) -> str:
    """Return the file with the checks alone. It is outside the cache, so they hold while that is rebuilt."""
    return layout.GUARDS.path(home)


def audience_of(project_id: str | None, checkout: str | None = None) -> str:
    """Name who may be shown a learning: everyone, one project, or one checkout of it."""
    if checkout:
        return f"{project_id} {checkout!a}"
    return project_id or ""
