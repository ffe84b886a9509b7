"""Tells whether a check would stop the very thing that its rule asks for."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice, product
from typing import Any

from hub.checks.check import COMMAND, CONTENT, FILE, STEP, Clause
from hub.checks.guards import forbidden_runs
from hub.checks.searching import OutOfTime, search_lines
from hub.language.mentions import named_paths
from hub.language.orders import asks_for, places_of, refuses
from hub.language.suggested_scope import commands_by_stance
from hub.matching.runs import read_runs

_MOST_SPELLINGS = 50
_SECONDS_FOR_A_SEARCH = 0.2


def contradicts_rule(clauses: Iterable[Mapping[str, Any]], rule: str) -> bool:
    """Return whether canonical clauses stop what the rule asks for, or ask for what it forbids."""
    tests = {COMMAND: _stops_a_command, FILE: _stops_a_file, CONTENT: _stops_some_code, STEP: _asks_for_the_forbidden}
    return any(tests[clause.kind](clause, rule) for clause in map(Clause, clauses))


def _stops_a_command(clause: Clause, rule: str) -> bool:
    if any(_has_words_of(rule, command) for command in _spellings(clause.unless)):
        return False  # "Always run go test with -race" asks for the excepted form
    advised = commands_by_stance(rule)[1]
    # The clause's own commands may be of a program that Chain does not recognise in prose.
    others = [command for command in _spellings(clause.commands) if not _is_part_of(command, advised)]
    wanted = [command for command in advised + others if asks_for(rule, command)]
    return any(forbidden_runs(clause, read_runs(command), advised) for command in wanted)


def _stops_a_file(clause: Clause, rule: str) -> bool:
    if clause.only:
        return False  # "Add a new file in migrations/" fits with guarding the old ones
    wanted = [path for path in named_paths(rule) if asks_for(rule, path)]
    return any(clause.covers(path) for path in wanted)


def _stops_some_code(clause: Clause, rule: str) -> bool:
    wanted = [code for code in re.findall(r"`([^`\n]+)`", rule) if asks_for(rule, code)]
    try:
        return any(search_lines(expression, wanted, _SECONDS_FOR_A_SEARCH) for expression in clause.text)
    except OutOfTime:
        return False


def _asks_for_the_forbidden(clause: Clause, rule: str) -> bool:
    return all(refuses(rule, command) for command in _spellings(clause.commands))


def _spellings(patterns: list[str]) -> list[str]:
    """Return the commands that patterns with alternatives stand for."""
    commands = []
    for pattern in patterns:
        choices = [word.split("|") for word in pattern.split()]
        commands += [" ".join(words) for words in islice(product(*choices), _MOST_SPELLINGS)]
    return commands


def _has_words_of(rule: str, command: str) -> bool:
    return all(places_of(rule, word) for word in command.split())


def _is_part_of(command: str, others: list[str]) -> bool:
    return any(places_of(other, command) for other in others)
