"""Runs a real client with an empty environment, a dummy key and no network but loopback."""

import contextlib
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import termios
from dataclasses import dataclass
from pathlib import Path

from pexpect.fdpexpect import fdspawn

from tests.clients.scripted_model import PORT

TOOLS = Path(__file__).parents[2] / ".tools"
CLIENT_BIN = TOOLS / "clients" / "node_modules" / ".bin"
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
URL = f"http://127.0.0.1:{PORT}"
KEY = "dummy-key"
TURN_SECONDS = 200


@dataclass(frozen=True)
class Profile:
    """A client as its user has it before `chain setup`. Nothing here mentions Chain."""

    files: dict[str, str]
    env: dict[str, str]
    command: list[str]
    resume: list[str]
    prompt_flag: list[str]


def _json(value):
    return json.dumps(value, indent=2) + "\n"


_CODEX_CONFIG = f"""\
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
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}
_PI_PROVIDER = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": KEY, "models": [{"id": "mock"}]}
_PI_SETTINGS = {"defaultProvider": "mock", "defaultModel": "mock", "compaction": {"keepRecentTokens": 100}}

PROFILES = {
    "claude": Profile(
        files={".claude/settings.json": _json({"permissions": {"allow": ["Bash", "Read", "Edit", "Write"]}})},
        env={
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        },
        command=["claude", "--permission-mode", "default"],
        resume=["--continue"],
        prompt_flag=["-p"],
    ),
    "codex": Profile(
        files={".codex/config.toml": _CODEX_CONFIG},
        env={"MOCK_API_KEY": KEY},
        # The flag stands for the review that a user accepts once in the interactive client.
        command=["codex", "exec", "--dangerously-bypass-hook-trust"],
        resume=["resume", "--last"],
        prompt_flag=[],
    ),
    "gemini": Profile(
        files={".gemini/settings.json": _json(_GEMINI_SETTINGS)},
        env={"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        command=["gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo"],
        resume=["--resume", "latest"],
        prompt_flag=["-p"],
    ),
    "pi": Profile(
        files={
            ".pi/agent/models.json": _json({"providers": {"mock": _PI_PROVIDER}}),
            ".pi/agent/settings.json": _json(_PI_SETTINGS),
        },
        env={"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"},
        command=["pi"],
        resume=["--continue"],
        prompt_flag=["-p"],
    ),
}


@dataclass(frozen=True)
class Turn:
    requests: list[str]  # each request to the model, as JSON text
    output: str

    def times(self, text):
        """How often each request holds `text`."""
        return [request.count(text) for request in self.requests]


def isolation():
    """The words that put a command in a network namespace of its own."""
    flags, drop = ["--net"], []
    if os.geteuid() != 0:
        # Keep the caller's uid, and hold capabilities only long enough to bring loopback up.
        flags += ["--map-current-user", "--keep-caps"]
        drop = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all"]
    return ["unshare", *flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *drop]


def can_isolate():
    if not shutil.which("unshare", path=SYSTEM_PATH):
        return False
    return subprocess.run([*isolation(), "true"], env={"PATH": SYSTEM_PATH}, capture_output=True).returncode == 0


class Rig:
    """One client in one user's home folder. `chain` is not on its PATH, and CHAIN_HOME is not set."""

    def __init__(self, name, user_home, project):
        self.name, self.project, self._profile = name, project, PROFILES[name]
        self._scratch = user_home.parent / "rig"
        (self._scratch / "tmp").mkdir(parents=True, exist_ok=True)
        self._log = self._scratch / "requests.jsonl"
        self._log.touch()
        for file, text in self._profile.files.items():
            (user_home / file).parent.mkdir(parents=True, exist_ok=True)
            (user_home / file).write_text(text)
        self.env = {
            "HOME": str(user_home),
            "PATH": f"{CLIENT_BIN}:{TOOLS / 'node' / 'bin'}:{SYSTEM_PATH}",
            "TMPDIR": str(self._scratch / "tmp"),
            "LANG": "C.UTF-8",
            **self._profile.env,
        }

    def turn(self, prompt, *steps, resume=False):
        profile = self._profile
        return self.run([*profile.command, *(profile.resume if resume else []), *profile.prompt_flag, prompt], steps)

    def watched_turn(self, prompt, *steps, until):
        """A turn whose output holds what hooks say to the user, of which `until` is the last."""
        if self.name == "codex":  # `codex exec` prints none of it
            return self._codex_terminal(prompt, steps, until)
        if self.name == "claude":
            self.turn("Hello.")  # a scan takes the prompt that opens a headless session for a program's
            flags = ["--continue", "--output-format=stream-json", "--verbose"]
            return self.run([*self._profile.command, *flags, "-p", prompt], steps)
        return self.turn(prompt, *steps)

    def _codex_terminal(self, prompt, steps, until):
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

    def compact(self):
        """Have Claude Code or Pi replace its last session's history with a summary."""
        if self.name == "claude":
            self.turn("/compact", {"text": "<summary>The work so far.</summary>"}, resume=True)
            return
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with self.start(["pi", "--continue", "--mode", "rpc"], **pipes) as process:
            print(json.dumps({"type": "compact"}), file=process.stdin, flush=True)
            reply = next(event for event in map(json.loads, process.stdout) if event.get("command") == "compact")
            process.communicate(timeout=TURN_SECONDS)
        assert reply["success"], reply

    def run(self, argv, steps=()):
        """Run any command beside the scripted model, which gives `steps` and then says that it is done."""
        seen = len(self._requests())
        output = self._scratch / "output.txt"
        with (
            output.open("wb") as file,
            self.start(argv, steps, stdin=subprocess.DEVNULL, stdout=file, stderr=file) as p,
        ):
            status = p.wait(TURN_SECONDS)
        assert status == 0, output.read_text()
        return Turn(self._requests()[seen:], output.read_text())

    @contextlib.contextmanager
    def start(self, argv, steps=(), **streams):
        script = self._scratch / "steps.json"
        script.write_text(json.dumps(list(steps)))
        model = [sys.executable, Path(__file__).with_name("scripted_model.py"), script, self._log]
        command = [*isolation(), *model, *argv]
        with subprocess.Popen(command, cwd=self.project, env=self.env, start_new_session=True, **streams) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def shell(self, command):
        if self.name == "codex":
            return _codex_call("exec_command", {"cmd": command})
        tool = {"claude": "Bash", "gemini": "run_shell_command", "pi": "bash"}[self.name]
        return {"tool": tool, "args": {"command": command}}

    def read(self, path):
        if self.name == "codex":
            return self.shell(f"cat {path}")
        tool, key = {"claude": ("Read", "file_path"), "gemini": ("read_file", "file_path"), "pi": ("read", "path")}[
            self.name
        ]
        return {"tool": tool, "args": {key: str(self.project / path)}}

    def write(self, path, line):
        if self.name == "codex":
            return _codex_call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch")
        tool, key = {"claude": ("Write", "file_path"), "gemini": ("write_file", "file_path"), "pi": ("write", "path")}[
            self.name
        ]
        return {"tool": tool, "args": {key: str(self.project / path), "content": f"{line}\n"}}

    def edit(self, path, old, new):
        """Replace one line. Codex does it with a patch."""
        if self.name == "codex":
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
            return _codex_call("apply_patch", patch)
        file = str(self.project / path)
        if self.name == "pi":
            return {"tool": "edit", "args": {"path": file, "edits": [{"oldText": old, "newText": new}]}}
        arguments = {"file_path": file, "old_string": old, "new_string": new}
        if self.name == "gemini":
            return {"tool": "replace", "args": arguments | {"instruction": "Change the line."}}
        return {"tool": "Edit", "args": arguments}

    def mcp(self, tool, **arguments):
        if self.name == "codex":
            return _codex_call(f"mcp__chain__{tool}", arguments)
        return {"tool": f"mcp_chain_{tool}" if self.name == "gemini" else f"mcp__chain__{tool}", "args": arguments}

    def _requests(self):
        return self._log.read_text().splitlines()


def _codex_call(tool, arguments):
    """Codex's models call every tool from a script."""
    return {"tool": "exec", "args": f"text(await tools.{tool}({json.dumps(arguments)}))"}
