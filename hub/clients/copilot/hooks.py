"""Copilot CLI's hooks. Under the common protocol's event names it sends that protocol, with its own arguments."""

from __future__ import annotations

from hub.clients.calls import Dialect
from hub.clients.hooks import BEFORE_TOOL, FINISH, START, HookEvent, Payload, Reply
from hub.home.light import json
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

RULES_FOLDER = ".github/instructions"
RULES_ENDING = ".instructions.md"
BORROWED_RULES_FOLDER = ".claude/rules"
DIALECT = Dialect(
    tools={"view": "Read", "create": "Write", "rg": "Grep", "skill": "Skill"},
    arguments={"file_text": "content", "old_str": "old_string", "new_str": "new_string"},
)
_OTHER_TOOLS = """
    Agent AskUserQuestion Glob TodoWrite WebFetch WebSearch ask_user exit_plan_mode fetch_copilot_cli_documentation
    list_agents list_bash lsp read_agent read_bash report_intent session_store_sql sql stop_bash store_memory
    task_complete web_fetch web_search write_agent
"""
_EXIT_CODE = " with exit code "
_NOTICE = "notice"


class Event(HookEvent):
    dialect = DIALECT
    other_tools = tuple(_OTHER_TOOLS.split())
    mcp_prefix = "chain-"
    deaf_moments = (START, BEFORE_TOOL)  # it takes text at both, but a resumed session has lost it
    starts_beside_prompt = True
    opens_late = True
    resumes_without_files = True
    can_ask = True  # with nobody to ask, it refuses
    exports = (f"{RULES_FOLDER}/{{}}{RULES_ENDING}", f"{BORROWED_RULES_FOLDER}/{{}}.md")

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, _in_common_form(payload))
        if self.is_subagent and self.moment == FINISH:
            self.moment = None

    @property
    def is_servers_tool(self) -> bool:
        return "-" in self.tool

    @property
    def outcome(self) -> str:
        if self.name == "PostToolUseFailure":
            return FAILED
        result = self._payload.get("tool_result")
        if not isinstance(result, dict):
            return UNKNOWN
        if "command" not in self.arguments:
            return PASSED
        return shell_outcome(str(result.get("text_result_for_llm")))

    def batch(self) -> str:
        """Return the time at which it took up the reply's calls. It stamps them all alike, however long hooks take."""
        return str(self._payload.get("timestamp") or "")[:200]

    def context_reply(self, context: str) -> Reply:
        # VS Code runs the same hooks, and reads only the common form.
        return {"additionalContext": context} | super().context_reply(context)

    def notice_reply(self, notice: str) -> Reply:
        return {_NOTICE: notice}

    def output(self, reply: Reply) -> str:
        """Put a notice on a line of progress before the reply: the user sees no other text of a hook."""
        rest = {key: value for key, value in reply.items() if key != _NOTICE}
        progress: Reply = {"type": "progress", "message": reply[_NOTICE]} if _NOTICE in reply else {}
        return "\n".join(json.dumps(line, ensure_ascii=False) for line in (progress, rest) if line)


def shell_outcome(report: str) -> str:
    """Read the line below a command's output. A command that fails is a success of the tool."""
    last_line = report.rstrip().rpartition("\n")[2]
    _, found, code = last_line.rpartition(_EXIT_CODE)
    if not (found and last_line.startswith("<")):  # it is still running
        return UNKNOWN
    return PASSED if code == "0>" else FAILED


def _in_common_form(payload: Payload) -> Payload:
    common = dict(payload)
    if "agentName" in payload and "hook_event_name" not in payload:
        common["hook_event_name"] = "SubagentStart"
    if parent := payload.get("parent_agent_id"):  # a subagent has a session of its own
        common["session_id"] = parent
    patch = payload.get("tool_input")
    if payload.get("tool_name") == "Edit" and isinstance(patch, str):
        common["tool_name"] = "apply_patch"
        common["tool_input"] = {"patch": patch}
    return common
