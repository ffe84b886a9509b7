"""Reads inbox lines, which any program may have written, into clean captures."""

import codecs
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import msgspec

from hub.errors import HubError, Invalid, TooLarge
from hub.home.ids import derived_id, derived_ids
from hub.home.progress import Progress, silently
from hub.inbox.capture import encode_captures
from hub.inbox.fields import clean_fields
from hub.inbox.record import Capture
from hub.inbox.redact import redact
from hub.inbox.screening import in_doubt

MAX_LINE_BYTES = 1024 * 1024
_decode = msgspec.json.Decoder(dict[str, str]).decode
_encoder = msgspec.json.Encoder()
_BLOCK_BYTES = 300_000
_FIRST = b"\n1\n"  # after a line, in the material of its id: which copy it is


@dataclass(frozen=True)
class BadLine:
    line: int
    cause: str
    text: str


@dataclass
class Lines:
    captures: list[Capture]
    bad: list[BadLine]

    @property
    def ids(self) -> set[str]:
        return {capture["id"] for capture in self.captures}


def as_lines(captures: list[Capture]) -> bytes:
    """Return a line for each capture: `encode_captures` for many, where loading msgspec pays."""
    return _encoder.encode_lines(captures)


def in_pieces(captures: list[Capture]) -> Iterator[bytes]:
    """Yield the same lines, a few at a time. Fresh memory for a large batch would cost more than encoding it."""
    for start in range(0, len(captures), 500):
        yield as_lines(captures[start : start + 500])


def read_lines(data: bytes, batch: str, progress: Progress = silently) -> Lines:
    """Return every capture once, with an id, and every unreadable line with its cause. Both are redacted."""
    by_id: dict[str, Capture] = {}
    bad: list[BadLine] = []
    copies: dict[str, int] = {}  # by the id of the first
    source = io.BytesIO(data)
    number = 1
    while block := source.readlines(_BLOCK_BYTES):
        progress(source.tell(), len(data))
        records, lines = _read_block(block, number, bad)
        _give_ids(records, lines, batch, copies)
        for record in records:
            by_id.setdefault(record["id"], record)
        number += len(block)
    return Lines(list(by_id.values()), bad)


def _read_block(block: list[bytes], first: int, bad: list[BadLine]) -> tuple[list[Any], list[bytes]]:
    """Return the clean records of these lines, and the clean text of each. Add unreadable lines to `bad`."""
    lines = [raw.removeprefix(codecs.BOM_UTF8).strip() for raw in block]
    records: list[Any] = list(map(_texts_by_name, lines))
    for position in sorted(in_doubt(records)):
        line = lines[position]
        records[position] = None
        lines[position] = b""
        if not line:
            continue
        try:
            records[position], lines[position] = _cleaned(line)
        except HubError as error:
            bad.append(BadLine(first + position, error.cause, _masked(line)))
    return list(filter(None, records)), list(filter(None, lines))


def _texts_by_name(line: bytes) -> dict[str, str]:
    """Return the fields of a line whose values are all text. Any other line gives none, and is left to `_cleaned`."""
    try:
        return _decode(line)
    except (msgspec.DecodeError, ValueError):
        return {}


def _give_ids(records: list[Any], lines: list[bytes], batch: str, copies: dict[str, int]) -> None:
    """Give each record that has no id one that follows from its line, and from how often that line came before."""
    # Without a time, the same line in a later batch is another capture.
    undated = _FIRST + batch.encode(errors="surrogateescape")
    nameless = [record for record in records if "id" not in record]
    materials = [
        line + (_FIRST if "ts" in record else undated)
        for record, line in zip(records, lines, strict=True)
        if "id" not in record
    ]
    for record, material, first_id in zip(nameless, materials, derived_ids("C", materials), strict=True):
        if first_id in copies:
            copies[first_id] += 1
            record["id"] = derived_id("C", material.replace(_FIRST, b"\n%d\n" % copies[first_id], 1))
        else:
            copies[first_id] = 1
            record["id"] = first_id


def _masked(line: bytes) -> str:
    return redact(line.replace(b"\0", b"").decode(errors="backslashreplace"))  # UTF-16's NULs would hide a secret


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
