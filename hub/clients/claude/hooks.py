"""Claude Code's hooks, whose protocol is the common one."""

from __future__ import annotations

import os

from hub.clients.hooks import HookEvent, Payload
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

RULES_FOLDER = ".claude/rules"
_OTHER_TOOLS = """
    Agent Artifact AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree
    ExitPlanMode ExitWorktree Glob KillShell ListAgents ListMcpResourcesTool LS LSP NotebookRead PushNotification
    ReadMcpResourceTool RemoteTrigger ReportFindings ScheduleWakeup SendMessage SlashCommand StructuredOutput Task
    TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoWrite ToolSearch WebFetch
    WebSearch Workflow
"""


class Event(HookEvent):
    other_tools = tuple(_OTHER_TOOLS.split())
    exports = (f"{RULES_FOLDER}/{{}}.md",)

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        self.can_ask = payload.get("permission_mode") != "bypassPermissions"
        self.start_folder = os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd  # `cwd` follows the shell

    @property
    def outcome(self) -> str:
        if self.name == "PostToolUseFailure":
            return FAILED
        response = self._payload.get("tool_response")
        details = response if isinstance(response, dict) else {}
        if details.get("backgroundTaskId") or self.tool == "Monitor":  # it has only been started
            return UNKNOWN
        # An interpretation comes with a status other than 0 that the client forgives, as that of `diff`.
        return FAILED if details.get("interrupted") or details.get("returnCodeInterpretation") else PASSED

    def batch(self) -> str:
        from hub.clients.tail import wait_for_id

        return wait_for_id(self._own_transcript(), self._reply_id, parent=self.transcript)

    def _reply_id(self, records: Iterable[Payload]) -> str:
        for record in records:
            message = record.get("message")
            if record.get("type") == "assistant" and isinstance(message, dict) and self._is_in(message):
                return str(message.get("id", ""))
        return ""

    def _own_transcript(self) -> str:
        if not self.agent:
            return self.transcript
        return f"{self.transcript.removesuffix('.jsonl')}/subagents/agent-{self.agent}.jsonl"

    def _is_in(self, message: Payload) -> bool:
        content = message.get("content")
        blocks = content if isinstance(content, list) else []
        return any(isinstance(block, dict) and block.get("id") == self.call_id for block in blocks)
