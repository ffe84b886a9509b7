"""Copilot CLI's sessions. One file holds the events of a session and of its subagents."""

from collections.abc import Iterable, Iterator

from hub.clients.copilot.hooks import DIALECT, shell_outcome
from hub.clients.events import AgentText, Channel, Delegation, Event, ToolCall, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import typed_text
from hub.clients.registry import CLIENTS
from hub.clients.values import Record, label, part, parts, word
from hub.matching.outcomes import FAILED

BOOKKEEPING_KEYS = ()
_READ_FAMILIES = ("user", "assistant", "tool")
_KINDS = """
    user.message assistant.message assistant.reasoning assistant.turn_start assistant.turn_end
    assistant.fusion_phase_completed assistant.fusion_phase_failed
    tool.execution_start tool.execution_complete tool.user_requested
    abort external_tool hook human_response mcp model permission session skill subagent system tool_search
"""
KINDS = frozenset(_KINDS.split())
_HEADLESS = "You are running in non-interactive mode"
_REFUSED = "denied-interactively-by-user"
_OUTCOMES = {"denied": "blocked", "rejected": "refused"}


def folders() -> list[str]:
    return [CLIENTS["copilot"].path("session-state")]


def is_side_file(steps: list[str]) -> bool:
    """Tell a session, or an older version's single file, from what the agent keeps in the session's folder."""
    return steps[1:] not in ([], ["events.jsonl"])


def kind_of(record: Record) -> str:
    """Return a record's type, or only its family where that is bookkeeping, to which most releases add."""
    kind = word(record.get("type"))
    family = kind.partition(".")[0]
    return kind if family in _READ_FAMILIES else family


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    data = part(record.get("data"))
    if record.get("type") != "session.start" or "sessionId" not in data:
        return None
    return TranscriptHeader(
        client="copilot",
        id=label(data["sessionId"]) or "",
        cwd=label(part(data.get("context")).get("cwd")),
        started=label(data.get("startTime")),
        channel=_channel(following),
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    delegated: dict[str, list[Event]] = {}  # by subagent, until it ends
    whole = set()  # those whose start is in this reading
    for record in records:
        found = list(_events(record, session, memory))
        agent = word(record.get("agentId"))
        if not agent:
            yield from found
            continue
        # A subagent's prompts are its parent's. What is typed into its dialogs is the person's.
        yield from (event for event in found if isinstance(event, UserTurn) and event.in_dialog)
        delegated.setdefault(agent, []).extend(event for event in found if not isinstance(event, UserTurn))
        if record.get("type") == "subagent.started":
            whole.add(agent)
        elif record.get("type") == "subagent.completed" and agent in whole:
            yield Delegation(delegated.pop(agent))
    for rest in filter(None, delegated.values()):  # its claims cannot be judged by a part of its work
        yield Delegation([event for event in rest if not isinstance(event, AgentText)])


def _channel(records: Iterable[Record]) -> Channel:
    """Tell from the first system prompt, since no field says it."""
    for record in records:
        if record.get("type") == "system.message":
            return "headless" if _HEADLESS in word(part(record.get("data")).get("content"))[:1000] else "unknown"
    return "unknown"


def _events(record: Record, session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    data = part(record.get("data"))
    key = word(record.get("id")) or session.id
    at = label(record.get("timestamp"))
    match record.get("type"):
        case "session.resume" | "session.context_changed":
            memory.cwd = label(part(data.get("context", data)).get("cwd")) or memory.cwd
        case "user.message":
            is_typed = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
            if is_typed and (text := typed_text(data.get("content"))):
                yield UserTurn(key, text, at, channel=session.channel, cwd=memory.cwd or None)
        case "assistant.message":
            if text := word(data.get("content")):
                yield AgentText(key, text, at)
            yield from (_call(request, at) for request in parts(data.get("toolRequests")))
        case "permission.completed":
            result = part(data.get("result"))
            if result.get("kind") == _REFUSED and (text := word(result.get("feedback")).strip()):
                yield ToolResult(word(data.get("toolCallId")), "refused")
                yield UserTurn(key, text, at, in_dialog=True, cwd=memory.cwd or None)
                memory.note(f"refused {word(data.get('toolCallId'))}")
        case "tool.execution_complete":
            if not memory.take(f"refused {word(data.get('toolCallId'))}"):
                yield _result(data)


def _call(request: Record, at: str | None) -> ToolCall:
    given = request.get("arguments")
    arguments = {"patch": given} if isinstance(given, str) else DIALECT.arguments(part(given))
    return ToolCall(word(request.get("toolCallId")), DIALECT.tool(word(request.get("name"))), arguments, at)


def _result(data: Record) -> ToolResult:
    call_id = word(data.get("toolCallId"))
    if data.get("success") is False:
        error = part(data.get("error"))
        return ToolResult(call_id, _OUTCOMES.get(word(error.get("code")), "failed"), word(error.get("message")))
    result = part(data.get("result"))
    output = word(result.get("content")).partition('\n\nTool "')[0]  # what hooks added follows that
    status = part(data.get("shellExecution")).get("exitCode")
    has_failed = status != 0 if status is not None else shell_outcome(output) == FAILED
    return ToolResult(call_id, "failed" if has_failed else "ok", output)
