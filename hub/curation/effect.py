"""Findings from a learning's record: its mistake came back, or nothing ever set it off."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import cast

from hub.checks.levels import BLOCK, FOR_ACCEPTED_CHECK, stops
from hub.curation.banned import banned_commands
from hub.curation.finding import ACCEPT_THE_CHECK, AuditFinding, Fix
from hub.curation.reach import exclusions
from hub.curation.record import Repeated, TrackRecords
from hub.curation.repeats import Repeat
from hub.curation.votes import votes_of
from hub.delivery.staleness import listed
from hub.home.clock import DAY
from hub.home.text import counted
from hub.inbox.fields import MAX_LIST_ITEMS
from hub.inbox.record import Capture
from hub.judge.check_inference import contradicts_rule
from hub.knowledge.learning import Learning
from hub.matching.commands import command_matches
from hub.matching.globs import clean_glob, matching_paths, split_exclusions
from hub.matching.scope import Scope
from hub.pipeline.intake.check_trial import suggest_for_learning
from hub.pipeline.review.changes import Changes
from hub.store.database import Store
from hub.store.tables import MAX_PRIORITY

UNUSED_DAYS = 90
_PRIORITY_STEP = 10


def repeated_findings(records: TrackRecords, learnings: Sequence[Learning]) -> Iterator[AuditFinding]:
    for learning in learnings:
        counts = records.repeated(learning)
        if counts.delivered > 0 and counts.delivered >= counts.not_delivered:
            fix = _strengthen(learning, records.history.repeats(learning))
            yield AuditFinding("repeated", learning, _told(counts), (fix,))
        elif counts.not_delivered:
            missed = [repeat for repeat in records.history.repeats(learning) if repeat.delivered is False]
            yield AuditFinding("repeated", learning, _told(counts), (_widen(learning, missed),))
        elif counts.total:
            yield AuditFinding("repeated", learning, f"{_told(counts)} {_why_no_fix(records)}")


def unused_findings(records: TrackRecords, learnings: Sequence[Learning]) -> Iterator[AuditFinding]:
    """Report pushed learnings that never matched. Only days on which an agent worked in the project count."""
    days_of_use = cache(records.usage.days_of_use)
    for learning in learnings:
        # A client reads a line in an instruction file or a skill by itself, mostly unseen by Chain.
        # Nor does it see a check at work in CI.
        if learning.line_in or learning.check or learning.id in records.tallies:
            continue
        since = records.history.approved_at(learning)
        if not since:
            continue
        days = days_of_use(learning.project_id)
        used = len(days) - bisect_right(days, since // DAY)
        if used >= UNUSED_DAYS and not records.history.repeats(learning) and not votes_of(learning)[0]:
            detail = f"It has never matched, in {used:,} days on which agents worked since its approval."
            yield AuditFinding("unused", learning, detail, (Fix(learning, "retire", "Retire it."),))


def _why_no_fix(records: TrackRecords) -> str:
    if records.usage.laptops():
        return "What a session was given stays on its laptop, so no fix is proposed."
    return "With `chain setup`, hooks can tell which fix fits."


def _told(counts: Repeated) -> str:
    parts = (
        (counts.delivered, "after it was delivered"),
        (counts.not_delivered, "in a session that it had not reached"),
        (counts.unknown, "where no hook saw the session"),
    )
    split = ", ".join(f"{count:,} {words}" for count, words in parts if count)
    return f"Its mistake was captured {counted(counts.total, 'time')} since approval: {split}."


def _strengthen(learning: Learning, repeats: list[Repeat]) -> Fix:
    fix = Fix(learning, "reword", "Reword it: say what to do, when, and why.", needs_rewording=True)
    if stops(learning.enforce) or contradicts_rule(learning.check, learning.summary):
        return fix
    if learning.check:
        advice = "Have its check stop the agent, and not only remind it."
        return Fix(learning, "guard", advice, Changes(enforce=FOR_ACCEPTED_CHECK.name))
    if commands := banned_commands(learning):
        beyond = ", also outside its paths" if learning.applies_to.paths else ""
        advice = f"Make it a guard that stops {listed(commands)}{beyond}."
        fix = Fix(learning, "guard", advice, Changes(scope={"commands": commands}, enforce=BLOCK.name))
    return replace(fix, study=partial(_with_a_check, fix, repeats))


def _with_a_check(fix: Fix, repeats: list[Repeat], store: Store) -> Fix:
    """Return a suggested check in place of the fix, if one stands the test of these repeats."""
    captures = [cast(Capture, repeat.capture) for repeat in reversed(repeats)]
    found = suggest_for_learning(store, fix.learning, captures)
    if found is None:
        return fix
    clauses, proof = found
    return Fix(fix.learning, fix.name, ACCEPT_THE_CHECK, suggested_check=clauses, proof=proof)


def _widen(learning: Learning, missed: list[Repeat]) -> Fix:
    scope = learning.applies_to
    if not scope:
        priority = min(learning.priority + _PRIORITY_STEP, MAX_PRIORITY)
        advice = "Raise its priority, so that sessions start with it."
        return Fix(learning, "widen", advice, Changes(priority=priority))
    added: list[str] = []
    wider = {}
    for kind, patterns in scope.lists().items():
        outside = _outside(scope, kind, missed)
        added += outside
        wider[kind] = [*patterns, *outside][:MAX_LIST_ITEMS]
    if added:
        advice = f"Widen its scope by {listed(added)}, where the repeats happened."
        return Fix(learning, "widen", advice, Changes(scope=wider))
    included, _ = split_exclusions(scope.paths)
    folders = list(dict.fromkeys(map(_parent, included)))
    if folders and "" not in folders:
        changes = Changes(scope={"paths": folders + exclusions(scope.paths)})
        return Fix(learning, "widen", f"Widen its paths to {listed(folders)}.", changes)
    if stops(learning.enforce) and not learning.check:
        return Fix(learning, "widen", "Add the commands that got past it to its scope.")
    everywhere = Changes(scope=Scope().lists())
    return Fix(learning, "widen", "Widen its scope: have every session start with it.", everywhere)


def _outside(scope: Scope, kind: str, repeats: list[Repeat]) -> list[str]:
    """Return what the repeats name of this kind that the scope does not cover."""
    named: list[str] = []
    for repeat in repeats:
        named += repeat.capture.get(kind, [])
    return [value for value in dict.fromkeys(named) if _is_addition(scope, kind, value)]


def _is_addition(scope: Scope, kind: str, value: str) -> bool:
    if kind == "paths":
        return not value.startswith("/") and not matching_paths(scope.paths, [value])
    if kind == "commands":
        return not any(command_matches(pattern, value) for pattern in scope.commands)
    return value not in scope.lists()[kind]


def _parent(glob: str) -> str:
    """Return a glob for the next wider folder, or "" if that is the whole project."""
    glob = clean_glob(glob)
    folder = re.split(r"[*?{]", glob)[0].rpartition("/")[0]
    if glob == f"{folder}/**":
        folder = folder.rpartition("/")[0]
    return folder and f"{folder}/**"
