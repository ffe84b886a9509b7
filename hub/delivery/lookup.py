"""Reads the delivery table. This is all that a tool hook loads of the knowledge side, and it never writes."""

from __future__ import annotations

import _sqlite3 as sqlite3  # the package around it imports datetime, a twentieth of a tool hook's time
import json
import os
import re
import unicodedata

from hub.delivery import triggers
from hub.home.paths import Home, repo_notes
from hub.home.projects import Place, linked_checkout
from hub.matching.commands import pattern_words, words_match
from hub.matching.globs import clean_match, clean_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from sqlite3 import Connection
    from typing import Any

Match = tuple[str, str]  # a trigger's kind and pattern
TableError = sqlite3.Error

VERSION = 2  # of the table; raise it with any change to the schema or to how scopes are filed
_BUSY_SECONDS = 0.3
_MOST_PATHS = 200
_MOST_TEXT = 200_000
_COLUMNS = "number, key, id, ref, summary, file, audience, rules.priority, rules.standing, has_line"


class DeliveryRule:
    """A learning as delivery needs it. `key` names it in sessions and mutes, and `ref` to people."""

    def __init__(self, row: tuple[Any, ...]) -> None:
        self.number: int = row[0]  # in the index
        self.key, self.id, self.ref, self.summary, self.file, self.audience = map(os.fsdecode, row[1:7])
        self.priority: int = row[7]
        self.standing: float = row[8]
        self.has_line = bool(row[9])
        self.stale = False

    @property
    def order(self) -> tuple[int, float, str]:
        return -self.priority, -self.standing, self.id


