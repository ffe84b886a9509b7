"""Rules that agents often override or people often mute, and the exceptions that would have spared them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from hub.checks.check import COMMAND, CONTENT, FILE, Breach, Check
from hub.checks.clauses import parse_clauses
from hub.checks.files import Files
from hub.checks.inspection import inspect_call
from hub.curation.finding import AuditFinding, Fix
from hub.curation.record import TrackRecords
from hub.delivery.check_filing import check_of
from hub.delivery.staleness import listed
from hub.delivery.usage import Tally
from hub.errors import Invalid
from hub.home.text import counted
from hub.inbox.redact import redact
from hub.knowledge.learning import Learning
from hub.matching.commands import Pattern
from hub.matching.effects import CallEffects
from hub.matching.globs import is_plain
from hub.pipeline.review.changes import Changes
from hub.store.database import Store
from hub.transcripts.replay import walk_sessions

_FEWEST_LIFTS = 3
_STOPS_FOR_A_LIFT = 3  # a rule is in the way if one in this many of its stops is overridden or muted
_MOST_EXCEPTIONS = 5
_LONGEST_EXCEPTION = 120
_MOST_BYTES = 24 << 20  # of transcripts
_EXCEPTION_KEYS = {COMMAND: "unless", FILE: "except", CONTENT: "except"}


def overridden_findings(records: TrackRecords, learnings: Sequence[Learning]) -> Iterator[AuditFinding]:
    for learning in learnings:
        tally = records.tallies.get(learning.id, Tally())
        lifts = tally.overridden + tally.muted
        if lifts < _FEWEST_LIFTS or lifts * _STOPS_FOR_A_LIFT < tally.blocked:
            continue
        detail = (
            f"It stopped an agent {counted(tally.blocked, 'time')}, was overridden {counted(tally.overridden, 'time')}"
            f" and muted {counted(tally.muted, 'time')}."
        )
        fix = Fix(learning, "loosen", "Narrow it: edit its scope.")
        if check := check_of(learning):
            fix = Fix(learning, "loosen", "Narrow its check, so that it lets honest work through.")
            fix = replace(fix, study=partial(_with_exceptions, fix, check, records.history.approved_at(learning)))
        yield AuditFinding("too-broad", learning, detail, (fix,))


def _with_exceptions(fix: Fix, check: Check, since: float, store: Store) -> Fix:
    """Return the fix with an exception for each breach that went through since the rule's approval."""
    clauses: list[dict[str, Any]] = [dict(clause.data) for clause in check.clauses]
    added: list[str] = []
    for breach in _let_through(store, fix.learning, check, since):
        if len(added) < _MOST_EXCEPTIONS and breach.subject not in added and _is_an_exception(breach):
            clause = clauses[check.clauses.index(breach.clause)]
            key = _EXCEPTION_KEYS[breach.clause.kind]
            clause[key] = [*clause.get(key, []), breach.subject]
            added.append(breach.subject)
    if added:
        with suppress(Invalid):  # the reviewer then narrows it by hand
            changes = Changes(check=parse_clauses(clauses))
            return replace(fix, advice=f"Narrow its check: let {listed(added)} through.", changes=changes)
    return fix


def _let_through(store: Store, learning: Learning, check: Check, since: float) -> list[Breach]:
    """Return the breaches in transcripts that were not refused, newest first. Chain's own log keeps no command."""

    def first_breach(tool: str, call: CallEffects, root: str) -> Breach | None:
        return next(iter(inspect_call(call, root, Files()).breaches(check)), None)

    walk = walk_sessions(
        store.home, first_breach, project=learning.project, project_id=learning.project_id, most_bytes=_MOST_BYTES
    )
    return [hit.found for hit in walk.newest_first() if hit.at >= since and not hit.stopped]


def _is_an_exception(breach: Breach) -> bool:
    """Return whether the command or file may stand in a note, and would leave the clause something to stop."""
    subject = breach.subject
    if len(subject) > _LONGEST_EXCEPTION or not is_plain(subject) or redact(subject) != subject:
        return False
    if breach.clause.kind != COMMAND:
        return subject not in breach.clause.included
    longest = max(len(Pattern(text).words) for text in breach.clause.commands)
    return len(Pattern(subject).words) > longest
