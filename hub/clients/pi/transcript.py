"""Pi's sessions, and the work of the subagents that its extensions start."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hub.clients.events import AgentText, Delegation, Event, ToolCall, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import typed_text
from hub.clients.records import JsonLines
from hub.clients.registry import CLIENTS
from hub.clients.values import Record, json_object, label, part, parts, text_of, tool_call, word
from hub.home.clock import parse_time
from hub.home.files import read_bytes
from hub.home.text import storable

BOOKKEEPING_KEYS = ()
_KINDS = """
    branch_summary compaction context_edit custom custom_message label message model_change session session_info
    thinking_level_change usage
"""
KINDS = frozenset(_KINDS.split())


def folders() -> list[str]:
    """Return the usual folder even when another is set, since it has the sessions from before."""
    home = CLIENTS["pi"].path()
    found = [os.path.join(home, "sessions")]
    for chosen in (os.environ.get("PI_CODING_AGENT_SESSION_DIR"), _setting(home, "sessionDir")):
        if chosen and "\0" not in chosen:
            found.append(os.path.expanduser(storable(chosen)))
    return found


def is_side_file(steps: list[str]) -> bool:
    """Pass over subagents' plain logs, which are read through the session that points to them."""
    return "subagent-artifacts" in steps


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    if record.get("type") != "session":
        return None
    # A person's sessions lie directly in their project's folder; extensions keep subagents' further down.
    tops = [os.path.join(os.path.abspath(top), "") for top in folders()]
    depths = [path.removeprefix(top).count(os.sep) for top in tops if path.startswith(top)]
    return TranscriptHeader(
        client="pi",
        id=label(record.get("id")) or "",
        cwd=label(record.get("cwd")),
        started=label(record.get("timestamp")),
        subagent=min(depths, default=0) > 1,
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    for record in records:
        message = part(record.get("message"))
        at = label(record.get("timestamp"))
        # An entry's id is short, and a fork keeps it together with its time.
        moment = parse_time(at) if at else None
        key = f"{word(record.get('id'))} {moment or session.id}"
        yield from _message(message, key, at)
        if not session.subagent:
            details = part((message or record).get("details"))
            yield from _delegations(details, key, replace(session, subagent=True))


def _message(message: Record, key: str, at: str | None) -> Iterator[Event]:
    role = message.get("role")
    content = message.get("content")
    if role == "user":
        if text := typed_text(content):
            yield UserTurn(key, text, at)
    elif role == "assistant":
        yield from _answer(content, key, at)
    elif role == "toolResult":
        yield _result(message)
    elif role == "bashExecution":  # the person ran it, with `!`
        outcome = "failed" if message.get("exitCode") else "ok"
        yield ToolCall(key, "bash", {"command": message.get("command")}, at)
        yield ToolResult(key, outcome, word(message.get("output")))
    elif role == "tool":
        yield from _logged_command(text_of(content), key, at)


def _answer(content: object, key: str, at: str | None) -> Iterator[Event]:
    if text := text_of(content):
        yield AgentText(key, text, at)
    for block in parts(content):
        if block.get("type") == "toolCall":
            yield tool_call(block, "arguments", at)


def _logged_command(output: str, key: str, at: str | None) -> Iterator[Event]:
    """Read a command from a subagent's plain log, which has only its output."""
    if "exit code" in output.lower():
        yield ToolCall(key, "bash", {}, at)
        yield ToolResult(key, "ok" if "exit code 0" in output.lower() else "failed", output)


def _setting(home: str, name: str) -> str:
    try:
        return word(json_object(read_bytes(os.path.join(home, "settings.json"))).get(name))
    except OSError:
        return ""


def _result(message: Record) -> ToolResult:
    call_id = word(message.get("toolCallId"))
    output = text_of(message.get("content"))
    if not message.get("isError"):
        return ToolResult(call_id, "ok", output)
    # A call that an extension stopped is an error like any other; only the text tells them apart.
    was_stopped = output.lower().startswith(("[chain]", "blocked")) and "exited with code" not in output
    return ToolResult(call_id, "blocked" if was_stopped else "failed", output)


def _delegations(details: Record, key: str, child: TranscriptHeader) -> Iterator[Delegation]:
    for number, result in enumerate([details, *parts(details.get("results"))]):
        log = word(result.get("sessionFile")) or word(result.get("outputFile"))
        if os.path.isfile(log) and os.access(log, os.R_OK):
            yield Delegation(events(JsonLines(log), child, ReaderState()))
        elif messages := parts(result.get("messages")):
            records = [{"id": f"{key} {number}", "message": message} for message in messages]
            yield Delegation(events(records, child, ReaderState()))
