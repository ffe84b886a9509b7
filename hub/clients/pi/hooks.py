"""Pi has no command hooks. Chain's `extension.js` passes on its events and carries out these replies."""

from hub.clients.hooks import AFTER_TOOL, BEFORE_TOOL, FINISH, PROMPT, START, Payload, PluginEvent

_MOMENTS = {
    "session_start": START,
    "session_compact": START,
    "before_agent_start": PROMPT,
    "tool_call": BEFORE_TOOL,
    "tool_result": AFTER_TOOL,
    "agent_before_settle": FINISH,
}


class Event(PluginEvent):
    moments = _MOMENTS
    session_start = "session_start"
    shell_tool = "bash"
    other_tools = ("find", "ls", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource")
    deaf_moments = (BEFORE_TOOL,)
    can_ask = True

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        if self.name == "session_compact":
            self.context_was_cleared = True
