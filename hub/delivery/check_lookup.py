"""Finds the few checks that a call could break, in each project that it acts on."""

from __future__ import annotations

import os

from hub.checks import levels
from hub.checks.check import Breach, Check
from hub.checks.files import DiskFiles
from hub.checks.inspection import Inspection, inspect_call
from hub.checks.keys import Probe
from hub.delivery.choice import Filter
from hub.delivery.lookup import COLUMNS, DeliveryRule, Table
from hub.delivery.sites import Sites
from hub.home.light import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hub.matching.effects import CallEffects

_LISTED = "IN (SELECT value FROM json_each(?))"


class CheckedRule(DeliveryRule):
    """A rule with its check."""

    def __init__(self, row: tuple[Any, ...]) -> None:
        super().__init__(row)
        level, clauses, advised = row[-3:]
        self.level: str = level
        self.check = Check(self.key, json.loads(clauses), json.loads(advised))


class Finding:
    """One rule's breaches in one checkout."""

    def __init__(self, table: Table, rule: CheckedRule, breaches: list[Breach]) -> None:
        self.table = table
        self.rule = rule
        self.breaches = breaches


def inspections(table: Table, call: CallEffects) -> list[tuple[Table, Inspection]]:
    """Inspect a call once for each checkout that it acts on, with the commands and files that are there."""
    sites = Sites(table)
    tables = [sites.at(run.folder) for run in call.runs]
    for change in call.changes:
        tables += [sites.of_file(path) for path in (change.path, change.source) if path]
    distinct = list(dict.fromkeys(tables))
    if len(distinct) == 1:
        return [(distinct[0], inspect_call(call, distinct[0].root, DiskFiles()))]
    return [(there, _inspect_part(sites, there, call)) for there in distinct]


def _inspect_part(sites: Sites, table: Table, call: CallEffects) -> Inspection:
    part = call.acting_in(lambda folder: sites.at(folder) is table)
    inspection = inspect_call(part, table.root, DiskFiles())
    touched = inspection.touched
    inspection.touched = [file for file in touched if sites.of_file(os.path.join(table.root, file.path)) is table]
    return inspection


def rules_for(table: Table, inspection: Inspection) -> list[CheckedRule]:
    """Return the rules whose checks the call may matter to, muted ones too."""
    probe = Probe(inspection)
    entries = table.select(
        f"SELECT number, filed, needle FROM check_keys WHERE filed {_LISTED}", json.dumps(probe.keys)
    )
    numbers = {number for number, key, needle in entries if probe.admits(key, needle)}
    return _rules(table, f"number {_LISTED}", sorted(numbers))


def rules_named(table: Table, keys: list[str]) -> list[CheckedRule]:
    return _rules(table, f"key {_LISTED}", keys)


def _rules(table: Table, condition: str, values: list[Any]) -> list[CheckedRule]:
    """Return rules best first. Of a note and its copy from a team hub, one is kept."""
    if not values:
        return []
    sql = (
        f"SELECT {COLUMNS}, level, clauses, advised FROM checks CROSS JOIN rules USING (number)"
        f" WHERE +{table.visible} AND {condition}"
    )
    rules = [CheckedRule(row) for row in table.select(sql, json.dumps(values), seen=True)]
    by_key: dict[str, CheckedRule] = {}
    for rule in sorted(rules, key=lambda rule: rule.order):
        if rule.key not in by_key and table.stands(rule):
            by_key[rule.key] = rule
    return list(by_key.values())


def in_force(table: Table, rules: list[CheckedRule]) -> list[CheckedRule]:
    """Leave out the muted rules."""
    if not rules:  # making a filter reads two files
        return []
    return list(filter(Filter(table).passes, rules))


def guards_of(table: Table, call: CallEffects) -> list[DeliveryRule]:
    """Return the rules that would refuse the call in a new session."""
    found: dict[str, DeliveryRule] = {}
    for there, inspection in inspections(table, call):
        for rule in in_force(there, rules_for(there, inspection)):
            if levels.stops(rule.level) and inspection.breaches(rule.check):
                found.setdefault(rule.key, rule)
    return sorted(found.values(), key=lambda rule: (rule.stale, rule.order))
