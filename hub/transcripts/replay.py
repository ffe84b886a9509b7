"""Walks the tool calls of past sessions, to find those that a rule would have met. It stores nothing."""

import functools
import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from hub.clients.events import Delegation, Event, ToolCall, ToolResult
from hub.home.clock import parse_time
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place, locate
from hub.home.text import name_key
from hub.matching.effects import CallEffects
from hub.transcripts.sessions import Transcript, past_sessions, status_of, transcript_files

SessionKey = tuple[str, str]  # the client, and its id for the session
Found = TypeVar("Found", bound=Hashable)
# It takes a tool's name, what the call does, and the root that the project's paths start from.
Matcher = Callable[[str, CallEffects, str], Found | None]


@dataclass
class Hit(Generic[Found]):
    session: SessionKey
    at: float
    found: Found
    stopped: bool = False  # by a hook or by the user


@dataclass
class Walk(Generic[Found]):
    hits: dict[object, Hit[Found]] = field(default_factory=dict)  # by the call's identity
    times: dict[SessionKey, tuple[float, float]] = field(default_factory=dict)  # of the first and last call
    unread: int = 0  # the oldest transcripts, if there was a limit

    def newest_first(self) -> list[Hit[Found]]:
        return sorted(self.hits.values(), key=lambda hit: -hit.at)


def walk_sessions(
    home: Home,
    match: Matcher[Found],
    *,
    project: str | None,
    project_id: str | None,
    most_bytes: int | None = None,
    progress: Progress = silently,
) -> Walk[Found]:
    """Put each call of the project's sessions to `match`, or of all sessions if there is no project.

    The newest transcripts are read first, as far as `most_bytes` reach.
    """
    chosen, unread = _choose(home, project, project_id, most_bytes)
    walk: Walk[Found] = Walk(unread=unread)
    for done, (transcript, root) in enumerate(chosen):
        progress(done, len(chosen))
        with suppress(OSError):  # its client has just cleared it away
            _read(transcript, root, match, walk)
    return walk


def _choose(
    home: Home, project: str | None, project_id: str | None, most_bytes: int | None
) -> tuple[list[tuple[Transcript, str]], int]:
    """Return the transcripts to read, each with its root, and how many files the limit left unopened."""
    files = newest_files(transcript_files())
    place_of = functools.cache(functools.partial(locate, home))
    chosen: list[tuple[Transcript, str]] = []
    total = 0
    for number, (file, status) in enumerate(files.items()):
        for transcript in past_sessions([file]):
            cwd = transcript.session.cwd
            place = place_of(cwd) if cwd else Place(None, None)
            if project is not None and not is_in(place, project, project_id):
                continue
            total += status.st_size
            if most_bytes is not None and total > most_bytes:
                return chosen, len(files) - number
            root = place.checkout.root if place.checkout else cwd
            chosen.append((transcript, root or os.sep))
    return chosen, 0


def newest_files(files: Iterable[str]) -> dict[str, os.stat_result]:
    """Return the status of each file that is there, newest first."""
    stats = {}
    for file in files:
        with suppress(OSError):
            stats[file] = status_of(file)
    return dict(sorted(stats.items(), key=lambda pair: -pair[1].st_mtime))


def is_in(place: Place, project: str, project_id: str | None) -> bool:
    """Return whether a session at this place is one of the project's."""
    if place.project:
        return place.project.id == project_id
    if project_id and place.checkout and os.path.isdir(place.checkout.root):
        return False
    # A folder that is gone has only its name left.
    return name_key(place.name or "") == name_key(project)


def _read(transcript: Transcript, root: str, match: Matcher[Found], walk: Walk[Found]) -> None:
    session = transcript.session
    key = (session.client, session.id)
    at = seconds(session.started)
    by_call: dict[str, Hit[Found]] = {}
    moments = []
    for event in _flattened(transcript.events()):
        if isinstance(event, ToolResult) and event.call_id in by_call:
            by_call[event.call_id].stopped = event.outcome in ("blocked", "refused")
        elif isinstance(event, ToolCall):
            at = seconds(event.at) or at
            moments.append(at)
            found = match(event.name, event.read(session.cwd), root)
            if found is not None:
                # A forked session starts with a copy of its parent's calls.
                identity = (event.id, event.at, found) if event.id and event.at else object()
                by_call[event.id] = walk.hits.setdefault(identity, Hit(key, at, found))
    moments = moments or [at]
    moments += walk.times.get(key, ())
    walk.times[key] = (min(moments), max(moments))


def _flattened(events: Iterable[Event]) -> Iterator[Event]:
    for event in events:
        if isinstance(event, Delegation):
            yield from _flattened(event.events)
        else:
            yield event


def seconds(text: str | None) -> float:
    """Return a transcript's time as a timestamp, or 0 if it has none."""
    moment = parse_time(text) if text else None
    return moment.timestamp() if moment else 0
