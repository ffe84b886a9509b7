"""Finds the clients' past sessions and streams what happened in them.

Each client's `transcript` module has:

- `folders()`: where its sessions are kept, and `is_side_file(steps)`: which paths below there are none;
- `session(record, following, path)`: the header, if this record shows that the file is the client's;
- `events(records, session, memory)`: what happened;
- `BOOKKEEPING_KEYS`: the keys of what it writes before a session's first message;
- `KINDS`: the kinds of record that it is known to write, and `kind_of(record)` if that is not their `type`;
- `TABLES`, only if it keeps its sessions in a database: how they lie there.

SpecStory's histories, which are copies of any client's sessions, are read too.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from hub.clients.database import StoredSession, Tables, is_database, session_paths
from hub.clients.events import Event, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import without_programs
from hub.clients.records import Reached, Records, first_bytes, first_record, landmark_at, open_records
from hub.clients.registry import CLIENTS, DRAFTING_PREFIX
from hub.clients.values import Record, word
from hub.transcripts.specstory import reader as specstory
from hub.transcripts.specstory.files import is_history
from hub.transcripts.specstory.markdown import Sections

_READERS = {name: client.module("transcript") for name, client in CLIENTS.items()}
_TABLES: list[Tables] = [reader.TABLES for reader in _READERS.values() if hasattr(reader, "TABLES")]
_HEADER_RECORDS = 200
_SESSION_NAME = re.compile(r".*\.jsonl(?:\.zst)?|(?:session|rollout)-[^.]*\.json", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Transcript:
    path: str
    session: TranscriptHeader

    def events(self) -> Iterator[Event]:
        return iter(self.reading())

    def reading(self, position: str = "", reached: Reached | None = None) -> "Reading":
        """Read on from an earlier reading's `position`. `reached` is told how many bytes have been read."""
        return Reading(self, position, reached)

    @property
    def is_history(self) -> bool:
        """Whether it is SpecStory's copy, which lies in a project, where anyone may have written it."""
        return self.session.client == specstory.NAME

    @property
    def is_drafting(self) -> bool:
        """Whether Chain itself started this session, to have a rule worded."""
        folders = [*(self.session.cwd or "").split(os.sep), *self.path.split(os.sep)[-3:-1]]
        return any(name.startswith(DRAFTING_PREFIX) for name in folders)


class Reading:
    """One pass over a transcript. What it says of itself is final once its events have been taken."""

    def __init__(self, transcript: Transcript, position: str, reached: Reached | None) -> None:
        words = position.split()
        offset = int(words[0]) if len(words) > 1 and words[0].isdecimal() else 0
        if offset and words[1] != landmark_at(transcript.path, offset):
            offset = 0
        self._session = transcript.session
        if transcript.is_history:
            self._reader = specstory
            self._records: Records = Sections(transcript.path, 0, reached)
        else:
            self._reader = _READERS[self._session.client]
            self._records = _records(transcript.path, offset, reached)
        self.unknown: Counter[str] = Counter()  # records, by their kind
        self.was_understood = False  # something in it was read as a message or a call
        self.restarted = self._records.offset == 0
        self._memory = ReaderState() if self.restarted else ReaderState.from_words(words[2:])

    def __iter__(self) -> Iterator[Event]:
        events = self._reader.events(self._counted(), self._session, self._memory)
        for event in without_programs(events, self._memory):
            self.was_understood = True
            is_from_parent = self._session.subagent and isinstance(event, UserTurn) and not event.in_dialog
            if not is_from_parent:
                yield event

    @property
    def position(self) -> str:
        return " ".join([str(self._records.offset), self._records.landmark(), *self._memory.words()])

    @property
    def unreadable(self) -> int:
        return self._records.unreadable

    def _counted(self) -> Iterator[Record]:
        """Pass on every record, and count those of a kind that the reader does not know."""
        known = getattr(self._reader, "KINDS", None)
        kind_of = getattr(self._reader, "kind_of", lambda record: word(record.get("type")))
        for record in self._records:
            if known is not None and (kind := kind_of(record)) not in known:
                self.unknown[kind] += 1
            yield record


