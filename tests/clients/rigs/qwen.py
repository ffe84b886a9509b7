from tests.clients.rig import KEY, URL, Rig, as_json

_SETTINGS = {
    "security": {"auth": {"selectedType": "openai"}},
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    # Its own note-taking asks the model too, and would take steps of the script.
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
}
_FILES = {".qwen/settings.json": as_json(_SETTINGS)}
_VARIABLES = {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock"}


class ClientRig(Rig):
    files, variables = _FILES, _VARIABLES
    command = ("qwen", "--approval-mode", "yolo")
    shell_tool = "run_shell_command"
    read_tool, write_tool = "read_file", "write_file"
    tells_server_the_session = True
    opens_subagents = False

    def command_turn(self, name, words, *steps):
        return self.turn(f"/recall {words}" if name == "recall" else f"/chain:{name} {words}", *steps)

    def compact(self):
        self.turn("Once more.", {"text": "Done.", "tokens": 50_000}, resume=True)  # else it finds nothing to gain
        self.turn("/compress", {"text": "<state_snapshot>The work so far.</state_snapshot>"}, resume=True)

    def delegate(self, prompt, kind="general-purpose"):
        task = {"description": "Look", "prompt": prompt, "subagent_type": kind, "run_in_background": False}
        return {"tool": "agent", "args": task}
