"""Replay: how often a scope would have fired in the user's past sessions. It reads transcripts and stores nothing."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from hub.curation.record import open_records
from hub.errors import NotFound, Refused
from hub.home.clock import iso, parse_time
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place, locate
from hub.home.text import counted, name_key, one_line, shorten, storable
from hub.inbox.redact import redact
from hub.knowledge.index import open_index
from hub.language.suggested_scope import matching_paths
from hub.matching.commands import pattern_words, words_match
from hub.matching.effects import project_paths
from hub.matching.scope import Scope
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store
from hub.transcripts.events import Delegation, Event, ToolCall, ToolResult
from hub.transcripts.sessions import Transcript, past_sessions, transcript_files

_MOST_EXAMPLES = 5
_SessionKey = tuple[str, str]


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
        which = f"{counted(self.sessions, 'past session')}{' (the newest)' if self.unread else ''}"
        subject = "With the suggested scope it" if self.suggested else "It"
        if not self.fired:
            return f"{subject} would not have fired in {which}."
        return (
            f"{subject} would have fired on {counted(self.fired, 'tool call')}, in {self.fired_sessions:,} of {which}."
        )


@dataclass
class _Hit:
    session: _SessionKey
    at: float
    text: str
    is_command: bool
    stopped: bool = False


def find_subject(store: Store, typed: str, place: Place | None) -> Subject:
    """The proposal or the learning with this id."""
    if not typed.strip().upper().startswith("P-"):
        with suppress(NotFound), open_index(store.home, place=place, sidecars=False) as index:
            # A guard that replaced a reminder goes on with the same rule, so the first approval counts.
            learning = first = index.get(typed)
            seen = {learning.id}
            while earlier := [each for each in index.lineage(first)[0] if each.id not in seen]:
                seen.add((first := earlier[0]).id)
            with open_records(store) as records:
                since = records.history.approved_at(first) or None
            return Subject(learning.id, learning.applies_to, learning.project, learning.project_id, since)
    try:
        view = get_proposal(store, typed, place=place)
    except NotFound:
        cause = f"No proposal or learning has the id {storable(typed)!r}."
        raise NotFound("unknown_id", cause, "`chain proposals` and `chain learnings` list them.") from None
    if view.status == "applied":
        with suppress(NotFound):
            return find_subject(store, view.learning_id, place)
    return subject_of(view)


def subject_of(view: ProposalView) -> Subject:
    scope = view.applies_to or view.suggested_scope
    return Subject(view.id, scope, view.project, view.project_id, suggested=not view.applies_to)


def replay(home: Home, subject: Subject, *, most_bytes: int | None = None, progress: Progress = silently) -> Replay:
    """On the sessions of its project, or on all if it is hub-wide; newest first, as far as `most_bytes` reach."""
    if not subject.scope:
        cause = f"{subject.id} has no paths, commands or symbols, so no tool call sets it off."
        raise Refused("no_scope", cause, f"Give it some with `chain edit {subject.id} --path GLOB` or `--command`.")
    hits: dict[object, _Hit] = {}
    times: dict[_SessionKey, list[float]] = {}
    chosen, unread = _transcripts(home, subject, most_bytes)
    for done, (transcript, root) in enumerate(chosen):
        progress(done, len(chosen))
        with suppress(OSError):  # its client has just cleared it away
            _read(transcript, root, subject.scope, hits, times)
    newest_first = sorted(hits.values(), key=lambda hit: -hit.at)
    distinct = {hit.text: hit for hit in reversed(newest_first)}
    since = subject.since if subject.scope.commands else None
    return Replay(
        id=subject.id,
        applies_to=subject.scope,
        suggested=subject.suggested,
        sessions=len(times),
        fired_sessions=len({hit.session for hit in newest_first}),
        fired=len(hits),
        examples=list(map(_example, [hit for hit in newest_first if distinct[hit.text] is hit][:_MOST_EXAMPLES])),
        approved_at=iso(subject.since) if subject.since else None,
        before=_period(times.values(), newest_first, 0, since) if since else None,
        since=_period(times.values(), newest_first, since, float("inf")) if since else None,
        unread=unread,
    )


def _transcripts(home: Home, subject: Subject, most_bytes: int | None) -> tuple[list[tuple[Transcript, str]], int]:
    """Those to read, each with the root that its paths start from; and how many files the limit left unopened."""
    sizes = {}
    for file in transcript_files():
        with suppress(OSError):
            sizes[file] = os.stat(file)
    files = sorted(sizes, key=lambda file: -sizes[file].st_mtime)
    place_of = functools.cache(functools.partial(locate, home))
    chosen: list[tuple[Transcript, str]] = []
    size = 0
    for number, file in enumerate(files):
        for transcript in past_sessions([file]):
            cwd = transcript.session.cwd
            place = place_of(cwd) if cwd else Place(None, None)
            if _is_about(subject, place):
                size += sizes[file].st_size
                if most_bytes is not None and size > most_bytes:
                    return chosen, len(files) - number
                chosen.append((transcript, place.checkout.root if place.checkout else cwd or os.sep))
    return chosen, 0


def _is_about(subject: Subject, place: Place) -> bool:
    if subject.project is None:
        return True
    if place.project:
        return place.project.id == subject.project_id
    # A folder that is gone has only its name left.
    known_otherwise = subject.project_id and place.checkout and os.path.isdir(place.checkout.root)
    return not known_otherwise and name_key(place.name or "") == name_key(subject.project)


def _read(
    transcript: Transcript, root: str, scope: Scope, hits: dict[object, _Hit], times: dict[_SessionKey, list[float]]
) -> None:
    session = transcript.session
    key, at = (session.client, session.id), _seconds(session.started)
    patterns = [pattern_words(pattern) for pattern in scope.commands]
    symbols = re.compile("|".join(rf"(?<!\w){re.escape(each.removesuffix('()'))}(?!\w)" for each in scope.symbols))
    by_call: dict[str, _Hit] = {}
    moments = []
    for event in _flattened(transcript.events()):
        if isinstance(event, ToolResult) and event.call_id in by_call:
            by_call[event.call_id].stopped = event.outcome in ("blocked", "refused")
        elif isinstance(event, ToolCall):
            moments.append(at := _seconds(event.at) or at)
            call = event.read(session.cwd)
            is_command = any(words_match(pattern, words) for pattern in patterns for words in call.commands)
            paths = matching_paths(scope.paths, project_paths(call.paths, root)) if scope.paths else []
            if is_command or paths or (scope.symbols and symbols.search(call.text)):
                text = call.line or f"{event.name} {next(iter(paths or project_paths(call.paths, root)), '')}"
                # A forked session starts with a copy of its parent's calls.
                identity = (event.id, event.at, text) if event.id and event.at else object()
                by_call[event.id] = hits.setdefault(identity, _Hit(key, at, text[:2000], is_command))
    known = times.get(key, []) + (moments or [at])
    times[key] = [min(known), max(known)]


def _flattened(events: Iterable[Event]) -> Iterator[Event]:
    for event in events:
        yield from _flattened(event.events) if isinstance(event, Delegation) else [event]


def _period(times: Iterable[list[float]], hits: list[_Hit], start: float, end: float) -> Period:
    """A session that was open at the approval counts on both sides of it."""
    sessions = sum(first < end and last >= start for first, last in times)
    tries = [hit.stopped for hit in hits if hit.is_command and start <= hit.at < end]
    runs = tries.count(False)
    return Period(sessions, runs, len(tries) - runs, round(runs / sessions, 2) if sessions else None)


def _example(hit: _Hit) -> Example:
    return Example(iso(hit.at) if hit.at else None, *hit.session, shorten(one_line(redact(storable(hit.text))), 160))


def _seconds(text: str | None) -> float:
    moment = parse_time(text) if text else None
    return moment.timestamp() if moment else 0
