from tests.clients.rig import KEY, URL, Rig, as_json

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}
_FILES = {".gemini/settings.json": as_json(_SETTINGS)}
_VARIABLES = {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}


class ClientRig(Rig):
    files, variables = _FILES, _VARIABLES
    command = ("gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo")
    resume = ("--resume", "latest")
    shell_tool = "run_shell_command"
    read_tool, write_tool = "read_file", "write_file"
    mcp_prefix = "mcp_chain_"
    model = "gemini:gemini-2.5-pro"

    def edit(self, path, old, new):
        return self._file_call("replace", path, old_string=old, new_string=new, instruction="Change the line.")
