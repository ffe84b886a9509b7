"""Reads inbox lines, which any program may have written, into clean captures."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, cast

from hub.errors import HubError, Invalid, TooLarge
from hub.home.ids import derived_id
from hub.home.progress import Progress, silently
from hub.inbox.capture import encode_captures
from hub.inbox.fields import MAX_FIELD_CHARS, MAX_SUMMARY_CHARS, clean_fields
from hub.inbox.record import Capture
from hub.inbox.redact import redact, trigger_words

MAX_LINE_BYTES = 1024 * 1024
_PLAIN_FIELDS = frozenset(("id", "ts", "event", "skill_slug", "summary", "repo_hint", "project_key", "session_id"))
_PLAIN_EVENTS = frozenset(("success", "failure", "correction", "note"))
_BLOCK = 500


@dataclass(frozen=True)
class BadLine:
    line: int
    cause: str
    text: str


@dataclass
class Lines:
    captures: list[Capture] = field(default_factory=list)
    encoded: dict[str, str] = field(default_factory=dict)  # by id: the clean line, ready to be written again
    bad: list[BadLine] = field(default_factory=list)

    def bytes_of(self, captures: list[Capture]) -> bytes:
        return "".join(f"{self.encoded[capture['id']]}\n" for capture in captures).encode()


def read_lines(data: bytes, batch: str, progress: Progress = silently) -> Lines:
    """Every capture once, with an id, and every unreadable line with its cause. Both are redacted."""
    found = Lines()
    copies: Counter[str] = Counter()
    lines = data.decode(errors="surrogateescape").split("\n")  # splitlines() would also cut at U+2028
    for start in range(0, len(lines), _BLOCK):
        progress(start, len(lines))
        block = lines[start : start + _BLOCK]
        # One look at many lines leaves few words, often none, to look for in each.
        words = trigger_words("\n".join(block).replace('"project_key"', ""))
        for number, raw in enumerate(block, start + 1):
            if not (line := raw.strip().lstrip("\ufeff")):
                continue
            try:
                record, line = _read_line(line, words)
            except HubError as error:
                text = line.encode(errors="surrogateescape").decode(errors="backslashreplace")
                found.bad.append(BadLine(number, error.cause, redact(text)))
                continue
            if "id" not in record:
                copies[line] = ordinal = copies.get(line, 0) + 1
                record["id"] = derived_id("C", f"{line}\n{ordinal}\n{'' if 'ts' in record else batch}".encode())
                line = f'{{"id":"{record["id"]}",{line[1:]}'
            if record["id"] not in found.encoded:
                found.encoded[record["id"]] = line
                found.captures.append(cast(Capture, record))
    return found


def _read_line(line: str, words: list[str]) -> tuple[dict[str, Any], str]:
    if len(line) > MAX_LINE_BYTES:
        raise TooLarge("line_too_long", "The line is over 1 MiB.", "")
    try:
        if not line.isascii():
            line.encode()
        record = json.loads(line)
    except UnicodeEncodeError:
        raise Invalid("not_utf8", "The line is not UTF-8.", "") from None
    except (ValueError, RecursionError) as error:
        raise Invalid("invalid_json", f"The line is not JSON: {getattr(error, 'msg', 'it is too deep')}.", "") from None
    if not isinstance(record, dict):
        raise Invalid("invalid_json", "The line is not a JSON object.", "")
    if _is_clean(record, line, words):
        return record, line
    fields = clean_fields({key.lower(): value for key, value in record.items()})
    return fields, encode_captures([cast(Capture, fields)]).decode()[:-1]


def _is_clean(record: dict[str, Any], line: str, words: list[str]) -> bool:
    """Whether the line can be copied as it is. Most can, and that is what makes a large reflect quick."""
    if "\\u" in line or len(line) > min(MAX_FIELD_CHARS, MAX_SUMMARY_CHARS) or not _PLAIN_FIELDS.issuperset(record):
        return False
    if set(map(type, record.values())) != {str} or record.get("event") not in _PLAIN_EVENTS:
        return False
    if "skill_slug" not in record or not record.get("summary", "").strip():
        return False
    if "id" in record and not (record["id"][:2] == "C-" and len(record["id"]) == 14 and record["id"][2:].isalnum()):
        return False
    return not words or not any(map(line.replace('"project_key"', "").lower().__contains__, words))