class Table:
    """The learnings that may be pushed at one place."""

    def __init__(self, home: Home, place: Place, connection: Connection) -> None:
        self.home, self.place, self.connection = home, place, connection
        self.index: Connection | None = None  # set by a caller that has the index open already
        self.audiences = [""]
        self._stand_in = None
        if project := place.project:
            own = audience_of(project.id, place.checkout.root) if place.checkout else ""
            if not self.select("SELECT 1 FROM checkouts WHERE audience = ?", own):
                # A new worktree is not in the table yet. Its notes are those of the linked checkout that it has too.
                own = self._stand_in = audience_of(project.id, linked_checkout(home, project) or "?")
            self.audiences += [project.id, own]
        self.visible = f"audience IN ({', '.join('?' * len(self.audiences))})"

    def __enter__(self) -> Table:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def path_matches(self, paths: Iterable[str]) -> set[Match]:
        found = set()
        for path in [clean_path(path) for path in paths][:_MOST_PATHS]:
            for glob in self._patterns(triggers.PATH, triggers.path_keys(path), path):
                if (triggers.PATH, glob) not in found and clean_match(glob, path):
                    found.add((triggers.PATH, glob))
        return found

    def name_matches(self, paths: Iterable[str]) -> set[Match]:
        """People leave out folders: `models.py` may mean `shop/models.py`."""
        return {
            (triggers.PATH, glob)
            for path in [clean_path(path) for path in paths][:_MOST_PATHS]
            for glob in self._patterns(triggers.PATH, [triggers.glob_key(path)])
            if glob.endswith(f"/{path}")
        }

    def command_matches(self, commands: Iterable[list[str]]) -> set[Match]:
        by_key: dict[str, list[list[str]]] = {}
        for words in commands:
            for key in triggers.command_keys(words):
                by_key.setdefault(key, []).append(words)
        found = set()
        for pattern in self._patterns(triggers.COMMAND, by_key):
            wanted = pattern_words(pattern)
            if any(words_match(wanted, words) for words in by_key.get(triggers.pattern_key(wanted), ())):
                found.add((triggers.COMMAND, pattern))
        return found

    def symbol_matches(self, text: str) -> set[Match]:
        text = unicodedata.normalize("NFC", text[:_MOST_TEXT])
        symbols = self._patterns(triggers.SYMBOL, set(re.findall(r"\w+", text)))
        return {(triggers.SYMBOL, symbol) for symbol in symbols if symbol.isidentifier() or _names(text, symbol)}

    def exact_matches(self, kind: str, names: Iterable[str]) -> set[Match]:
        return {(kind, pattern) for pattern in self._patterns(kind, names)}

    def has(self, kind: str) -> bool:
        return bool(self.select(f"SELECT 1 FROM triggers WHERE {self.visible} AND kind = ? LIMIT 1", kind, seen=True))

    def triggered(self, match: Match, *, guards: bool = False) -> Iterator[Iterator[DeliveryRule]]:
        """For each audience, the rules with this trigger, best first. They are read only as far as they are used."""
        for audience in self.audiences:
            rows = self.connection.execute(
                f"SELECT {_COLUMNS} FROM triggers {'INDEXED BY guards' if guards else ''}"
                " CROSS JOIN rules USING (number, audience) WHERE audience = ? AND kind = ? AND pattern = ?"
                f" {'AND blocks' if guards else ''} ORDER BY triggers.priority DESC, triggers.standing DESC",
                (audience, *match),
            )
            yield map(DeliveryRule, rows)

    def triggers_of(self, rule: DeliveryRule) -> list[Match]:
        return self.select("SELECT kind, pattern FROM triggers WHERE number = ?", rule.number)

    def at_start(self, limit: int = -1) -> list[DeliveryRule]:
        """Best first. At equal priority, the project's own lessons come before the hub-wide ones."""
        order = "priority DESC, audience = '', standing DESC, id"
        sql = f"SELECT {_COLUMNS} FROM rules WHERE at_start AND {self.visible} ORDER BY {order} LIMIT ?"
        return [DeliveryRule(row) for row in self.select(sql, limit, seen=True)]

    def numbered(self, numbers: Iterable[int]) -> list[DeliveryRule]:
        sql = f"SELECT {_COLUMNS} FROM rules WHERE +{self.visible} AND number IN (SELECT value FROM json_each(?))"
        return [DeliveryRule(row) for row in self.select(sql, json.dumps(list(numbers)), seen=True)]

    def stands(self, rule: DeliveryRule) -> bool:
        """Whether its note is still there, which a branch switch may have changed, and no other replaces it."""
        file = rule.file
        if rule.audience == self._stand_in and self.place.checkout:
            file = os.path.join(repo_notes(self.place.checkout.root), os.path.basename(file))
        sql = f"SELECT 1 FROM rules WHERE +{self.visible} AND replaces = ? AND key != replaces"
        return os.path.exists(file) and not self.select(sql, rule.key, seen=True)

    def _patterns(self, kind: str, keys: Iterable[str], path: str = "") -> list[str]:
        rows = self.select(
            "SELECT pattern FROM patterns WHERE kind = ? AND key IN (SELECT value FROM json_each(?))"
            " AND (?3 = '' OR instr(?3, needle))",
            kind,
            json.dumps(list(keys)),
            path.encode(errors="replace").decode(),
        )
        return [pattern for (pattern,) in rows]

    def select(self, sql: str, *parameters: object, seen: bool = False) -> list[Any]:
        """With `seen`, the statement's first parameters are those of `visible`."""
        return self.connection.execute(sql, (*self.audiences, *parameters) if seen else parameters).fetchall()


def read_table(home: Home, place: Place, file: str | None = None) -> Table | None:
    """None while there is no table of this version, or its first filling has not ended."""
    connection = connect_to_read(file or table_file(home), VERSION)
    if connection and connection.execute("SELECT 1 FROM progress WHERE basis != ''").fetchone():
        return Table(home, place, connection)
    if connection:
        connection.close()
    return None


def connect_to_read(file: str, version: int) -> Connection | None:
    if not os.path.isfile(file):
        return None
    connection = sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.execute("BEGIN")  # one state of the table for the whole call
    if connection.execute("PRAGMA user_version").fetchone()[0] == version:
        return connection
    connection.close()
    return None


def table_file(home: Home) -> str:
    return os.path.join(home.cache, "delivery.db")


def spare_file(home: Home) -> str:
    """A table of the guards alone, outside the cache, so that they hold while that is being rebuilt."""
    return os.path.join(home.state, "guards.db")


def audience_of(project_id: str | None, checkout: str | None = None) -> str:
    """Who may be shown a learning: everyone, one project, or one checkout of it."""
    return f"{project_id} {checkout!a}" if checkout else project_id or ""


def _names(text: str, symbol: str) -> bool:
    """A qualified name, such as `Store.save`, counts only when it is written out."""
    return re.search(rf"(?<!\w){re.escape(symbol)}(?!\w)", text) is not None
