from tests.clients.rig import KEY, URL, Rig, as_json

_FILES = {".claude/settings.json": as_json({"permissions": {"allow": ["Bash", "Read", "Edit", "Write"]}})}
_VARIABLES = {
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_API_KEY": KEY,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
}


class ClientRig(Rig):
    files, variables = _FILES, _VARIABLES
    command = ("claude", "--permission-mode", "default")
    shell_tool = "Bash"
    read_tool, write_tool, edit_tool = "Read", "Write", "Edit"
    tells_server_the_session = True

    def watched_turn(self, prompt, *steps, until):
        self.turn("Hello.")  # a scan takes the prompt that opens a headless session for a program's
        flags = ["--continue", "--output-format=stream-json", "--verbose"]
        return self.run([*self.command, *flags, "-p", prompt], steps)

    def compact(self):
        self.turn("/compact", {"text": "<summary>The work so far.</summary>"}, resume=True)

    def delegate(self, prompt, kind="general-purpose"):
        task = {"description": "Look", "prompt": prompt, "subagent_type": kind, "run_in_background": False}
        return {"tool": "Agent", "args": task}

    def answer(self, value):
        return {"tool": "StructuredOutput", "args": value}
