"""Claude Code's transcripts."""

import os
import re
from collections.abc import Iterable, Iterator

from hub.clients.events import AgentText, Channel, Event, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState, each_once
from hub.clients.prompts import typed_text
from hub.clients.registry import CLIENTS
from hub.clients.values import Record, label, part, parts, text_of, tool_call, word

BOOKKEEPING_KEYS = ("sessionId", "leafUuid", "messageId")
_KINDS = """
    agent-name ai-title api-request api-request-blob api-request-route api-request-shape assistant atis-latch
    attachment bridge-session call-started continued-in cost-state custom-title file-history-delta
    file-history-snapshot fork-context-ref frame-link last-prompt mode permission-mode pr-link progress
    queue-operation relocated session-owner summary system tag tools-used user worktree-state
"""
KINDS = frozenset(_KINDS.split())
_NOT_A_PROMPT = ("isMeta", "isCompactSummary", "isSidechain", "toolUseResult", "planContent")
_MARKS_PROMPTS_SINCE = [2, 1, 358]  # the oldest version known to mark every prompt and refusal
_TYPED = ("typed", "queued", "suggestion_accepted")
_FRONT_ENDS = ("claude-vscode", "claude-desktop")  # they drive the SDK for a person
_REFUSALS = ("The user doesn't want to proceed with this tool use", "The user doesn't want to take this action")
_FEEDBACK = re.compile(r"(?:the user said|the following reason for the rejection):(.*)", re.DOTALL)
_BUTTONS = ("The user wants to clarify", "User chose to stay in plan mode")  # given as feedback, but not typed
_AFTER_FEEDBACK = "\n\nNote: The user's next message"


def folders() -> list[str]:
    return [CLIENTS["claude"].path("projects")]


def is_side_file(steps: list[str]) -> bool:
    """Tell sessions and subagents from the memory, tools' output and workflows' journals that lie below them."""
    return len(steps) > 2 and ("subagents" not in steps or steps[-1] == "journal.jsonl")


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    is_message = "cwd" in record or record.get("type") in ("user", "assistant")
    if "sessionId" not in record or not is_message:
        return None
    *above, name = path.split(os.sep)
    is_sidechain = name.startswith("agent-") and bool(record.get("isSidechain"))
    return TranscriptHeader(
        client="claude",
        id=label(record["sessionId"]) or "",
        cwd=label(record.get("cwd")),
        started=label(record.get("timestamp")),
        subagent=above[-1] == "subagents" or is_sidechain,
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    return each_once(_both_forms(records, session, memory), memory)


def _both_forms(
    records: Iterable[Record], session: TranscriptHeader, memory: ReaderState
) -> Iterator[tuple[Event, bool]]:
    for record in records:
        kind = record.get("type")
        if kind not in ("assistant", "user", "attachment"):
            continue
        at = label(record.get("timestamp"))
        key = word(record.get("uuid")) or f"{session.id} {at}"
        if kind == "assistant":
            found = _answer(record, key, at, memory)
        elif kind == "user":
            found = _user_line(record, key, at, memory)
        else:
            found = _queued(record, key, at)
        for event in found:
            yield event, kind != "attachment"


def _answer(record: Record, key: str, at: str | None, memory: ReaderState) -> Iterator[Event]:
    content = part(record.get("message")).get("content")
    if text := text_of(content):
        yield AgentText(key, text, at)
    for block in parts(content):
        if block.get("type") == "tool_use":
            call = tool_call(block, "input", at)
            if call.name.startswith("mcp__"):
                memory.note(f"mcp {call.id}")
            yield call


def _user_line(record: Record, key: str, at: str | None, memory: ReaderState) -> Iterator[Event]:
    content = part(record.get("message")).get("content")
    results = [block for block in parts(content) if block.get("type") == "tool_result"]
    text = typed_text(content) if not results and _is_prompt(record) else ""
    if text:
        yield UserTurn(key, text, at, channel=_channel(record), cwd=label(record.get("cwd")))
    feedback = ""
    for block in results:
        result = _result(block, record, memory)
        yield result
        if result.outcome == "refused":
            feedback = feedback or _feedback(record, result.output)
    if feedback:
        yield UserTurn(key, feedback, at, in_dialog=True, cwd=label(record.get("cwd")))


def _queued(record: Record, key: str, at: str | None) -> Iterator[Event]:
    """Yield a prompt typed while the agent worked. Notifications and other agents' messages come the same way."""
    attachment = part(record.get("attachment"))
    if attachment.get("type") != "queued_command" or attachment.get("commandMode", "prompt") != "prompt":
        return
    prompt = record | attachment
    if not _may_be_a_persons(prompt):
        return
    if text := typed_text(attachment.get("prompt")):
        key = word(attachment.get("source_uuid")) or key
        yield UserTurn(key, text, at, channel=_channel(prompt), cwd=label(record.get("cwd")))


def _result(block: Record, record: Record, memory: ReaderState) -> ToolResult:
    call_id = word(block.get("tool_use_id"))
    output = text_of(block.get("content"))
    is_mcp = memory.take(f"mcp {call_id}")
    if denial := record.get("toolDenialKind"):
        return ToolResult(call_id, "refused" if denial == "user-rejected" else "blocked", output)
    if not block.get("is_error"):
        return ToolResult(call_id, "ok", output)
    # In older versions only the words show a refusal. An MCP server words its own errors, so it could forge one.
    is_refusal = _is_unmarked(record) and not is_mcp and output.startswith(_REFUSALS)
    return ToolResult(call_id, "refused" if is_refusal else "failed", output)


def _feedback(record: Record, output: str) -> str:
    """Return what the person typed into the permission dialog."""
    if "userFeedback" in record or not _is_unmarked(record):
        return word(record.get("userFeedback")).strip()
    found = _FEEDBACK.search(output)
    text = found[1].partition(_AFTER_FEEDBACK)[0].strip() if found else ""
    return "" if text.startswith(_BUTTONS) else text


def _is_prompt(record: Record) -> bool:
    if not _may_be_a_persons(record):
        return False
    if part(record.get("origin")).get("kind"):
        return True
    if "promptSource" in record:
        return record["promptSource"] in (*_TYPED, "sdk")
    return _is_unmarked(record)


def _may_be_a_persons(record: Record) -> bool:
    if any(map(record.get, _NOT_A_PROMPT)):
        return False
    return part(record.get("origin")).get("kind") in (None, "human", "sdk")


def _is_unmarked(record: Record) -> bool:
    """Return whether the record is from a version that did not yet mark prompts and refusals."""
    version = [int(number) for number in re.findall(r"[0-9]{1,6}", word(record.get("version")))]
    return version < _MARKS_PROMPTS_SINCE


def _channel(record: Record) -> Channel:
    source = record.get("promptSource")
    entrypoint = word(record.get("entrypoint"))
    if source in _TYPED:
        return "keyboard"
    if entrypoint in _FRONT_ENDS or part(record.get("origin")).get("kind") == "human":
        return "unknown"  # a program that a hook starts there inherits the entry point
    return "headless" if source == "sdk" or entrypoint.startswith("sdk") else "unknown"
