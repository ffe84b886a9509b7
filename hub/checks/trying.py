"""Tries a check on an example that a person typed. Nothing is run, and no file is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hub.checks.check import STEP, Check
from hub.checks.files import Files
from hub.checks.inspection import Inspection, inspect_call
from hub.checks.levels import stops
from hub.checks.steps import Steps
from hub.checks.wording import describe_breach, describe_clause
from hub.errors import Invalid
from hub.language.suggested_scope import commands_by_stance
from hub.matching.effects import CallEffects, shell_call, write_call

LONGEST_EXAMPLE = 10_000
_MOST_REASONS = 5
_ANY_ROOT = "/project"


@dataclass(frozen=True)
class Example:
    """A command, or else a file's path from the project's root with the lines that are added to it."""

    command: str = ""
    path: str = ""
    snippet: str = ""


@dataclass(frozen=True)
class Answer:
    is_breach: bool
    verdict: str
    reasons: list[str]


class _EveryFile(Files):
    def exists(self, path: str) -> bool:
        return True

    def text(self, path: str) -> str:
        return ""


def try_check(
    clauses: Iterable[Mapping[str, Any]], example: Example, *, level: str, rule: str, root: str | None = None
) -> Answer:
    """Say whether canonical clauses would stop the example, and why. `rule` is the rule's wording.

    The example is tried twice, as if its files were new and as if they existed, so the disk need not be asked.
    """
    root = root or _ANY_ROOT
    check = Check("", clauses, commands_by_stance(rule)[1])
    call = _call(example, root)
    on_new = inspect_call(call, root, Files())
    on_existing = inspect_call(call, root, _EveryFile())
    if_new = _reasons(check, on_new)
    if_existing = _reasons(check, on_existing)
    if if_new or if_existing:
        return _breach(level, _condition(if_new, if_existing), if_existing + if_new)
    if held := _steps_holding(check, on_existing):
        return _breach(level, " while a step is due", held)
    slow = [f"`{each.expression}` ran out of time, which lets a call through." for each in on_existing.timeouts]
    reasons = slow + _steps_made_due(check, on_existing)
    return Answer(False, "Would go through.", reasons or ["No clause matches it."])


def _call(example: Example, root: str) -> CallEffects:
    if len(example.command + example.path + example.snippet) > LONGEST_EXAMPLE:
        raise Invalid("invalid_example", "The example is too long.", f"Keep it to {LONGEST_EXAMPLE:,} characters.")
    if example.command:
        return shell_call(example.command, root)
    if example.path:
        return write_call(example.path, f"{example.snippet}\n", root)
    raise Invalid("invalid_example", "There is nothing to try.", "Give a command, or a file's path.")


def _reasons(check: Check, inspection: Inspection) -> list[str]:
    return [f"{describe_breach(breach)}." for breach in inspection.breaches(check)]


def _condition(if_new: list[str], if_existing: list[str]) -> str:
    if if_new and if_existing:
        return ""
    return " if the file is new" if if_new else " if the file exists already"


def _breach(level: str, condition: str, reasons: list[str]) -> Answer:
    if stops(level, again=True):
        verdict = "Would be stopped"
    elif stops(level):
        verdict = "Would be stopped once"
    else:
        verdict = "Would get a reminder"
    return Answer(True, f"{verdict}{condition}.", list(dict.fromkeys(reasons))[:_MOST_REASONS])


def _steps_holding(check: Check, inspection: Inspection) -> list[str]:
    """Describe the steps that would hold up the call, had their files been changed."""
    steps = Steps()
    for clause in check.clauses:
        steps.files_changed([check], clause.included)  # a glob, read as a path, matches itself
    return [f"{describe_clause(breach.clause)}." for breach in steps.holding_call(check, inspection)]


def _steps_made_due(check: Check, inspection: Inspection) -> list[str]:
    reasons = []
    for clause in check.clauses:
        if clause.kind == STEP and any(clause.covers(file.path) for file in inspection.touched):
            reasons.append(f"It makes a step due. {describe_clause(clause)}.")
    return reasons
