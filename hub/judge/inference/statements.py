"""Clauses for a rule whose words leave no doubt, with no mistake to go by."""

import re

from hub.checks.check import CONTENT, STEP
from hub.judge.inference.content import code_expression
from hub.judge.inference.episode import ClauseData
from hub.judge.inference.files import EDITING, protecting
from hub.judge.inference.patterns import against_command
from hub.judge.inference.steps import gates
from hub.language.mentions import named_paths
from hub.language.orders import asks_for, clause_around, places_of, what_follows
from hub.language.stance import NEGATION, Span, speaks_against
from hub.language.suggested_scope import commands_by_stance, suggest_scope

_RESERVATION = re.compile(r"(?i)\b(?:if|when\w*|while|unless|except|outside|only|usually|try|fine|ok|okay)\b")
_NO_EDITS = re.compile(rf"{NEGATION} (?:ever |hand.)?{EDITING} (?:(?:any\w*|the|files?|in|under|inside|to) )*`?$")
_AFTER_A_CHANGE = re.compile(rf"(?i)\b(?:after|when|whenever) (?:you )?{EDITING}")
_BEFORE_ANY = re.compile(r"(?i)\bbefore (?:you |every |each |any |a )?`?(?:git )?(?:commit|push)\w*`?\W*$")
_CALLED = re.compile(r"`?(?<![\w.])([A-Za-z_][\w.]*(?=\(\))|console\.[a-z]+\b)(?:\(\))?`?")
_ITS_KIND = re.compile(r"`? (?:file|folder|directory)\b")  # in "the .env file", which narrows nothing


def stated_clauses(rule: str) -> list[ClauseData]:
    if steps := _stated_steps(rule):
        return steps
    if has_reservation(rule):
        return []
    unwanted, _ = commands_by_stance(rule)
    clauses = [protecting(glob) for glob in _untouchable(rule)]
    clauses += [against_command(command) for command in unwanted if _is_banned_outright(rule, command)]
    for call in _CALLED.finditer(rule):
        if speaks_against(rule, *call.span()) and _is_outright(rule, call.span()):
            expression = code_expression(call[1], after="(" if "()" in call[0] else "")
            clauses.append({"kind": CONTENT, "text": [expression], "except": ["**/*.md"]})
    return clauses


def has_reservation(rule: str) -> bool:
    return _RESERVATION.search(rule) is not None


def _is_banned_outright(rule: str, command: str) -> bool:
    if " " not in command and re.search(r"(?i)\b(?:with|for) (?!this\b)", rule):
        return False  # "edit YAML with yq, never sed" leaves sed its other uses
    return all(_is_outright(rule, place) for place in places_of(rule, command))


def _is_outright(rule: str, place: Span) -> bool:
    """Return whether nothing narrows a ban, as "in CI" would, on either side of it."""
    opening = re.split(r"[.;!?] ", rule[: place[0]])[-1].lower()
    has_setting = re.match(r"\W*(?:in|on|for|inside|under|during|after|before) (?!this\b)", opening)
    return not has_setting and not what_follows(rule, place)


def _untouchable(rule: str) -> list[str]:
    globs: list[str] = []
    for path in named_paths(rule):
        for start, end in places_of(rule, path.rstrip("/")):
            kind = _ITS_KIND.match(rule, end + rule.startswith("/", end))
            place = (start, kind.end() if kind else end)
            if _NO_EDITS.search(clause_around(rule, place)[0]) and _is_outright(rule, place):
                globs += suggest_scope(f"`{path}`").paths
    return globs


def _stated_steps(rule: str) -> list[ClauseData]:
    """Read "run `make gen` after changing api/*.proto" and "run `npm test` before committing"."""
    paths: tuple[str, ...] = ()
    if change := _AFTER_A_CHANGE.search(rule):
        paths = suggest_scope(clause_around(rule, change.span())[1]).paths
    if not paths and (change or has_reservation(rule) or not _BEFORE_ANY.search(rule)):
        return []
    _, advised = commands_by_stance(rule)
    quoted = [command for command in advised if f"`{command}`" in rule and not command.startswith("git ")]
    steps = [command for command in quoted if asks_for(rule, command)]
    return [{"kind": STEP, "commands": [step], "paths": paths, "before": gates(rule)} for step in steps]
