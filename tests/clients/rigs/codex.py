import io
import json
import os
import termios
from pathlib import Path

from pexpect.fdpexpect import fdspawn

from tests.clients.rig import KEY, TURN_SECONDS, URL, Rig, Turn

_CONFIG = f"""\
model_provider = "mock"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false

# Tests run under /tmp. Without this the sandbox would let a command write in the home folder.
[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""
_FILES = {".codex/config.toml": _CONFIG}
_VARIABLES = {"MOCK_API_KEY": KEY}


class ClientRig(Rig):
    files, variables = _FILES, _VARIABLES
    # The flag stands for the review that a user accepts once in the interactive client.
    command = ("codex", "exec", "--dangerously-bypass-hook-trust")
    resume = ("resume", "--last")
    prompt_flag = ()
    tells_server_the_session = True
    reports_exit_status = False
    shows_command_header = True

    def watched_turn(self, prompt, *steps, until):
        """Read its terminal, since `codex exec` prints nothing that hooks say."""
        seen = len(self._requests())
        with Path(self.env["HOME"], ".codex", "config.toml").open("a") as config:
            config.write(f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n')
        self.env["TERM"] = "xterm"
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        argv = ["codex", "--dangerously-bypass-hook-trust", "--no-alt-screen", prompt]
        with (
            fdspawn(ours, timeout=TURN_SECONDS, encoding="utf-8", codec_errors="replace") as screen,
            self.start(argv, steps, stdin=theirs, stdout=theirs, stderr=theirs),
        ):
            os.close(theirs)
            screen.logfile_read = shown = io.StringIO()
            for awaited in (until, steps[-1]["text"]):
                while screen.expect_exact([awaited, "\x1b[6n"]):
                    screen.send("\x1b[1;1R")  # it asks where the cursor is
        return Turn(self._requests()[seen:], shown.getvalue())

    def command_turn(self, name, words, *steps):
        return self.turn(f"${name} {words}", *steps)

    def shell(self, command):
        return _call("exec_command", {"cmd": command})

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, line):
        return _call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch")

    def edit(self, path, old, new):
        return _call("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch")

    def mcp(self, tool, **arguments):
        return _call(self.mcp_prefix + tool, arguments)


def _call(tool, arguments):
    """Codex's models call every tool from a script."""
    return {"tool": "exec", "args": f"text(await tools.{tool}({json.dumps(arguments)}))"}
