"""Reads inbox lines, which any program may have written, into clean captures."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, cast

import msgspec

from hub.errors import HubError, Invalid, TooLarge
from hub.home.ids import derived_id
from hub.home.progress import Progress, silently
from hub.inbox.capture import encode_captures
from hub.inbox.fields import MAX_SUMMARY_CHARS, clean_fields
from hub.inbox.record import Capture
from hub.inbox.redact import redact, trigger_words

MAX_LINE_BYTES = 1024 * 1024
_IS_TIME = re.compile(r"\d[\dTZ:.+-]{0,34}").fullmatch
_IS_ID = re.compile(r"C-[a-z0-9]{12}").fullmatch
_IS_UUID = re.compile(r"[0-9a-f-]{1,36}").fullmatch
_decode = msgspec.json.Decoder(dict[str, str]).decode
_BLOCK_BYTES = 200_000


@dataclass(frozen=True)
class BadLine:
    line: int
    cause: str
    text: str


@dataclass
class Lines:
    captures: list[Capture] = field(default_factory=list)
    encoded: dict[str, bytes] = field(default_factory=dict)  # by id: the clean line, ready to be written again
    bad: list[BadLine] = field(default_factory=list)

    def bytes_of(self, captures: list[Capture]) -> bytes:
        return b"\n".join([*(self.encoded[capture["id"]] for capture in captures), b""])


def read_lines(data: bytes, batch: str, progress: Progress = silently) -> Lines:
    """Return every capture once, with an id, and every unreadable line with its cause. Both are redacted."""
    found = Lines()
    copies: dict[bytes, int] = {}
    batch_name = batch.encode(errors="surrogateescape")
    source = io.BytesIO(data)
    number = 1
    while block := source.readlines(_BLOCK_BYTES):
        progress(source.tell(), len(data))
        for record, line in _read_block(block, number, found.bad):
            capture_id = record.get("id")
            if capture_id is None:
                ordinal = copies.get(line, 0) + 1
                copies[line] = ordinal
                # Without a time, the same line in a later batch is another capture.
                occasion = b"" if "ts" in record else batch_name
                capture_id = derived_id("C", b"%b\n%d\n%b" % (line, ordinal, occasion))
                record["id"] = capture_id
                line = b'{"id":"%b",%b' % (capture_id.encode(), line[1:])
            if capture_id not in found.encoded:
                found.encoded[capture_id] = line
                found.captures.append(record)
        number += len(block)
    return found


def _read_block(block: list[bytes], first: int, bad: list[BadLine]) -> Iterator[tuple[Any, bytes]]:
    """Yield the record and clean text of each line, and add unreadable lines to `bad`.

    Most lines can be copied as they are, which is what makes a large reflect quick.
    """
    plain = [_plain(raw) for raw in block]
    # One look at many summaries leaves few words, often none, to look for in each.
    words = trigger_words("\n".join([read[0]["summary"] for read in plain if read]))
    for number, (raw, read) in enumerate(zip(block, plain, strict=True), first):
        if read and not (words and _holds_secret(read[0]["summary"], words)):
            yield read
        elif line := raw.removeprefix(codecs.BOM_UTF8).strip():
            try:
                yield _cleaned(line)
            except HubError as error:
                bad.append(BadLine(number, error.cause, _masked(line)))


def _masked(line: bytes) -> str:
    return redact(line.replace(b"\0", b"").decode(errors="backslashreplace"))  # UTF-16's NULs would hide a secret


def _plain(raw: bytes) -> tuple[dict[str, str], bytes] | None:
    """Return the record and text of a line that is surely clean, but for any secret in its summary."""
    line = raw.removeprefix(codecs.BOM_UTF8).strip()
    try:
        record = _decode(line)
    except (msgspec.DecodeError, ValueError):
        return None  # `_cleaned` says what is wrong
    labels = record.copy()
    summary = labels.pop("summary", "")
    time = labels.pop("ts", "0")
    capture_id = labels.pop("id", None)
    if "session_id" in labels and _IS_UUID(labels["session_id"]):
        del labels["session_id"]
    if (
        0 < len(summary.strip()) == len(summary) <= MAX_SUMMARY_CHARS
        and "\0" not in summary
        and line.count(b'":') == len(record)  # no key twice, which could hide a secret
        and _are_clean(tuple(labels.items()))
        and _IS_TIME(time)
        and (capture_id is None or _IS_ID(capture_id))
    ):
        return record, line
    return None


@lru_cache(maxsize=4096)
def _are_clean(labels: tuple[tuple[str, str], ...]) -> bool:
    """Return whether cleaning leaves these labels unchanged. Cached, because they repeat."""
    given = dict(labels, summary="-")
    try:
        return clean_fields(given) == given
    except HubError:
        return False


def _holds_secret(summary: str, words: list[str]) -> bool:
    return any(map(summary.lower().__contains__, words)) and redact(summary) != summary


def _cleaned(line: bytes) -> tuple[Any, bytes]:
    if len(line) > MAX_LINE_BYTES:
        raise TooLarge("line_too_long", "The line is over 1 MiB.", "")
    try:
        record = json.loads(line.decode())
    except UnicodeDecodeError:
        raise Invalid("not_utf8", "The line is not UTF-8.", "") from None
    except (ValueError, RecursionError) as error:
        problem = getattr(error, "msg", "it is too deep")
        raise Invalid("invalid_json", f"The line is not JSON: {problem}.", "") from None
    if not isinstance(record, dict):
        raise Invalid("invalid_json", "The line is not a JSON object.", "")
    fields = cast(Capture, clean_fields({key.lower(): value for key, value in record.items()}))
    return fields, encode_captures([fields])[:-1]
