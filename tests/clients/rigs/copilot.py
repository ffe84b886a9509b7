from tests.clients.rig import TOOLS, URL, Rig

_VARIABLES = {
    "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
    "COPILOT_MODEL": "mock",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_PKG_CACHE_HOME": str(TOOLS / "clients" / "copilot-cache"),  # else each home unpacks 235 MB
}


class ClientRig(Rig):
    variables = _VARIABLES
    command = ("copilot", "--allow-all")
    read_tool, write_tool = "view", "create"
    path_key, old_key, new_key = "path", "old_str", "new_str"
    mcp_prefix = "chain-"
    tells_server_the_session = True
    shows_server_instructions = False
    has_prompt_commands = False  # only its terminal expands them
    repeats_imports = True

    def watched_turn(self, prompt, *steps, until):
        self.turn("Hello.")  # a scan takes the prompt that opens a headless session for a program's
        return self.turn(prompt, *steps, resume=True)

    def compact(self):
        self.turn("/compact", {"text": "<overview>The work so far.</overview>"}, resume=True)

    def delegate(self, prompt, kind="general-purpose"):
        task = {"description": "Look", "prompt": prompt, "agent_type": kind, "name": "look", "mode": "sync"}
        return {"tool": "task", "args": task}

    def shell(self, command):
        return {"tool": "bash", "args": {"command": command, "description": "Run it"}}

    def write(self, path, line):
        (self.project / path).parent.mkdir(exist_ok=True)  # its tool makes no folder
        return self._file_call(self.write_tool, path, file_text=f"{line}\n")
