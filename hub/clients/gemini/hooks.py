"""Gemini CLI's hooks."""

from hub.clients.hooks import AFTER_TOOL, BEFORE_TOOL, PROMPT, START, HookEvent, Payload, Reply

_MOMENTS = {
    "SessionStart": START,
    "BeforeAgent": PROMPT,
    "BeforeTool": BEFORE_TOOL,
    "AfterTool": AFTER_TOOL,
}


class Event(HookEvent):
    moments = _MOMENTS
    shell_tool = "run_shell_command"
    deaf_moments = (START, BEFORE_TOOL)  # on resume, it drops a start's text together with the user's words
    memory_seconds = 30 * 60  # it compacts without telling a hook
    can_ask = False  # it hangs on a question when headless

    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        # When headless, it puts what earlier hooks said in front of the prompt.
        while self.prompt.startswith("<hook_context>") and "</hook_context>" in self.prompt:
            self.prompt = self.prompt.partition("</hook_context>")[2].lstrip()

    def stop_reply(self, decision: str, reason: str) -> Reply:
        return {"decision": decision, "reason": reason}
