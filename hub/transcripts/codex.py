"""Codex's rollouts. Only completed items count: `response_item` lines mix the user's words with injected text."""

import os
import shlex
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from hub.transcripts.events import AgentText, Event, Session, ToolCall, ToolResult, UserTurn
from hub.transcripts.records import Record, label, part, text_of, typed_text, word


def folder() -> str:
    return os.path.join(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"), "sessions")


def session(record: Record, path: str) -> Session | None:
    if record.get("type") != "session_meta":
        return None
    meta = part(record.get("payload"))
    subagent = meta.get("thread_source") == "subagent" or "subagent" in part(meta.get("source"))
    return Session(
        "codex", label(meta.get("id")) or "", label(meta.get("cwd")), label(record.get("timestamp")), subagent
    )


def events(records: Iterable[Record], session: Session) -> Iterator[Event]:
    for record in records:
        payload = part(record.get("payload"))
        if record.get("type") != "event_msg" or payload.get("type") != "item_completed":
            continue
        item, at = part(payload.get("item")), label(record.get("timestamp"))
        kind, item_id = word(item.get("type")), word(item.get("id"))
        key = f"{word(payload.get('turn_id')) or session.id} {item_id or at}"
        if kind == "UserMessage" and (text := typed_text(item.get("content"))):
            yield UserTurn(key, text, at)
        elif kind == "AgentMessage" and (text := text_of(item.get("content"))):
            yield AgentText(key, text, at)
        elif kind == "FileChange":
            yield from (ToolCall(item_id, "write", {"path": path}, at) for path in part(item.get("changes")))
        elif kind == "CommandExecution":
            workdir = unquote(word(item.get("cwd")).removeprefix("file://"))
            yield ToolCall(item_id, "shell", {"command": _command(item.get("command")), "workdir": workdir}, at)
            yield ToolResult(item_id, _outcome(item), word(item.get("aggregated_output")))
        elif kind.endswith("ToolCall"):
            yield ToolCall(item_id, word(item.get("tool")) or kind, part(item.get("arguments")), at)


def _command(given: object) -> str:
    if not isinstance(given, list):
        return word(given)
    words = list(map(word, given))
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def _outcome(item: Record) -> str:
    if item.get("status") == "declined":
        return "refused"
    return "failed" if item.get("status") == "failed" or item.get("exit_code") else "ok"
