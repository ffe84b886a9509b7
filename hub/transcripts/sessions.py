"""Finds the four clients' past sessions and streams what happened in them.

for transcript in past_sessions():
    for call in transcript.tool_calls():
        seen = call.read(transcript.session.cwd)
        print(call.at, seen.line, seen.paths)
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from hub.clients.events import Delegation, Event, ToolCall, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import without_programs
from hub.clients.records import JsonLines, Reached, first_bytes, landmark_at, open_records
from hub.clients.registry import CLIENTS

DRAFTING_PREFIX = "chain-drafting-"
_READERS = {name: client.module("transcript") for name, client in CLIENTS.items()}
_HEADER_RECORDS = 200
_SESSION_NAME = re.compile(r".*\.jsonl(?:\.zst)?|(?:session|rollout)-[^.]*\.json", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Transcript:
    path: str
    session: TranscriptHeader

    def events(self) -> Iterator[Event]:
        """Everything in order."""
        return iter(self.reading())

    def reading(self, position: str = "", reached: Reached | None = None) -> "Reading":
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

    def __init__(self, transcript: Transcript, position: str, reached: Reached | None) -> None:
        words = position.split()
        offset = int(words[0]) if len(words) > 1 and words[0].isdecimal() else 0
        if offset and words[1] != landmark_at(transcript.path, offset):
            offset = 0
        self._session = transcript.session
        self._records = open_records(transcript.path, offset, reached)
        self.restarted = self._records.offset == 0
        self._memory = ReaderState() if self.restarted else ReaderState.from_words(words[2:])

    def __iter__(self) -> Iterator[Event]:
        events = _READERS[self._session.client].events(self._records, self._session, self._memory)
        for event in without_programs(events, self._memory):
            if not (self._session.subagent and isinstance(event, UserTurn) and not event.in_dialog):
                yield event

    @property
    def position(self) -> str:
        offset = self._records.offset
        return " ".join([str(offset), landmark_at(self._records.path, offset), *self._memory.words()])

    @property
    def unreadable(self) -> int:
        return self._records.unreadable


def open_transcript(path: str) -> Transcript | None:
    """The session in a file, known by its content. None if no client wrote it, or it holds no message yet."""
    path = os.path.abspath(path)
    header = islice(open_records(path), _HEADER_RECORDS)
    for record in header:
        for reader in _READERS.values():
            if session := reader.session(record, header, path):
                return Transcript(path, session)
    return None


def is_unstarted(path: str) -> bool:
    """Whether a file is blank, or holds only the bookkeeping that Claude Code writes before the first message."""
    start = first_bytes(path)
    first = next(iter(JsonLines(path)), {}) if start.startswith(b"{") else {}
    return not start or not first.keys().isdisjoint(("sessionId", "leafUuid", "messageId"))


def transcript_files(folders: Iterable[str] | None = None) -> list[str]:
    """The files under the folders that should be sessions; by default, where the clients keep theirs.

    A folder that may not be read is listed in place of its files, so that opening it tells why they are missing.
    """
    owners = {os.path.abspath(top): client for client, reader in _READERS.items() for top in reader.folders()}
    found: set[str] = set()
    errors: list[OSError] = []
    for top in owners if folders is None else folders:
        for folder, _, names in os.walk(top, onerror=errors.append):
            paths = (os.path.join(folder, name) for name in names if _SESSION_NAME.fullmatch(name))
            found.update(path for path in paths if os.path.isfile(path) and not _is_side_file(path, owners))
    current = [path for path in found if _successor(path) not in found]
    closed = {error.filename for error in errors if isinstance(error, PermissionError)}
    return sorted([*current, *closed])


def past_sessions(files: Iterable[str] | None = None) -> Iterator[Transcript]:
    """Each readable session. Only its first lines are read until its events are asked for."""
    for path in transcript_files() if files is None else files:
        try:
            transcript = open_transcript(path)
        except OSError:
            continue
        if transcript and not transcript.is_drafting:
            yield transcript


def _is_side_file(path: str, owners: dict[str, str]) -> bool:
    for top, client in owners.items():
        if path.startswith(top + os.sep) and _READERS[client].is_side_file(path[len(top) + 1 :].split(os.sep)):
            return True
    return False


def _successor(path: str) -> str | None:
    """To resume a compressed or whole-file session, a client copies it into plain lines beside it."""
    if path.endswith(".zst"):
        return path.removesuffix(".zst")
    return path + "l" if path.endswith(".json") else None


def _calls(events: Iterable[Event]) -> Iterator[ToolCall]:
    for event in events:
        if isinstance(event, ToolCall):
            yield event
        elif isinstance(event, Delegation):
            yield from _calls(event.events)
