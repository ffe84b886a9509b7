"""Finds the four clients' past sessions and streams what happened in them.

for transcript in past_sessions():
    for call in transcript.tool_calls():
        seen = call.read(transcript.session.cwd)
        print(call.at, seen.line, seen.paths)
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from hub.transcripts import claude, codex, gemini, pi
from hub.transcripts.events import Delegation, Event, Session, ToolCall, UserTurn
from hub.transcripts.records import Lines

DRAFTING_PREFIX = "chain-drafting-"
_READERS = {"claude": claude, "codex": codex, "gemini": gemini, "pi": pi}
_HEADER_RECORDS = 200


@dataclass(frozen=True)
class Transcript:
    path: str
    session: Session

    def events(self, lines: Lines | None = None) -> Iterator[Event]:
        """Everything in order. Pass `lines` to start at an offset and to learn where the reading stopped."""
        for event in _READERS[self.session.client].events(lines or Lines(self.path), self.session):
            if not (self.session.subagent and isinstance(event, UserTurn) and not event.in_dialog):
                yield event

    def tool_calls(self) -> Iterator[ToolCall]:
        """What the agent and its subagents tried to do, whether or not it was allowed."""
        return _calls(self.events())

    @property
    def is_drafting(self) -> bool:
        """Whether Chain itself started this session, to have a rule worded."""
        folders = [*(self.session.cwd or "").split(os.sep), *self.path.split(os.sep)[-3:-1]]
        return any(name.startswith(DRAFTING_PREFIX) for name in folders)


def open_transcript(path: str) -> Transcript | None:
    """The session in a file, known by its content. None if no client wrote it, or it holds no message yet."""
    path = os.path.abspath(path)
    for record in islice(Lines(path), _HEADER_RECORDS):
        for reader in _READERS.values():
            if session := reader.session(record, path):
                return Transcript(path, session)
    return None


def is_unstarted(path: str) -> bool:
    """Whether a file is blank, or holds only the bookkeeping that Claude Code writes before the first message."""
    with open(path, "rb") as file:
        start = file.read(4096).removeprefix(b"\xef\xbb\xbf").strip()
    first = next(iter(Lines(path)), {}) if start.startswith(b"{") else {}
    return not start or not first.keys().isdisjoint(("sessionId", "leafUuid", "messageId"))


def transcript_files(folders: Iterable[str] | None = None) -> list[str]:
    """The JSON Lines files under the folders; by default, where the clients keep their sessions."""
    tops = [reader.folder() for reader in _READERS.values()] if folders is None else folders
    found = (os.path.join(folder, name) for top in tops for folder, _, names in os.walk(top) for name in names)
    return sorted(path for path in found if path.lower().endswith(".jsonl") and os.path.isfile(path))


def past_sessions(files: Iterable[str] | None = None) -> Iterator[Transcript]:
    """Each readable session. Only its first lines are read until its events are asked for."""
    for path in transcript_files() if files is None else files:
        try:
            transcript = open_transcript(path)
        except OSError:
            continue
        if transcript and not transcript.is_drafting:
            yield transcript


def _calls(events: Iterable[Event]) -> Iterator[ToolCall]:
    for event in events:
        if isinstance(event, ToolCall):
            yield event
        elif isinstance(event, Delegation):
            yield from _calls(event.events)
