"""Gemini CLI's hooks."""

from hub.clients.hooks import AFTER_TOOL, BEFORE_TOOL, FINISH, PROMPT, START, HookEvent, Payload, Reply
from hub.matching.outcomes import FAILED, PASSED, UNKNOWN

_MOMENTS = {
    "SessionStart": START,
    "BeforeAgent": PROMPT,
    "BeforeTool": BEFORE_TOOL,
    "AfterTool": AFTER_TOOL,
    "AfterAgent": FINISH,
}
_OTHER_TOOLS = """
    ask_user complete_task enter_plan_mode exit_plan_mode get_internal_docs glob google_web_search invoke_agent
    list_background_processes list_directory list_mcp_resources read_background_output read_many_files
    read_mcp_resource save_memory tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks
    tracker_update_task tracker_visualize update_topic web_fetch write_todos
"""
# The lines that it adds below a command's output.
_FAILURES = ("Exit Code: ", "Signal: ")
_REMARKS = ("Background PIDs: ", "Process Group PGID: ", "</untrusted_context>")
_CANCELLED = ("Command was cancelled", "Command was automatically cancelled")


class Event(HookEvent):
    moments = _MOMENTS
    shell_tool = "run_shell_command"
    other_tools = tuple(_OTHER_TOOLS.split())
    mcp_prefix = "mcp_chain_"
    deaf_moments = (START, BEFORE_TOOL)  # on resume, it drops a start's text together with the user's words
    memory_seconds = 30 * 60  # it compacts without telling a hook
    can_ask = False  # it hangs on a question when headless

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        # When headless, it puts what earlier hooks said in front of the prompt.
        while self.prompt.startswith("<hook_context>") and "</hook_context>" in self.prompt:
            self.prompt = self.prompt.partition("</hook_context>")[2].lstrip()

    @property
    def outcome(self) -> str:
        response = self._payload.get("tool_response")
        if not isinstance(response, dict):
            return UNKNOWN
        if response.get("error"):
            return FAILED
        if self.tool != self.shell_tool:
            return PASSED
        return _shell_outcome(str(response.get("llmContent")))

    def batch(self) -> str:
        from hub.clients.tail import last_records

        messages = (record for record in last_records(self.transcript) if "type" in record)
        last = next(messages, {})
        calls = last.get("toolCalls")
        listed = calls if isinstance(calls, list) else []
        # In a subagent, the last message is the parent's call of that agent, which spans many replies.
        is_ours = any(isinstance(call, dict) and call.get("name") == self.tool for call in listed)
        return str(last.get("id", "")) if is_ours else ""

    def stop_reply(self, decision: str, reason: str) -> Reply:
        return {"decision": decision, "reason": reason}

    def hold_reply(self, reason: str) -> Reply:
        return self.stop_reply("deny", reason)


def _shell_outcome(report: str) -> str:
    """Read the end of a command's report. The same words further up are the command's own output."""
    report = report.removeprefix("<untrusted_context>").strip()
    if report.startswith(_CANCELLED):
        return FAILED
    lines = report.split("\n")
    while lines and lines[-1].startswith(_REMARKS):
        lines.pop()
    if lines and lines[-1].startswith(_FAILURES):
        return PASSED if lines[-1] == "Exit Code: 0" else FAILED
    return PASSED if "Output: " in report else UNKNOWN  # else it is in the background, or a model's summary
