"""Pi has no command hooks. Chain's `extension.js` passes on its events and carries out these replies."""

from hub.clients.hooks import AFTER_TOOL, BEFORE_TOOL, FINISH, PROMPT, START, HookEvent, Payload, Reply
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

_MOMENTS = {
    "session_start": START,
    "session_compact": START,
    "before_agent_start": PROMPT,
    "tool_call": BEFORE_TOOL,
    "tool_result": AFTER_TOOL,
    "agent_before_settle": FINISH,
}


class Event(HookEvent):
    moments = _MOMENTS
    session_start = "session_start"
    shell_tool = "bash"
    deaf_moments = (BEFORE_TOOL,)
    can_ask = True

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        if self.name == "session_compact":
            self.context_was_cleared = True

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
