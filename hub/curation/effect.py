"""Findings from a learning's record: its mistake came back, or nothing ever set it off."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

from hub.curation.finding import AuditFinding, Fix
from hub.curation.record import Repeated, TrackRecords
from hub.curation.repeats import Repeat
from hub.curation.votes import votes_of
from hub.delivery.staleness import CONDITION, listed
from hub.home.clock import DAY
from hub.home.text import counted
from hub.inbox.fields import MAX_LIST_ITEMS
from hub.knowledge.learning import Learning
from hub.language.suggested_scope import advised_commands, command_matches, matching_paths, suggest_scope
from hub.matching.globs import clean_glob
from hub.pipeline.review.edit import MAX_PRIORITY, Changes

UNUSED_DAYS = 90
_PRIORITY_STEP = 10
_CONTRAST = re.compile(r"\b(?:never|not|don['’]?t|avoid|stop|no|instead|rather|prefer|use)\b", re.IGNORECASE)


def repeated_findings(records: TrackRecords, learnings: Sequence[Learning]) -> Iterator[AuditFinding]:
    for learning in learnings:
        counts = records.repeated(learning)
        if counts.delivered > 0 and counts.delivered >= counts.not_delivered:
            yield AuditFinding("repeated", learning, _told(counts), (_strengthen(learning),))
        elif counts.not_delivered:
            missed = [repeat for repeat in records.history.repeats(learning) if repeat.delivered is False]
            yield AuditFinding("repeated", learning, _told(counts), (_widen(learning, missed),))
        elif counts.total:
            yield AuditFinding("repeated", learning, f"{_told(counts)} {_why_no_fix(records)}")


def unused_findings(records: TrackRecords, learnings: Sequence[Learning]) -> Iterator[AuditFinding]:
    """Of learnings that are pushed. Only days on which an agent worked in the project count."""
    days_of_use = cache(records.usage.days_of_use)
    for learning in learnings:
        # A client reads a line in an instruction file or a skill by itself, mostly unseen by Chain.
        if learning.line_in or learning.id in records.tallies or not (since := records.history.approved_at(learning)):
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


def _strengthen(learning: Learning) -> Fix:
    if learning.enforce != "block" and (commands := _forbidden_commands(learning)):
        advice = f"Make it a guard that stops {listed(commands)}."
        return Fix(learning, "guard", advice, Changes(commands=commands, enforce="block"))
    return Fix(learning, "reword", "Reword it: say what to do, when, and why.")


def _forbidden_commands(learning: Learning) -> list[str]:
    """Empty unless the rule is plainly against them: "run the tests before git push" must not stop every push."""
    rule = learning.summary
    if CONDITION.search(rule) or not _CONTRAST.search(rule):
        return []
    named, advised = suggest_scope(rule).commands, advised_commands(rule)
    commands = learning.applies_to.commands or named
    if any(command_matches(command, other) for command in commands for other in advised):
        return []
    # "Never pass --force" with the scope `git push` is against only some pushes.
    exact = all(any(command_matches(other, command) for other in named) for command in commands)
    return list(commands) if exact or (advised and not named) else []


def _widen(learning: Learning, missed: list[Repeat]) -> Fix:
    scope = learning.applies_to
    if not scope:
        priority = min(learning.priority + _PRIORITY_STEP, MAX_PRIORITY)
        return Fix(learning, "widen", "Raise its priority, so that sessions start with it.", Changes(priority=priority))

    def named(kind: str) -> list[str]:
        return list(dict.fromkeys(value for repeat in missed for value in repeat.capture.get(kind, [])))

    paths = [path for path in named("paths") if not path.startswith("/") and not matching_paths(scope.paths, [path])]
    commands = [line for line in named("commands") if not any(command_matches(own, line) for own in scope.commands)]
    symbols = [symbol for symbol in named("symbols") if symbol not in scope.symbols]
    if added := [*paths, *commands, *symbols]:
        wider = Changes(
            paths=[*scope.paths, *paths][:MAX_LIST_ITEMS],
            commands=[*scope.commands, *commands][:MAX_LIST_ITEMS],
            symbols=[*scope.symbols, *symbols][:MAX_LIST_ITEMS],
        )
        return Fix(learning, "widen", f"Widen its scope by {listed(added)}, where the repeats happened.", wider)
    folders = list(dict.fromkeys(map(_parent, scope.paths)))
    if folders and "" not in folders:
        return Fix(learning, "widen", f"Widen its paths to {listed(folders)}.", Changes(paths=folders))
    if learning.enforce == "block":
        return Fix(learning, "widen", "Add the commands that got past it to its scope.")
    everywhere = Changes(paths=[], commands=[], symbols=[])
    return Fix(learning, "widen", "Widen its scope: have every session start with it.", everywhere)


def _parent(glob: str) -> str:
    """The next wider folder; empty if that is the whole project."""
    glob = clean_glob(glob)
    folder = re.split(r"[*?]", glob)[0].rpartition("/")[0]
    if glob == f"{folder}/**":
        folder = folder.rpartition("/")[0]
    return folder and f"{folder}/**"
