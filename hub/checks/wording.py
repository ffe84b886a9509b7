"""Clauses and breaches in plain words. Users' text stands in backticks, and is still theirs to escape for a page."""

from hub.checks.check import COMMAND, CONTENT, EXISTING, FILE, FINISH, NEW, Breach, Clause
from hub.matching.globs import split_exclusions

_LONGEST_QUOTE = 160
_FILES = {None: "changes to", NEW: "new files in", EXISTING: "changes to existing files in"}


def describe_clause(clause: Clause) -> str:
    """Return a sentence without its full stop, such as "Stops `npm install`"."""
    if clause.kind == COMMAND:
        exception = f", unless it is {_either(clause.unless)}" if clause.unless else ""
        return f"Stops {_either(clause.commands)}{exception}"
    if clause.kind == FILE:
        return f"Stops {_FILES[clause.only]} {_place(clause)}{_audience(clause)}"
    if clause.kind == CONTENT:
        lines = "lines or comments" if clause.comments else "lines"
        return f"Stops new {lines} that match {_either(clause.text)} in {_place(clause)}{_audience(clause)}"
    moments = ["finishing" if text == FINISH else _quoted(text) for text in clause.before]
    return f"Requires {_either(clause.commands)} after a change to {_place(clause)} before {_listed(moments)}"


def describe_breach(breach: Breach) -> str:
    """Return what broke the rule, as a sentence without its full stop."""
    clause = breach.clause
    subject = _excerpt(breach.subject)
    if clause.kind == COMMAND:
        return f"This runs {subject}"
    if clause.kind == FILE:
        return f"This {'creates' if clause.only == NEW else 'changes'} {subject}"
    if clause.kind == CONTENT:
        where = f"{subject}, line {breach.number}" if breach.number else subject
        return f"This adds {_excerpt(breach.line)} to {where}"
    moment = "finishing" if breach.subject == FINISH else subject
    return f"{_excerpt(breach.changed)} has changed, so {_either(clause.commands)} must pass before {moment}"


def _place(clause: Clause) -> str:
    included, excluded = split_exclusions(clause.paths or ["**"])
    excluded += clause.excepted
    place = "any file" if included == ["**"] else _either(included)
    return f"{place} (but not {_either(excluded)})" if excluded else place


def _audience(clause: Clause) -> str:
    return "" if clause.diff else ", for agents only"


def _either(texts: list[str]) -> str:
    return _listed([_quoted(text) for text in texts])


def _listed(parts: list[str]) -> str:
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} or {parts[-1]}"


def _excerpt(text: str) -> str:
    line = " ".join(text.split())
    if len(line) > _LONGEST_QUOTE:
        line = line[:_LONGEST_QUOTE] + "…"
    return _quoted("".join(char if char.isprintable() else "?" for char in line))


def _quoted(text: str) -> str:
    fence = "`"
    while fence in text:
        fence += "`"
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
