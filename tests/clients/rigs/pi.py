import json
import subprocess

from tests.clients.rig import KEY, TURN_SECONDS, URL, Rig, as_json

_PROVIDER = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": KEY, "models": [{"id": "mock"}]}
_SETTINGS = {"defaultProvider": "mock", "defaultModel": "mock", "compaction": {"keepRecentTokens": 100}}
_FILES = {
    ".pi/agent/models.json": as_json({"providers": {"mock": _PROVIDER}}),
    ".pi/agent/settings.json": as_json(_SETTINGS),
}
_VARIABLES = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}


class ClientRig(Rig):
    files, variables = _FILES, _VARIABLES
    command = ("pi",)
    path_key = "path"
    shows_server_instructions = False
    has_prompt_commands = False

    def compact(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with self.start(["pi", "--continue", "--mode", "rpc"], **pipes) as process:
            print(json.dumps({"type": "compact"}), file=process.stdin, flush=True)
            reply = next(event for event in map(json.loads, process.stdout) if event.get("command") == "compact")
            process.communicate(timeout=TURN_SECONDS)
        assert reply["success"], reply

    def edit(self, path, old, new):
        return self._file_call("edit", path, edits=[{"oldText": old, "newText": new}])