def open_transcript(path: str) -> Transcript | None:
    """Recognise a session by its content. Return None if no client wrote it, or it holds no message yet."""
    path = os.path.abspath(path)
    if is_database(path):
        stored_sessions(path)  # to tell why it cannot be read
        return None
    if copied := specstory.session(path):
        return Transcript(path, copied)
    header = islice(_records(path), _HEADER_RECORDS)
    for record in header:
        for reader in reversed(_READERS.values()):  # a newer client's form may extend an older one's
            if session := reader.session(record, header, path):
                return Transcript(path, session)
    return None


def status_of(path: str) -> os.stat_result:
    """Return a session's size and time, whether it is a file or lies in a database."""
    try:
        return os.stat(path)
    except NotADirectoryError:
        return _stored(path).status()


def stored_sessions(database: str) -> list[str]:
    """List the sessions in a database of any client's."""
    return session_paths(database, _tables_of(database))


def is_unstarted(path: str) -> bool:
    """Return whether a file is blank, or holds only what a client writes before the first message."""
    start = first_bytes(path)
    if not start.startswith(b"{"):
        return not start
    keys = first_record(path).keys()
    return any(keys & reader.BOOKKEEPING_KEYS for reader in _READERS.values())


def client_keeping(path: str) -> str | None:
    """Return the client in whose folder a file lies."""
    if is_history(path):
        return specstory.NAME
    return next((client for top, client in _owners().items() if path.startswith(top + os.sep)), None)


def transcript_files(folders: Iterable[str] | None = None) -> list[str]:
    """List the files under the folders that should be sessions; by default, where the clients keep theirs.

    A folder or database that cannot be read is listed in place of its sessions, so that opening it tells why.
    """
    owners = _owners()
    errors: list[OSError] = []
    candidates = _named_as_sessions(owners if folders is None else folders, errors)
    found = {path for path in candidates if not _is_side_file(path, owners)}
    current = [path for path in found if _successor(path) not in found]
    closed = {error.filename for error in errors if isinstance(error, PermissionError)}
    stored = _in_databases() if folders is None else ()
    return sorted([*current, *closed, *stored])


def past_sessions(files: Iterable[str] | None = None) -> Iterator[Transcript]:
    """Yield each readable session. Only its first lines are read until its events are asked for."""
    for path in transcript_files() if files is None else files:
        try:
            transcript = open_transcript(path)
        except OSError:
            continue
        if transcript and not transcript.is_drafting:
            yield transcript


def _owners() -> dict[str, str]:
    """Return the client of each folder of sessions."""
    return {os.path.abspath(top): client for client, reader in _READERS.items() for top in reader.folders()}


def _records(path: str, offset: int = 0, reached: Reached | None = None) -> Records:
    return _stored(path) if os.path.isfile(os.path.dirname(path)) else open_records(path, offset, reached)


def _stored(path: str) -> StoredSession:
    return StoredSession(path, _tables_of(os.path.dirname(path)))


def _tables_of(database: str) -> Tables:
    """Return the tables of the client that keeps this database. A copy elsewhere is taken for the first client's."""
    return next((tables for tables in _TABLES if database in tables.files()), _TABLES[0])


def _in_databases() -> Iterator[str]:
    for tables in _TABLES:
        for database in tables.files():
            try:
                yield from session_paths(database, tables)
            except OSError:
                yield database


def _named_as_sessions(tops: Iterable[str], errors: list[OSError]) -> Iterator[str]:
    for top in tops:
        for folder, _, names in os.walk(top, onerror=errors.append):
            for name in names:
                path = os.path.join(folder, name)
                if (_SESSION_NAME.fullmatch(name) or is_history(path)) and os.path.isfile(path):
                    yield path


def _is_side_file(path: str, owners: dict[str, str]) -> bool:
    for top, client in owners.items():
        below = path.removeprefix(top + os.sep)
        if below != path and _READERS[client].is_side_file(below.split(os.sep)):
            return True
    return False


def _successor(path: str) -> str | None:
    """Return the file of plain lines into which a client copies a compressed or whole-file session to resume it."""
    if path.endswith(".zst"):
        return path.removesuffix(".zst")
    return path + "l" if path.endswith(".json") else None
