"""Codex's rollouts, in their three forms.

The newest has completed items. The one before has `user_message` and `agent_message` events, and its tool calls only
among the `response_item` lines. The oldest has nothing but such response items, bare. Those mix the user's words with
injected text, so their messages are read only where there is nothing else.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote

from hub.clients.codex.responses import command_line, response_events
from hub.clients.events import AgentText, Channel, Event, ToolCall, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState, digest, each_once
from hub.clients.prompts import typed_text
from hub.clients.registry import CLIENTS
from hub.clients.values import Record, label, part, text_of, word

BOOKKEEPING_KEYS = ()
_KINDS = """
    compacted event_msg inter_agent_communication inter_agent_communication_metadata response_item session_meta
    token_usage_record turn_context world_state
"""
KINDS = frozenset(_KINDS.split())
_ITEMS = ("UserMessage", "AgentMessage", "CommandExecution", "FileChange")  # older forms have other items, as plans
_ROLES = {"UserMessage": "user", "AgentMessage": "assistant"}
_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>|^Current working directory: (.+)", re.MULTILINE)


def folders() -> list[str]:
    return [CLIENTS["codex"].path(name) for name in ("sessions", "archived_sessions")]


def is_side_file(steps: list[str]) -> bool:
    return False


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    at = label(record.get("timestamp"))
    if _is_bare_header(record, path):
        cwd = label(record.get("cwd")) or _cwd_in(following)
        return TranscriptHeader("codex", label(record["id"]) or "", cwd, at)
    if record.get("type") != "session_meta":
        return None
    meta = part(record.get("payload"))
    return TranscriptHeader(
        client="codex",
        id=label(meta.get("id")) or "",
        cwd=label(meta.get("cwd")),
        started=at,
        subagent=meta.get("thread_source") == "subagent" or "subagent" in part(meta.get("source")),
        channel=_channel(meta),
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    return each_once(_all_forms(records, session, memory), memory)


def _is_bare_header(record: Record, path: str) -> bool:
    if "type" in record or "id" not in record or "timestamp" not in record:
        return False
    return "instructions" in record or os.path.basename(path).startswith("rollout-")


def _cwd_in(records: Iterable[Record]) -> str | None:
    for record in islice(records, 10):
        text = text_of(record.get("content"))
        if not text.startswith("<environment_context>"):
            continue
        if found := _CWD.search(text):
            return label(found[1] or found[2])
    return None


def _channel(meta: Record) -> Channel:
    if meta.get("source") in ("exec", "mcp") or meta.get("originator") in ("codex_exec", "codex_sdk_ts"):
        return "headless"
    return "keyboard" if meta.get("source") == "cli" else "unknown"


def _all_forms(
    records: Iterable[Record], session: TranscriptHeader, memory: ReaderState
) -> Iterator[tuple[Event, bool]]:
    for record in records:
        kind = record.get("type")
        payload = part(record.get("payload"))
        at = label(record.get("timestamp"))
        _follow(kind, payload, memory)
        is_item = kind == "event_msg" and payload.get("type") == "item_completed"
        found = _item(payload, session, at) if is_item else _older(record, session, at or session.started, memory)
        for event in found:
            if isinstance(event, UserTurn):
                yield replace(event, cwd=memory.cwd or None), is_item
            else:
                yield event, is_item


def _follow(kind: object, payload: Record, memory: ReaderState) -> None:
    if kind == "session_meta":  # a fork copies its parent's lines, this one too, under new times
        memory.turn = digest(word(payload.get("id")))
        memory.items = memory.items or payload.get("history_mode") == "paginated"
    elif kind == "turn_context":
        memory.cwd = label(payload.get("cwd")) or memory.cwd
    elif payload.get("type") == "task_started" and word(payload.get("turn_id")):
        memory.turn = digest(payload["turn_id"])
    elif payload.get("type") == "item_completed" and part(payload.get("item")).get("type") in _ITEMS:
        memory.items = True


def _item(payload: Record, session: TranscriptHeader, at: str | None) -> Iterator[Event]:
    item = part(payload.get("item"))
    kind = word(item.get("type"))
    item_id = word(item.get("id"))
    key = f"{word(payload.get('turn_id')) or session.id} {item_id or at}"
    if kind in _ROLES:
        yield from _message(_ROLES[kind], item.get("content"), key, at, session)
    elif kind == "FileChange":
        yield from _changes(item, item_id, at)
    elif kind == "CommandExecution":
        workdir = unquote(word(item.get("cwd")).removeprefix("file://"))
        yield ToolCall(item_id, "shell", {"command": command_line(item.get("command")), "workdir": workdir}, at)
        yield ToolResult(item_id, _outcome(item), word(item.get("aggregated_output")))
    elif kind.endswith("ToolCall"):
        yield ToolCall(item_id, word(item.get("tool")) or kind, part(item.get("arguments")), at)


def _older(record: Record, session: TranscriptHeader, at: str | None, memory: ReaderState) -> Iterator[Event]:
    kind = record.get("type")
    payload = part(record.get("payload"))
    key = memory.turn or digest(session.id)
    if kind == "message":
        yield from _message(record.get("role"), record.get("content"), key, at, session)
    elif kind == "event_msg" and payload.get("type") in ("user_message", "agent_message"):
        if payload.get("kind") in (None, "plain"):
            role = "user" if payload["type"] == "user_message" else "assistant"
            yield from _message(role, payload.get("message"), key, at, session)
    elif memory.items:
        return
    elif payload.get("type") == "patch_apply_end" and word(payload.get("call_id")).startswith("exec-"):
        yield from _changes(payload, payload["call_id"], at)  # made from a script, so no call shows it
    else:
        yield from response_events(payload if kind == "response_item" else record, at)


def _message(role: object, content: object, key: str, at: str | None, session: TranscriptHeader) -> Iterator[Event]:
    text = typed_text(content) if role == "user" else text_of(content)
    if text and role == "user":
        yield UserTurn(key, text, at, channel=session.channel)
    elif text and role == "assistant":
        yield AgentText(key, text, at)


def _changes(item: Record, call_id: str, at: str | None) -> Iterator[Event]:
    for path, given in part(item.get("changes")).items():
        change = part(given)
        arguments: dict[str, object] = {"path": path}
        if change.get("type") == "add":
            arguments["content"] = word(change.get("content"))
        elif change.get("type") == "delete":
            arguments["deleted"] = True
        elif diff := word(change.get("unified_diff")):
            arguments["diff"] = diff
        if target := word(change.get("move_path")):
            arguments["move_path"] = target
        yield ToolCall(call_id, "write", arguments, at)
    if _outcome(item) != "ok":
        yield ToolResult(call_id, _outcome(item), word(item.get("stderr")))


def _outcome(item: Record) -> str:
    if item.get("status") == "declined":
        return "refused"
    return "failed" if item.get("status") == "failed" or item.get("exit_code") else "ok"
