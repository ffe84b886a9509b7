"""Qwen Code's hooks. They have the common protocol's form, but it drops most of what they reply."""

from __future__ import annotations

import os

from hub.clients.calls import Dialect
from hub.clients.hooks import AFTER_TOOL, BEFORE_TOOL, PROMPT, START, HookEvent, Payload
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

DIALECT = Dialect(
    tools={"monitor": "Monitor", "notebook_edit": "NotebookEdit", "skill": "Skill"},
    arguments={"directory": "workdir"},
)
_OTHER_TOOLS = """
    agent artifact ask_user_question create_sub_session cron_create cron_delete cron_list display_image
    enter_plan_mode enter_worktree exit_plan_mode exit_worktree get_goal glob image_gen list_agents list_directory
    loop_wakeup lsp propose_goal read_mcp_resource record_artifact record_source report_findings request_shutdown
    save_memory send_message structured_output task_create task_list task_stop task_update team_create team_delete
    team_plan_approval todo_write tool_call tool_search update_goal web_fetch web_search workflow zoom_image
"""
_EXIT_CODE = "\nExit Code: "


class Event(HookEvent):
    shell_tool = "run_shell_command"
    dialect = DIALECT
    other_tools = tuple(_OTHER_TOOLS.split())
    # A start's text goes into the system prompt, which a resumed session has lost. A subagent never gets it.
    deaf_moments = (START, BEFORE_TOOL)
    mute_moments = (START, PROMPT, BEFORE_TOOL, AFTER_TOOL)
    opens_late = True
    memory_seconds = 60 * 60  # after a break so long, it clears old tool results without telling a hook

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        self.can_ask = payload.get("permission_mode") != "yolo"
        self.start_folder = os.environ.get("QWEN_PROJECT_DIR") or self.cwd
        if self.moment == PROMPT and self._only_carries_results():
            self.moment = None

    @property
    def outcome(self) -> str:
        if self.name == "PostToolUseFailure":
            return FAILED
        if self.tool == "Monitor":  # it has only been started
            return UNKNOWN
        if self.tool != self.shell_tool:
            return PASSED
        response = self._payload.get("tool_response")
        return shell_outcome(str(response.get("llmContent"))) if isinstance(response, dict) else UNKNOWN

    def batch(self) -> str:
        from hub.clients.tail import wait_for_id

        return wait_for_id(self._own_transcript(), self._reply_id, parent=self.transcript)

    def _only_carries_results(self) -> bool:
        """Return whether this is no prompt. It also calls the prompt's hook each time that it sends tools' results."""
        text = self.prompt.strip()
        is_reminder = text.startswith("<system-reminder>") and text.endswith("</system-reminder>")
        return "submitted_prompt" not in self._payload and (is_reminder or not text)

    def _own_transcript(self) -> str:
        if not self.agent:
            return self.transcript
        project = os.path.dirname(os.path.dirname(self.transcript))
        return os.path.join(project, "subagents", self.session, f"agent-{self.agent}.jsonl")

    def _reply_id(self, records: Iterable[Payload]) -> str:
        """Return the id of the first record in the row of replies that holds this call. A subagent has one a call."""
        reply = ""
        for record in records:
            if record.get("type") == "assistant" and (reply or self._is_in(record.get("message"))):
                reply = str(record.get("uuid", ""))
            elif reply:
                break
        return reply

    def _is_in(self, message: object) -> bool:
        parts = message.get("parts") if isinstance(message, dict) else None
        blocks = parts if isinstance(parts, list) else []
        calls = [block.get("functionCall") for block in blocks if isinstance(block, dict)]
        return any(isinstance(call, dict) and call.get("id") == self._payload.get("tool_call_id") for call in calls)


def shell_outcome(report: str) -> str:
    """Read the status below a command's output. It calls that of `grep` or `diff` a success even when it is 1."""
    if report.startswith(("Command was cancelled", "Command timed out")):
        return FAILED
    _, found, rest = report.rpartition(_EXIT_CODE)
    if not found:  # it is in the background
        return UNKNOWN
    return PASSED if rest.partition("\n")[0] == "0" else FAILED
