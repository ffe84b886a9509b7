"""The three ways in which clients store a session: JSON Lines, the same compressed, and one JSON document."""

import errno
import hashlib
import json
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from hub.clients.values import Record, part

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LINE_BYTES = 16 << 20
MAX_DOCUMENT_BYTES = 128 << 20
MAX_UNPACKED_BYTES = 1 << 30
_MAX_RATIO = 1000  # how much a compressed file may grow, beyond the two longest lines
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LANDMARK_BYTES = 1024
_AT_THE_START = "-"

Reached = Callable[[int], None]


class Unreadable(OSError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(errno.EINVAL, cause, path)


class Records(ABC):
    """A file's records, once. `offset` is where a later reading can go on: 0 if it has to start again."""

    def __init__(self, path: str, offset: int = 0, reached: Reached | None = None) -> None:
        self.path = path
        self.offset = offset
        self.unreadable = 0  # lines
        self._reached = reached
        self._megabytes = offset >> 20

    @abstractmethod
    def __iter__(self) -> Iterator[Record]: ...

    def landmark(self) -> str:
        return landmark_at(self.path, self.offset) if self.offset else _AT_THE_START

    def _report(self, done: int) -> None:
        if self._reached and done >> 20 != self._megabytes:
            self._megabytes = done >> 20
            self._reached(done)


class JsonLines(Records):
    """A record to a line. Reading stops before an unfinished one, which the client may still be writing."""

    def __iter__(self) -> Iterator[Record]:
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            for record, is_finished in _lines(file.readline):
                if record is None and not is_finished:
                    return
                self.offset = file.tell()
                self._report(self.offset)
                if record is None:
                    self.unreadable += 1
                elif record:
                    yield record


class CompressedLines(Records):
    def __iter__(self) -> Iterator[Record]:
        with open(self.path, "rb") as packed, zstd.ZstdFile(packed) as file:
            room = min(MAX_UNPACKED_BYTES, 2 * MAX_LINE_BYTES + _MAX_RATIO * os.path.getsize(self.path))

            def readline(most: int) -> bytes:
                try:
                    line: bytes = file.readline(most)
                except (zstd.ZstdError, EOFError):
                    raise Unreadable(self.path, "The compressed data is damaged or cut short") from None
                if file.tell() > room:
                    raise Unreadable(self.path, "It unpacks to over 1 GiB or 1,000 times its size; unpack it yourself")
                return line

            for record, _ in _lines(readline):
                self._report(packed.tell())
                if record is None:
                    self.unreadable += 1
                elif record:
                    yield record


class Document(Records):
    """A whole session as one JSON value, read as later versions write it in lines: a header, then the messages."""

    def __iter__(self) -> Iterator[Record]:
        document = self._load()
        if "sessionId" in document:  # Gemini CLI
            messages = document.pop("messages", None)
            yield document
        else:  # Codex
            messages = document.get("items")
            yield part(document.get("session"))
        for message in messages if isinstance(messages, list) else ():
            if isinstance(message, dict):
                yield message
            else:
                self.unreadable += 1

    def _load(self) -> Record:
        size = os.path.getsize(self.path)
        if size > MAX_DOCUMENT_BYTES:
            raise Unreadable(self.path, "It is one JSON document of over 128 MiB")
        with open(self.path, "rb") as file:
            document = _parsed(file.read())
        if document is None:
            raise Unreadable(self.path, "The JSON is damaged, cut short or not in UTF-8")
        self._report(size)
        return document


def open_records(path: str, offset: int = 0, reached: Reached | None = None) -> Records:
    """Choose the reader for a file. Only plain lines can be read from an offset."""
    with open(path, "rb") as file:
        start = file.read(len(_ZSTD_MAGIC))
    if start == _ZSTD_MAGIC:
        return CompressedLines(path, 0, reached)
    if path.lower().endswith(".json") and _is_document(path):
        return Document(path, 0, reached)
    return JsonLines(path, offset, reached)


def landmark_at(path: str, offset: int) -> str:
    """Digest the bytes before an offset. If the digest changes, the file was rewritten and not just added to."""
    with open(path, "rb") as file:
        file.seek(max(0, offset - _LANDMARK_BYTES))
        return hashlib.blake2b(file.read(min(offset, _LANDMARK_BYTES)), digest_size=8).hexdigest()


def first_bytes(path: str) -> bytes:
    """Return the start of a file's text, after any byte order mark and blank lines."""
    with open(path, "rb") as file:
        return file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()


def first_record(path: str) -> Record:
    return next(iter(JsonLines(path)), {})


def _is_document(path: str) -> bool:
    """Tell one JSON document from JSON Lines saved as `.json`, whose first line is a record without messages."""
    start = first_bytes(path)
    first = _parsed(start.partition(b"\n")[0])
    if first is not None:
        return "messages" in first or "items" in first
    if not start.startswith(b"{"):
        return False
    return b"\n" in start or "type" not in first_record(path)  # the first line may just be a long one


def _lines(readline: Callable[[int], bytes]) -> Iterator[tuple[Record | None, bool]]:
    """Yield each line's record (None if it is damaged or too long), and whether the line has its end."""
    while line := readline(MAX_LINE_BYTES):
        record = _parsed(line) if len(line) < MAX_LINE_BYTES else None
        while len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            line = readline(MAX_LINE_BYTES)
        yield record, line.endswith(b"\n")


def _parsed(data: bytes) -> Record | None:
    try:
        text = data.decode("utf-8-sig").strip()
        value = json.loads(text) if text else {}
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
