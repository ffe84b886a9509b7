"""Qwen Code's chats, and those of its subagents."""

import os
from collections.abc import Iterable, Iterator

from hub.clients.events import AgentText, Event, ToolCall, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import typed_text
from hub.clients.qwen.hooks import DIALECT, shell_outcome
from hub.clients.registry import CLIENTS
from hub.clients.values import Record, label, part, parts, text_of, word
from hub.matching.outcomes import FAILED

BOOKKEEPING_KEYS = ()
KINDS = frozenset(("user", "assistant", "tool_result", "system"))
_TYPED_SUBTYPES = (None, "mid_turn_user_message")  # the others are notifications, schedules and goals
_HOOKS_TEXT = "<qwen:user-prompt-submit-context>"
_COMMAND = "the next prompt is a command's"
_MID_TURN = "[User message received during tool execution]:"


def folders() -> list[str]:
    tops = [CLIENTS["qwen"].path(), os.environ.get("QWEN_RUNTIME_DIR")]
    return [os.path.join(os.path.expanduser(top), "projects") for top in tops if top]


def is_side_file(steps: list[str]) -> bool:
    """Tell chats from the journals and notes that a project's folder also has."""
    is_chat = steps[1:2] in (["chats"], ["subagents"])
    return not is_chat or steps[-1].count(".") > 1


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    is_ours = "provenance" in record or "systemPayload" in record or "parts" in part(record.get("message"))
    if not is_ours or "sessionId" not in record or "uuid" not in record:
        return None
    return TranscriptHeader(
        client="qwen",
        id=label(record["sessionId"]) or "",
        cwd=label(record.get("cwd")),
        started=label(record.get("timestamp")),
        subagent=bool(record.get("isSidechain")),
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    for record in records:
        kind = record.get("type")
        key = word(record.get("uuid")) or session.id
        at = label(record.get("timestamp"))
        blocks = parts(part(record.get("message")).get("parts"))
        if kind == "user":
            if not memory.take(_COMMAND) and (text := _typed(record, blocks)):
                yield UserTurn(key, text, at, cwd=label(record.get("cwd")))
        elif record.get("subtype") == "slash_command" and part(record.get("systemPayload")).get("sentToModel"):
            memory.note(_COMMAND)
        elif kind == "assistant":
            memory.take(_COMMAND)
            yield from _answer(blocks, key, at)
        elif kind == "tool_result":
            responses = [part(block["functionResponse"]) for block in blocks if "functionResponse" in block]
            yield from (_result(response, part(record.get("toolCallResult"))) for response in responses)


def _typed(record: Record, blocks: list[Record]) -> str:
    if record.get("subtype") not in _TYPED_SUBTYPES or record.get("provenance") not in (None, "real_user"):
        return ""
    text = text_of([block for block in blocks if not word(block.get("text")).startswith(_HOOKS_TEXT)])
    # `displayText` is the prompt before a command or a pasted text was expanded into it.
    shown = word(part(record.get("systemPayload")).get("displayText"))
    return typed_text(shown if shown.startswith("/") else text.strip().removeprefix(_MID_TURN))


def _answer(blocks: list[Record], key: str, at: str | None) -> Iterator[Event]:
    if text := text_of(blocks):
        yield AgentText(key, text, at)
    for block in blocks:
        if call := part(block.get("functionCall")):
            yield _call(call, at)


def _call(call: Record, at: str | None) -> ToolCall:
    name = word(call.get("name"))
    arguments = part(call.get("args"))
    if name == "tool_call":  # by which the model reaches the tools that it was not offered at the start
        name, arguments = word(arguments.get("name")), part(arguments.get("arguments"))
    return ToolCall(word(call.get("id")), DIALECT.tool(name), DIALECT.arguments(arguments), at)


def _result(response: Record, details: Record) -> ToolResult:
    answer = part(response.get("response"))
    output = word(answer.get("output")) or word(answer.get("error"))
    if details.get("status") == "cancelled":
        outcome = "refused"
    elif details.get("errorType") == "execution_denied":
        outcome = "blocked"
    elif "error" in answer or (response.get("name") == "run_shell_command" and shell_outcome(output) == FAILED):
        outcome = "failed"
    else:
        outcome = "ok"
    return ToolResult(word(response.get("id")), outcome, _printed(output))


def _printed(report: str) -> str:
    """Return a command's own output. The report around it says `Error:` even of one that passed."""
    _, found, rest = report.partition("\nOutput: ")
    if not found or not report.startswith("Command: "):
        return report
    return rest.rpartition("\nError: ")[0] or rest
