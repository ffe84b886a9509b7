"""OpenCode's sessions, which are rows of a database."""

from collections.abc import Iterable, Iterator

from hub.clients.events import AgentText, Event, ToolCall, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.opencode.hooks import DIALECT
from hub.clients.opencode.tables import HEADER, OpenCodeTables
from hub.clients.prompts import typed_text
from hub.clients.values import Record, label, part, parts, word
from hub.home.clock import iso

BOOKKEEPING_KEYS = ()
TABLES = OpenCodeTables()
_PARTS = "text tool reasoning file agent subtask step-start step-finish snapshot patch retry compaction"
KINDS = frozenset((HEADER, "user", "assistant", *_PARTS.split()))
_REJECTED = "The user rejected permission"
_FEEDBACK = "with the following feedback: "
_BLOCKED = ("[chain]", "The user has specified a rule which prevents")
_LAST_MILLISECOND = 253_402_300_800_000  # of the year 9999


def folders() -> list[str]:
    return []


def is_side_file(steps: list[str]) -> bool:
    return False


def kind_of(record: Record) -> str:
    """Return a message's role, or the type of a part in it that is not known."""
    types = (word(block.get("type")) for block in parts(record.get("parts")))
    return next((kind for kind in types if kind not in KINDS), word(record.get("role") or record.get("type")))


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    if record.get("type") != HEADER:
        return None
    # `opencode run` forbids its sessions what would need a person to answer.
    is_headless = '"plan_enter"' in word(record.get("permission"))
    return TranscriptHeader(
        client="opencode",
        id=label(record.get("id")) or "",
        cwd=label(record.get("directory")),
        started=_time(record.get("time_created")),
        subagent=bool(record.get("parent_id")),
        channel="headless" if is_headless else "unknown",
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    for message in records:
        at = _time(message.get("created"))
        key = str(message.get("created"))  # a fork gives its copies new ids, and keeps their times
        blocks = parts(message.get("parts"))
        if message.get("role") == "user":
            if text := _typed(blocks, session):
                yield UserTurn(key, text, at, channel=session.channel)
        elif message.get("role") == "assistant" and message.get("summary") is not True:
            for block in blocks:
                yield from _answer(block, key, at)


def _typed(blocks: list[Record], session: TranscriptHeader) -> str:
    text = "\n".join(word(block.get("text")) for block in blocks if _is_typed(block))
    if session.channel == "headless" and text.startswith('"') and text.endswith('"'):
        text = text[1:-1].replace('\\"', '"')  # `opencode run` quotes an argument that has spaces
    return typed_text(text)


def _is_typed(block: Record) -> bool:
    """Tell the person's words from added text, and from a command's prompt, which Chain's plugin marks."""
    is_added = block.get("synthetic") or block.get("ignored") or "command" in part(block.get("metadata"))
    return block.get("type") == "text" and not is_added


def _answer(block: Record, key: str, at: str | None) -> Iterator[Event]:
    if block.get("type") == "text" and (text := word(block.get("text"))):
        yield AgentText(key, text, at)
    if block.get("type") != "tool":
        return
    state = part(block.get("state"))
    call_id = word(block.get("callID"))
    yield ToolCall(call_id, DIALECT.tool(word(block.get("tool"))), DIALECT.arguments(part(state.get("input"))), at)
    if state.get("status") == "completed":
        has_failed = part(state.get("metadata")).get("exit", 0) != 0
        yield ToolResult(call_id, "failed" if has_failed else "ok", word(state.get("output")))
    elif state.get("status") == "error":
        yield from _failure(call_id, word(state.get("error")), key, at)


def _failure(call_id: str, error: str, key: str, at: str | None) -> Iterator[Event]:
    if not error.startswith(_REJECTED):
        yield ToolResult(call_id, "blocked" if error.startswith(_BLOCKED) else "failed", error)
        return
    yield ToolResult(call_id, "refused")
    if reason := typed_text(error.partition(_FEEDBACK)[2]):
        yield UserTurn(f"{key} {call_id}", reason, at, in_dialog=True)


def _time(milliseconds: object) -> str | None:
    if isinstance(milliseconds, int) and 0 < milliseconds < _LAST_MILLISECOND:
        return iso(milliseconds / 1000)
    return None
