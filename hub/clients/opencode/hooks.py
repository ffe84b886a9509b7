"""OpenCode has no command hooks. Chain's `plugin.js` passes on its events and carries out the replies."""

from hub.clients.calls import Dialect
from hub.clients.hooks import AFTER_TOOL, BEFORE_TOOL, COMPACTING, FINISH, PROMPT, START, Payload, PluginEvent

DIALECT = Dialect(
    tools={"skill": "Skill"},
    arguments={
        "filePath": "file_path",
        "oldString": "old_string",
        "newString": "new_string",
        "replaceAll": "replace_all",
        "patchText": "patch",
    },
)
_MOMENTS = {
    "session.start": START,  # the plugin's own, before the first prompt that it sees of a session
    "session.compacted": COMPACTING,
    "chat.message": PROMPT,
    "tool.execute.before": BEFORE_TOOL,
    "tool.execute.after": AFTER_TOOL,
    "session.idle": FINISH,
}


class Event(PluginEvent):
    moments = _MOMENTS
    session_start = "session.start"
    shell_tool = "bash"
    dialect = DIALECT
    other_tools = ("glob", "invalid", "list", "lsp", "question", "task", "todowrite", "webfetch", "websearch")
    mcp_prefix = "chain_"
    deaf_moments = (BEFORE_TOOL,)
    opens_late = True

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        self.can_hold = not payload.get("headless")  # `opencode run` exits as soon as the session is idle

    @property
    def is_servers_tool(self) -> bool:
        """A server's tools are named `server_tool`."""
        return "_" in self.tool
