"""Finds the four clients' past sessions and streams what happened in them.

for transcript in past_sessions():
    for call in transcript.tool_calls():
        seen = call.read(transcript.session.cwd)
        print(call.at, seen.line, seen.paths)
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from hub.transcripts import claude, codex, gemini, pi
from hub.transcripts.events import Delegation, Event, Session, ToolCall, UserTurn
from hub.transcripts.records import Lines

DRAFTING_PREFIX = "chain-drafting-"
_READERS = {"claude": claude, "codex": codex, "gemini": gemini, "pi": pi}
_HEADER_RECORDS = 200
_LANDMARK_BYTES = 1024


@dataclass(frozen=True)
class Transcript:
    path: str
    session: Session

    def events(self, lines: Lines | None = None) -> Iterator[Event]:
        """Everything in order. Pass `lines` to start at an offset and to learn where the reading stopped."""
        for event in _READERS[self.session.client].events(lines or Lines(self.path), self.session):
            if not (self.session.subagent and isinstance(event, UserTurn) and not event.in_dialog):
                yield event

    def reading(self, position: str = "", reached: Callable[[int], None] | None = None) -> "Reading":
        """What happened since an earlier reading's `position`. `reached` is told how many bytes have been read."""
        return Reading(self, position, reached)

    def tool_calls(self) -> Iterator[ToolCall]:
        """What the agent and its subagents tried to do, whether or not it was allowed."""
        return _calls(self.events())

    @property
    def is_drafting(self) -> bool:
        """Whether Chain itself started this session, to have a rule worded."""
        folders = [*(self.session.cwd or "").split(os.sep), *self.path.split(os.sep)[-3:-1]]
        return any(name.startswith(DRAFTING_PREFIX) for name in folders)


class Reading:
    """One pass over a transcript. `position` and `unreadable` are final once its events have been taken."""

    def __init__(self, transcript: Transcript, position: str, reached: Callable[[int], None] | None) -> None:
        number, landmark, *_ = [*position.split(), "", ""]
        offset = int(number) if number.isdecimal() else 0
        self.restarted = not offset or landmark != _landmark_at(transcript.path, offset)
        self._transcript = transcript
        self._lines = Lines(transcript.path, 0 if self.restarted else offset, reached)

    def __iter__(self) -> Iterator[Event]:
        return self._transcript.events(self._lines)

    @property
    def position(self) -> str:
        return f"{self._lines.offset} {_landmark_at(self._transcript.path, self._lines.offset)}"

    @property
    def unreadable(self) -> int:
        return self._lines.unreadable


def _landmark_at(path: str, offset: int) -> str:
    """A digest of the bytes before an offset. If it changes, the file was rewritten and not just added to."""
    with open(path, "rb") as file:
        file.seek(max(0, offset - _LANDMARK_BYTES))
        return hashlib.blake2b(file.read(min(offset, _LANDMARK_BYTES)), digest_size=8).hexdigest()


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
