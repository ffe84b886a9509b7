"""Cursor's agent transcripts. They hold no ids, no folder and no results of tools, and a time only in a prompt."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, islice

from hub.clients.cursor.hooks import DIALECT
from hub.clients.cursor.workspaces import workspace_named
from hub.clients.events import AgentText, Event, ToolCall, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState, digest
from hub.clients.prompts import typed_text
from hub.clients.registry import CLIENTS, DRAFTING_PREFIX
from hub.clients.values import Record, label, part, parts, text_of, word
from hub.home.clock import iso

BOOKKEEPING_KEYS = ()
KINDS = frozenset(("user", "assistant", "tool", "metadata", "turn_ended"))
_TRANSCRIPTS = "agent-transcripts"
_HIDDEN_THOUGHTS = "[REDACTED]"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TIME = re.compile(  # Tuesday, Oct 27, 2026, 2:50 PM (UTC-4)
    rf"<timestamp>\w+, ({'|'.join(_MONTHS)})[a-z]* (\d\d?), (\d{{4}}), (\d\d?):(\d\d)\s([AP])M "
    r"\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)


def folders() -> list[str]:
    tops = [CLIENTS["cursor"].path(), os.environ.get("CURSOR_DATA_DIR")]
    return [os.path.join(os.path.expanduser(top), "projects") for top in tops if top]


def is_side_file(steps: list[str]) -> bool:
    return steps[1:2] != [_TRANSCRIPTS] or DRAFTING_PREFIX in steps[0]


def kind_of(record: Record) -> str:
    return word(record.get("role")) or word(record.get("type"))


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    if "role" not in record or "type" in record or "content" not in part(record.get("message")):
        return None
    above, found, below = path.rpartition(f"{os.sep}{_TRANSCRIPTS}{os.sep}")
    times = (_time(_text(each)) for each in chain([record], islice(following, 5)) if each.get("role") == "user")
    return TranscriptHeader(
        client="cursor",
        id=label(os.path.basename(path).partition(".")[0]) or "",
        cwd=workspace_named(os.path.basename(above)) if found else None,
        started=next(filter(None, times), None) or _last_changed(path),
        subagent=bool(found) and "subagents" in below.split(os.sep),
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    for record in records:
        text = _text(record)
        if record.get("role") == "user":
            at = _time(text)
            if typed := _typed(text):
                yield UserTurn(f"{session.id}:{digest(f'{at} {typed}')}", typed, at or session.started)
        elif record.get("role") == "assistant":
            if said := text.replace(_HIDDEN_THOUGHTS, "").strip():
                yield AgentText(f"{session.id}:{digest(said)}", said, None)
            blocks = parts(part(record.get("message")).get("content"))
            for call in (_call(block) for block in blocks if block.get("type") == "tool_use"):
                yield call
                yield ToolResult(call.id, "unknown")


def _text(record: Record) -> str:
    return text_of(part(record.get("message")).get("content"))


def _typed(text: str) -> str:
    """Return the query, without the attachments and remarks around it."""
    _, is_marked, rest = text.partition("<user_query>")
    if is_marked:
        return typed_text(rest.rpartition("</user_query>")[0] or rest)
    return "" if text.lstrip().startswith("<") else typed_text(text)


def _call(block: Record) -> ToolCall:
    given = block.get("input")
    arguments = {"patch": given} if isinstance(given, str) else DIALECT.arguments(part(given))
    return ToolCall("", DIALECT.tool(word(block.get("name"))), arguments, None)


def _time(text: str) -> str | None:
    found = _TIME.search(text.partition("<user_query>")[0])
    if not found:
        return None
    month, day, year, hour, minute, half, sign, hours, minutes = found.groups()
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    try:
        of_day = int(hour) % 12 + (12 if half == "P" else 0)
        local = datetime(int(year), _MONTHS.index(month) + 1, int(day), of_day, int(minute), tzinfo=UTC)
        return iso(local + offset if sign == "-" else local - offset)
    except (ValueError, OverflowError):
        return None


def _last_changed(path: str) -> str | None:
    try:
        return iso(os.stat(path).st_mtime)
    except OSError:
        return None
