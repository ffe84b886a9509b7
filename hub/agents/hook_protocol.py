"""The four clients' hook payloads and replies, as one vocabulary."""

from __future__ import annotations

import json
import os
import time

from hub.errors import Invalid
from hub.home.text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TextIO

START, COMPACTING, PROMPT, BEFORE_TOOL, AFTER_TOOL = "start", "compacting", "prompt", "before tool", "after tool"
TURN_END = "turn end"

_CLAUDE_MOMENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    "PreCompact": COMPACTING,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE_TOOL,
    "PostToolUse": AFTER_TOOL,
    "PostToolUseFailure": AFTER_TOOL,
    "Stop": TURN_END,
}
MOMENTS = {
    "claude": _CLAUDE_MOMENTS,
    "codex": _CLAUDE_MOMENTS,
    "gemini": {"SessionStart": START, "BeforeAgent": PROMPT, "BeforeTool": BEFORE_TOOL, "AfterTool": AFTER_TOOL},
    "pi": {
        "session_start": START,
        "session_compact": START,
        "before_agent_start": PROMPT,
        "tool_call": BEFORE_TOOL,
        "tool_result": AFTER_TOOL,
    },
}
_PATIENCE = 1.0  # seconds
_MOST_BYTES = 32 * 1024 * 1024


class HookEvent:
    """A payload. A field that is missing, or of another type, is empty."""

    def __init__(self, client: str, payload: dict[str, Any]) -> None:
        def text(key: str) -> str:
            return storable(value) if isinstance(value := payload.get(key), str) else ""

        self.client, self.name = client, text("hook_event_name")
        self.moment = MOMENTS[client].get(self.name)
        self.session, self.agent = text("session_id")[:200], text("agent_id")[:200]
        self.is_subagent = bool(self.agent) or self.name == "SubagentStart"
        self.cwd = os.path.abspath(text("cwd")[:4096])
        self.tool = text("tool_name")
        self.arguments: dict[str, object] = value if isinstance(value := payload.get("tool_input"), dict) else {}
        self.prompt = text("prompt")
        while self.prompt.startswith("<hook_context>") and "</hook_context>" in self.prompt:  # headless Gemini
            self.prompt = self.prompt.partition("</hook_context>")[2].lstrip()
        self.context_was_cleared = text("source") in ("compact", "clear") or self.name == "session_compact"
        # Codex ignores a question when headless, and Gemini hangs on it.
        self.can_ask = client == "pi" or (client == "claude" and text("permission_mode") != "bypassPermissions")

    @property
    def takes_context(self) -> bool:
        """Gemini and Pi drop context before a tool. On resume, Gemini drops a start's with the user's words."""
        if self.moment == BEFORE_TOOL:
            return self.client in ("claude", "codex")
        return (self.client, self.moment) != ("gemini", START)


def context_reply(event: HookEvent, *parts: str) -> dict[str, object]:
    """Text for the model."""
    context = "\n\n".join(filter(None, parts))
    if not context:
        return {}
    if event.client == "pi":
        return {"context": context}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}


def notice_reply(event: HookEvent, notice: str) -> dict[str, object]:
    """Text for the user. It can be merged with a context reply."""
    if not notice:
        return {}
    return {"notice" if event.client == "pi" else "systemMessage": notice}


def stop_reply(event: HookEvent, decision: str, reason: str) -> dict[str, object]:
    """`decision` is `deny` or `ask`."""
    if event.client == "pi":
        return {decision: reason}
    if event.client == "gemini":
        return {"decision": decision, "reason": reason}
    output = {"hookEventName": event.name, "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": output}


def read_payload(stream: TextIO) -> dict[str, Any]:
    """The JSON object on the stream, without waiting for the stream to close."""
    try:
        descriptor = stream.fileno()
    except OSError:  # not a real file, so it cannot block
        return _parsed(stream.buffer.read(_MOST_BYTES))
    data = bytearray()
    was_blocking = os.get_blocking(descriptor)
    deadline = time.monotonic() + _PATIENCE
    os.set_blocking(descriptor, False)
    try:
        while len(data) <= _MOST_BYTES and time.monotonic() < deadline:
            try:
                if not (chunk := os.read(descriptor, 1024 * 1024)):
                    break
            except BlockingIOError:
                time.sleep(0.0005)
                continue
            data += chunk
            if chunk.rstrip().endswith(b"}"):
                try:
                    return _parsed(data)
                except Invalid:
                    continue
    finally:
        os.set_blocking(descriptor, was_blocking)
    return _parsed(data)


def _parsed(data: bytes | bytearray) -> dict[str, Any]:
    try:
        payload = json.loads(data.decode("utf-8-sig" if data.startswith(b"\xef") else "utf-8", errors="replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        cause = f"The {len(data):,} bytes that came on stdin within a second are no JSON object."
        raise Invalid("invalid_payload", cause, "Run `chain setup` to register the hook anew.")
    return payload
