"""From what matches to what is pushed: rank, then leave out what is muted, was shown already, or does not fit."""

from __future__ import annotations

import os

from hub.delivery import block, triggers
from hub.delivery.log import record
from hub.delivery.lookup import DeliveryRule, Table
from hub.delivery.mutes import muted
from hub.delivery.sessions import SessionMemory
from hub.errors import HubError
from hub.home.files import read_json
from hub.home.projects import locate
from hub.home.settings import settings_or_defaults
from hub.matching.effects import CallEffects, project_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hub.delivery.lookup import Match

    Scores = dict[Match, float]
    Scored = list[tuple[float, DeliveryRule]]

_MOST_PATHS = 200
_MOST_FILES_READ = 3
_BYTES_READ = 32 * 1024
_SEEN_IN_PASSING = 0.5  # a symbol somewhere in a file that is read counts for less than one in an edit


class Filter:
    """What the user and the audit have said about rules since the table was written."""

    def __init__(self, table: Table) -> None:
        self._table, self._muted, self._stale = table, muted(table.home), _stale_ids(table)

    def passes(self, rule: DeliveryRule) -> bool:
        """Also marks the rule if it is stale in this checkout."""
        rule.stale = rule.id in self._stale
        return rule.key not in self._muted and self._table.stands(rule)


def call_matches(table: Table, call: CallEffects) -> Scores:
    """The triggers that a tool call sets off, and how specific each is."""
    paths = call.paths[:_MOST_PATHS]
    found = table.command_matches(call.commands)
    if paths and table.place.checkout:
        found |= table.path_matches(project_paths(paths, table.place.checkout.root))
    skills = [os.path.basename(os.path.dirname(path)) for path in call.viewed if path.endswith("/SKILL.md")]
    if skills := skills + ([call.skill] if call.skill else []):
        found |= table.exact_matches(triggers.SKILL, skills)
    scores: Scores = {}
    if table.has(triggers.SYMBOL):
        found |= table.symbol_matches(call.text)
        seen = table.symbol_matches("\n".join(map(_opening, call.viewed[:_MOST_FILES_READ])))
        scores = {match: triggers.specificity(*match) * _SEEN_IN_PASSING for match in seen}
    return scores | scored(found)


def scored(matches: Iterable[Match]) -> Scores:
    return {match: triggers.specificity(*match) for match in matches}


def guards_of(table: Table, call: CallEffects) -> list[DeliveryRule]:
    """The learnings that forbid one of the call's commands. No cap or session has a say in this."""
    if not table.command_matches(call.commands):
        return []
    by_folder: dict[str, list[list[str]]] = {}
    for folder, words in zip(call.folders, call.commands, strict=True):
        by_folder.setdefault(folder, []).append(words)
    rules: list[DeliveryRule] = []
    for folder, commands in by_folder.items():
        if matches := table.command_matches(commands):
            there = table if folder == call.folders[0] else _table_at(table, folder)
            found = [rule for match in matches for group in there.triggered(match, guards=True) for rule in group]
            rules += filter(Filter(there).passes, found) if found else ()
    return fitting(sorted(rules, key=lambda rule: (rule.stale, rule.order)), block.MOST_BYTES)


def _table_at(table: Table, folder: str) -> Table:
    """A `cd` into another linked project brings that project's guards. Anywhere else, the session's go along."""
    place = locate(table.home, folder) if os.path.isdir(folder) else table.place
    return Table(table.home, place, table.connection) if place.project else table


def choose(
    table: Table,
    session: SessionMemory,
    matches: Scores,
    related: Scored | None = None,
    *,
    room: int = block.MOST_BYTES,
) -> list[DeliveryRule]:
    """The best few that the session has not had, which it then has. `related` are rules with a score of their own.

    The order: stale ones last, then score, priority, and votes with recency. Call it with the session entered.
    """
    settings = settings_or_defaults(table.home)
    most = settings["delivery.maxPerCall"]
    if session.id:
        most = min(most, settings["delivery.maxPerSession"] - session.used)
    if most <= 0:
        return []
    check = Filter(table)

    def is_due(rule: DeliveryRule) -> bool:
        return rule.key not in session.shown and check.passes(rule)

    ranked = [(score, rule) for score, rule in related or () if is_due(rule)]
    for match, score in matches.items():
        for group in table.triggered(match):
            ranked += [(score, rule) for rule in _leading(filter(is_due, group), most)]
    ranked.sort(key=lambda pair: (pair[1].stale, -pair[0], pair[1].order))
    chosen = fitting([rule for _, rule in ranked], room - block.size(block.HEADING))[:most]
    session.add([rule.key for rule in chosen], capped=True)
    return chosen


def fitting(rules: Iterable[DeliveryRule], room: int) -> list[DeliveryRule]:
    """Whole rules, each once and in order, as far as they fit in so many bytes."""
    kept: dict[str, DeliveryRule] = {}
    for rule in rules:
        if rule.key not in kept and (needed := block.size(block.rule_line(rule))) <= room:
            kept[rule.key] = rule
            room -= needed
    return list(kept.values())


def log_rules(table: Table, session: SessionMemory, kind: str, rules: list[DeliveryRule], text: str = "") -> None:
    project = table.place.project
    where = {"session": session.id, "client": session.client, "project_id": project.id if project else None}
    record(table.home, kind, [rule.id for rule in rules], **where, bytes=len(text.encode()))


def _leading(rules: Iterable[DeliveryRule], count: int) -> Iterator[DeliveryRule]:
    """The first rules, as far as the `count`th that is not stale."""
    for rule in rules:
        yield rule
        if not (count := count - (not rule.stale)):
            return


def _stale_ids(table: Table) -> dict[str, object]:
    checkout = table.place.checkout
    try:
        ids = read_json(os.path.join(table.home.state, "stale.json"), {}).get(checkout.root if checkout else "")
    except (HubError, OSError):
        return {}
    return ids if isinstance(ids, dict) else {}


def _opening(path: str) -> str:
    try:
        if not os.path.isfile(path):  # a pipe or a device would keep the agent waiting
            return ""
        with open(path, "rb") as file:
            return file.read(_BYTES_READ).decode(errors="replace")
    except (OSError, ValueError):
        return ""
