"""Cursor's hooks, as the source of its SDK has them."""

from __future__ import annotations

import os

from hub.clients.calls import Dialect
from hub.clients.hooks import AFTER_TOOL, BEFORE_TOOL, COMPACTING, FINISH, PROMPT, START, HookEvent, Payload, Reply
from hub.home.light import json
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

# Hooks are told of `Shell`, `Read`, `Write`, `Delete` and `Grep`. A transcript has the model's own names.
DIALECT = Dialect(
    tools={"Shell": "Bash", "StrReplace": "Edit", "ReadFile": "Read", "ApplyPatch": "apply_patch", "rg": "Grep"},
    arguments={"cwd": "workdir", "working_directory": "workdir", "contents": "content"},
)
_OTHER_TOOLS = """
    ComputerUse Fetch FetchMcpResource List ListMcpResources ReadLints RecordScreen Task WebFetch WebSearch
    WriteShellStdin
"""
_MOMENTS = {
    "sessionStart": START,
    "subagentStart": START,
    "preCompact": COMPACTING,
    "beforeSubmitPrompt": PROMPT,
    "preToolUse": BEFORE_TOOL,
    "postToolUse": AFTER_TOOL,
    "postToolUseFailure": AFTER_TOOL,
    "stop": FINISH,
}


class Event(HookEvent):
    moments = _MOMENTS
    session_start = "sessionStart"
    shell_tool = "Shell"
    dialect = DIALECT
    other_tools = tuple(_OTHER_TOOLS.split())
    mcp_prefix = "MCP:"  # without the server's name
    deaf_moments = (BEFORE_TOOL,)  # another hook may yet refuse the call
    doubtful_moments = (PROMPT,)  # one of the two ways in which the SDK calls this hook ignores the reply
    mute_moments = tuple(_MOMENTS.values())  # the user sees a hook's words only when it blocks
    opens_late = True
    reading_seconds = 2

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, _in_common_form(payload))
        # What a start gives replaces what an earlier start of the conversation gave.
        self.context_was_cleared = self.name == self.session_start
        self.start_folder = _workspace(payload) or self.cwd
        self.may_lack_files = True  # its server decides what reaches the model, and that has not been observed
        is_interrupted = self.moment == FINISH and payload.get("status") != "completed"
        if is_interrupted or payload.get("failure_type") == "permission_denied":  # such a call never ran
            self.moment = None

    @property
    def outcome(self) -> str:
        if self.name == "postToolUseFailure":
            return FAILED
        if self.tool != "Bash":
            return PASSED
        try:
            return PASSED if json.loads(str(self._payload.get("tool_output")))["exitCode"] == 0 else FAILED
        except (ValueError, LookupError, TypeError, RecursionError):  # it was started in the background
            return UNKNOWN

    def context_reply(self, context: str) -> Reply:
        return {"additional_context": context}

    def notice_reply(self, notice: str) -> Reply:
        """Ask the model to pass the notice on. At a finish it hears nothing either."""
        return self.context_reply(f"[chain] Tell the user: {notice}") if self.moment != FINISH else {}

    def stop_reply(self, decision: str, reason: str) -> Reply:
        return {"permission": decision, "user_message": reason, "agent_message": reason}

    def hold_reply(self, reason: str) -> Reply:
        return {"followup_message": reason}

    def output(self, reply: Reply) -> str:
        """Always print an object. Hooks run in a login shell, and a profile's greeting alone would block the tool."""
        return super().output(reply) or "{}"


def _in_common_form(payload: Payload) -> Payload:
    common = dict(payload)
    common["session_id"] = payload.get("session_id") or payload.get("conversation_id")
    common["stop_hook_active"] = bool(payload.get("loop_count"))
    common["agent_id"] = payload.get("parent_tool_call_id")
    if payload.get("hook_event_name") == "subagentStart":
        common["agent_id"] = payload.get("tool_call_id") or payload.get("subagent_id") or "subagent"
    cwd = payload.get("cwd")
    if not (isinstance(cwd, str) and os.path.isabs(cwd)):  # the hook itself starts in the settings' folder
        common["cwd"] = _workspace(payload)
    return common


def _workspace(payload: Payload) -> str:
    roots = payload.get("workspace_roots")
    first = roots[0] if isinstance(roots, list) and roots else ""
    return first if isinstance(first, str) and "\0" not in first else ""
