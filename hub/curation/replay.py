"""Replay: how often a scope would have fired in the user's past sessions. It reads transcripts and stores nothing."""

import functools
from contextlib import suppress
from dataclasses import dataclass

from hub.curation.record import open_records
from hub.delivery.scope_matches import met_by
from hub.errors import NotFound, Refused
from hub.home.clock import iso
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import counted, one_line, shorten, storable
from hub.inbox.redact import redact
from hub.knowledge.index import open_index
from hub.matching.effects import CallEffects, project_paths
from hub.matching.scope import Scope
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.proposals import lifecycle
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store
from hub.transcripts.replay import Hit, Walk, walk_sessions

_MOST_EXAMPLES = 5


@dataclass(frozen=True)
class Subject:
    id: str
    scope: Scope
    project: str | None  # None: hub-wide
    project_id: str | None
    since: float | None = None  # its approval
    suggested: bool = False  # the scope is the one suggested for a proposal that has none


@dataclass(frozen=True)
class Example:
    at: str | None
    client: str
    session_id: str
    text: str  # the command or the path, redacted


@dataclass(frozen=True)
class Period:
    sessions: int
    runs: int  # of the rule's commands
    stopped: int  # tries that a hook or the user refused; not among the runs
    per_session: float | None


@dataclass(frozen=True)
class Replay:
    id: str
    applies_to: Scope
    suggested: bool
    sessions: int
    fired_sessions: int
    fired: int  # tool calls
    examples: list[Example]  # newest first
    approved_at: str | None
    before: Period | None  # both only for an approved rule with a command
    since: Period | None
    unread: int  # the oldest transcripts, if there was a limit

    @property
    def headline(self) -> str:
        if not self.sessions:
            return "There is no past session to replay it on."
        which = counted(self.sessions, "past session")
        if self.unread:
            which += " (the newest)"
        subject = "With the suggested scope it" if self.suggested else "It"
        if not self.fired:
            return f"{subject} would not have fired in {which}."
        calls = counted(self.fired, "tool call")
        return f"{subject} would have fired on {calls}, in {self.fired_sessions:,} of {which}."


@dataclass(frozen=True)
class _Firing:
    text: str
    is_command: bool


def find_subject(store: Store, typed: str, place: Place | None) -> Subject:
    """Return the proposal or the learning with this id."""
    if not typed.strip().upper().startswith("P-"):
        with suppress(NotFound), open_index(store.home, place=place, sidecars=False) as index:
            learning = index.get(typed)
            # A guard that replaced a reminder goes on with the same rule, so the first approval counts.
            with open_records(store) as records:
                first = records.versions(index, learning)[-1]
                since = records.history.approved_at(first) or None
            return Subject(learning.id, learning.applies_to, learning.project, learning.project_id, since)
    try:
        view = get_proposal(store, typed, place=place)
    except NotFound:
        cause = f"No proposal or learning has the id {storable(typed)!r}."
        raise NotFound("unknown_id", cause, "`chain proposals` and `chain learnings` list them.") from None
    if view.status == lifecycle.APPLIED:
        with suppress(NotFound):
            return find_subject(store, view.learning_id, place)
    return subject_of(view)


def subject_of(view: ProposalView) -> Subject:
    scope = view.applies_to or view.suggested_scope
    return Subject(view.id, scope, view.project, view.project_id, suggested=not view.applies_to)


def replay(home: Home, subject: Subject, *, most_bytes: int | None = None, progress: Progress = silently) -> Replay:
    """Replay a scope on the sessions of its project, or on all if it is hub-wide."""
    if not subject.scope:
        cause = f"{subject.id} has no {', '.join(SCOPE_NAMES[:-1])} or {SCOPE_NAMES[-1]}, so no tool call sets it off."
        raise Refused("no_scope", cause, f"Give it some with `chain edit {subject.id} --path GLOB` or `--command`.")
    walk = walk_sessions(
        home,
        functools.partial(_firing, subject.scope),
        project=subject.project,
        project_id=subject.project_id,
        most_bytes=most_bytes,
        progress=progress,
    )
    hits = walk.newest_first()
    since = subject.since if subject.scope.commands else None
    return Replay(
        id=subject.id,
        applies_to=subject.scope,
        suggested=subject.suggested,
        sessions=len(walk.times),
        fired_sessions=len({hit.session for hit in hits}),
        fired=len(hits),
        examples=_examples(hits),
        approved_at=iso(subject.since) if subject.since else None,
        before=_period(walk, 0, since) if since else None,
        since=_period(walk, since, float("inf")) if since else None,
        unread=walk.unread,
    )


def _firing(scope: Scope, tool: str, call: CallEffects, root: str) -> _Firing | None:
    """Describe the call if it sets off the scope."""
    met = met_by(scope, call, root)
    if not met:
        return None
    path = next(iter(met.get("paths") or project_paths(call.paths, root)), "")
    text = call.line or f"{tool} {path}"
    return _Firing(text[:2000], "commands" in met)


def _period(walk: Walk[_Firing], start: float, end: float) -> Period:
    """Count the sessions and runs in a period. A session that was open at the approval is in both."""
    sessions = sum(first < end and last >= start for first, last in walk.times.values())
    tries = [hit for hit in walk.hits.values() if hit.found.is_command and start <= hit.at < end]
    stopped = sum(hit.stopped for hit in tries)
    runs = len(tries) - stopped
    per_session = round(runs / sessions, 2) if sessions else None
    return Period(sessions, runs, stopped, per_session)


def _examples(hits: list[Hit[_Firing]]) -> list[Example]:
    """Return the first few hits that differ in their text."""
    distinct: dict[str, Hit[_Firing]] = {}
    for hit in hits:
        distinct.setdefault(hit.found.text, hit)
    examples = []
    for text, hit in list(distinct.items())[:_MOST_EXAMPLES]:
        client, session_id = hit.session
        at = iso(hit.at) if hit.at else None
        shown = one_line(redact(storable(text)))
        examples.append(Example(at, client, session_id, shorten(shown, 160)))
    return examples
