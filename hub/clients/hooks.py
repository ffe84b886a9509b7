"""A hook's payload and replies, in the same words for every client.

`HookEvent` speaks the protocol that most clients share. Each client's `hooks.Event` overrides what differs.
"""

from __future__ import annotations

import os

from hub.clients.calls import Dialect
from hub.clients.registry import CLIENTS
from hub.home.light import json
from hub.home.text import storable
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

START = "start"
COMPACTING = "compacting"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
AFTER_TOOL = "after tool"
FINISH = "finish"

PROBE_SESSION = "chain-doctor"  # a call from `chain doctor`, which does not count as the client's
_BORROWED_MEMORY_SECONDS = 30 * 60  # another client's settings need not have a hook for compaction

Payload = dict[str, object]
Reply = dict[str, object]

_MOMENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    "PreCompact": COMPACTING,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE_TOOL,
    "PostToolUse": AFTER_TOOL,
    "PostToolUseFailure": AFTER_TOOL,
    "Stop": FINISH,
}


class HookEvent:
    """One call of a hook. A field that is missing, or of another type, is empty."""

    moments = _MOMENTS
    session_start = "SessionStart"
    shell_tool = "Bash"
    dialect = Dialect()
    other_tools: tuple[str, ...] = ()  # its own that Chain knows of, and has no need to read
    mcp_prefix = "mcp__chain__"  # of the names that it gives Chain's tools
    deaf_moments: tuple[str, ...] = ()  # at which the client drops text for the model
    mute_moments: tuple[str, ...] = ()  # at which it drops text for the user
    doubtful_moments: tuple[str, ...] = ()  # at which it may drop text for the model, so none counts as shown
    resumes_without_files = False  # a resumed session has lost the rule files that its calls had loaded
    starts_beside_prompt = False  # it does not wait for the start's hook, so the first prompt's may be the earlier
    opens_late = False  # a subagent, or a session just compacted, takes no text before the result of a tool
    memory_seconds: int | None = None  # how long the model can be trusted to remember what it was shown
    reading_seconds = 0  # where `batch` cannot tell: a repeat this soon was written before the refusal was read
    can_ask = False  # whether the client can put a question to the user
    can_hold = True  # whether it can send the model back to work at a finish
    exports: tuple[str, ...] = ()  # the files of `chain export` that it surely reads; `{}` stands for the stem

    def __init__(self, client: str, payload: Payload) -> None:
        self.client = client
        self._payload = payload
        self.name = _text(payload, "hook_event_name")
        self.moment = self.moments.get(self.name)
        self.takes_context = self.moment not in self.deaf_moments
        self.shows_notices = self.moment not in self.mute_moments
        self.session = _text(payload, "session_id")[:200]
        self.agent = _text(payload, "agent_id")[:200]
        self.is_subagent = bool(self.agent) or self.name == "SubagentStart"
        self.agent_type = _text(payload, "agent_type")
        self.cwd = os.path.abspath(_text(payload, "cwd")[:4096])
        self.start_folder = self.cwd  # from where the client looked for its instruction files
        self.may_lack_files = payload.get("no_context_files") is True  # so no rule counts as loaded from one
        # A call that a hook sees twice, as a shell line and then as the patch in it, keeps one id.
        self.call_id = (_text(payload, "parent_tool_use_id") or _text(payload, "tool_use_id"))[:200]
        arguments = payload.get("tool_input")
        self.tool = self.dialect.tool(_text(payload, "tool_name"))
        self.arguments = self.dialect.arguments(arguments if isinstance(arguments, dict) else {})
        self.prompt = _text(payload, "prompt")
        self.context_was_cleared = payload.get("source") in ("compact", "clear")
        self.was_held = bool(payload.get("stop_hook_active"))  # this finish follows one that a hook refused
        self.transcript = _text(payload, "transcript_path")

    @property
    def chain_tool(self) -> str:
        """Return which of Chain's own MCP tools is called, if any."""
        return self.tool.removeprefix(self.mcp_prefix) if self.tool.startswith(self.mcp_prefix) else ""

    @property
    def is_servers_tool(self) -> bool:
        """Return whether the tool is an MCP server's, and so may have any name and arguments."""
        return self.tool.lower().startswith("mcp")

    @property
    def outcome(self) -> str:
        """Return whether the call that has just ended passed or failed, if the client tells."""
        return UNKNOWN

    def batch(self) -> str:
        """Return an id for the model's reply that holds this call, or nothing if it cannot be found.

        The model wrote all calls of one reply before it saw the refusal of any, so none is a knowing repeat.
        """
        return ""

    def context_reply(self, context: str) -> Reply:
        """Return the reply that gives text to the model."""
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}}

    def notice_reply(self, notice: str) -> Reply:
        """Return the reply that shows text to the user. It can be merged with a context reply."""
        return {"systemMessage": notice}

    def stop_reply(self, decision: str, reason: str) -> Reply:
        """Return the reply that stops a tool call. `decision` is `deny` or `ask`."""
        output = {
            "hookEventName": self.name,
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }
        return {"hookSpecificOutput": output}

    def hold_reply(self, reason: str) -> Reply:
        """Return the reply that refuses a finish, and sends the model back to work."""
        return {"decision": "block", "reason": reason}

    def output(self, reply: Reply) -> str:
        """Return what the hook prints for a reply, which may be empty."""
        # Without escapes, which would take a reply in Chinese past the clients' limits.
        return json.dumps(reply, ensure_ascii=False) if reply else ""


class PluginEvent(HookEvent):
    """A call from a plugin of Chain's, in a client that has no command hooks. The plugin carries out these replies."""

    @property
    def outcome(self) -> str:
        is_error = self._payload.get("is_error")
        if is_error is None:
            return UNKNOWN
        return FAILED if is_error else PASSED

    def batch(self) -> str:
        return str(self._payload.get("reply_id") or "")[:200]

    def context_reply(self, context: str) -> Reply:
        return {"context": context}

    def notice_reply(self, notice: str) -> Reply:
        return {"notice": notice}

    def stop_reply(self, decision: str, reason: str) -> Reply:
        return {decision: reason}

    def hold_reply(self, reason: str) -> Reply:
        return {"hold": reason}


def read_event(client: str, payload: Payload) -> HookEvent:
    """Read a call of the hook in this client's settings, as that of the client which has really made it."""
    for other in CLIENTS.values():
        if other.borrows and other.borrows.owner == client and other.borrows.marks(payload):
            event = _event_type(other.name)(other.name, payload)
            event.memory_seconds = _BORROWED_MEMORY_SECONDS
            return event
    return _event_type(client)(client, payload)


def probe_payload(client: str, command: str) -> Payload:
    """Return what the client would send before it runs a shell command."""
    event_type = _event_type(client)
    names = {moment: name for name, moment in event_type.moments.items()}
    return {
        "hook_event_name": names[BEFORE_TOOL],
        "session_id": PROBE_SESSION,
        "cwd": os.path.expanduser("~"),
        "tool_name": event_type.shell_tool,
        "tool_input": {"command": command},
    }


def _event_type(client: str) -> type[HookEvent]:
    event_type: type[HookEvent] = CLIENTS[client].module("hooks").Event
    return event_type


def _text(payload: Payload, key: str) -> str:
    value = payload.get(key)
    return storable(value) if isinstance(value, str) else ""
