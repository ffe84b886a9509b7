"""Pi's sessions, and the work of the subagents that its extensions start."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hub.clients.events import AgentText, Delegation, Event, ToolCall, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import typed_text
from hub.clients.records import JsonLines
from hub.clients.values import Record, json_object, label, part, parts, text_of, tool_call, word
from hub.home.clock import parse_time
from hub.home.files import read_bytes
from hub.home.text import storable


def folders() -> list[str]:
    """The usual folder counts even when another is set, since it has the sessions from before."""
    home = os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")
    found = [os.path.join(home, "sessions")]
    for chosen in (os.environ.get("PI_CODING_AGENT_SESSION_DIR"), _setting(home, "sessionDir")):
        if chosen and "\0" not in chosen:
            found.append(os.path.expanduser(storable(chosen)))
    return found


def is_side_file(steps: list[str]) -> bool:
    """Subagents' plain logs are read through the session that points to them."""
    return "subagent-artifacts" in steps


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    if record.get("type") != "session":
        return None
    # A person's sessions lie directly in their project's folder; extensions keep subagents' further down.
    tops = [os.path.join(os.path.abspath(top), "") for top in folders()]
    depths = [path.removeprefix(top).count(os.sep) for top in tops if path.startswith(top)]
    subagent = min(depths, default=0) > 1
    return TranscriptHeader(
        "pi", label(record.get("id")) or "", label(record.get("cwd")), label(record.get("timestamp")), subagent
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    for record in records:
        message, at = part(record.get("message")), label(record.get("timestamp"))
        role, content = message.get("role"), message.get("content")
        # An entry's id is short, and a fork keeps it together with its time.
        moment = parse_time(at) if at else None
        key = f"{word(record.get('id'))} {moment or session.id}"
        if role == "user" and (text := typed_text(content)):
            yield UserTurn(key, text, at)
        elif role == "assistant":
            if text := text_of(content):
                yield AgentText(key, text, at)
            calls = (block for block in parts(content) if block.get("type") == "toolCall")
            yield from (tool_call(call, "arguments", at) for call in calls)
        elif role == "toolResult":
            yield _result(message)
        elif role == "bashExecution":  # the person ran it, with `!`
            yield ToolCall(key, "bash", {"command": message.get("command")}, at)
            yield ToolResult(key, "failed" if message.get("exitCode") else "ok", word(message.get("output")))
        elif role == "tool" and "exit code" in (output := text_of(content)).lower():  # in a subagent's plain log
            yield ToolCall(key, "bash", {}, at)
            yield ToolResult(key, "ok" if "exit code 0" in output.lower() else "failed", output)
        if not session.subagent:
            yield from _delegations(part((message or record).get("details")), key, replace(session, subagent=True))


def _setting(home: str, name: str) -> str:
    try:
        return word(json_object(read_bytes(os.path.join(home, "settings.json"))).get(name))
    except OSError:
        return ""


def _result(message: Record) -> ToolResult:
    output = text_of(message.get("content"))
    outcome = "ok" if not message.get("isError") else "blocked" if _is_block(output) else "failed"
    return ToolResult(word(message.get("toolCallId")), outcome, output)


def _is_block(output: str) -> bool:
    """Pi reports a call that an extension stopped as an error like any other; only the text tells them apart."""
    return output.lower().startswith(("[chain]", "blocked")) and "exited with code" not in output


def _delegations(details: Record, key: str, child: TranscriptHeader) -> Iterator[Delegation]:
    for number, result in enumerate([details, *parts(details.get("results"))]):
        log = word(result.get("sessionFile")) or word(result.get("outputFile"))
        if os.path.isfile(log) and os.access(log, os.R_OK):
            yield Delegation(events(JsonLines(log), child, ReaderState()))
        elif messages := parts(result.get("messages")):
            records = [{"id": f"{key} {number}", "message": message} for message in messages]
            yield Delegation(events(records, child, ReaderState()))
