import io
import os
import termios
import time

import pexpect
from pexpect.fdpexpect import fdspawn

from tests.clients.rig import KEY, TURN_SECONDS, URL, Rig, Turn, as_json

_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
    "models": {"mock": {"limit": {"context": 100_000, "output": 1000}}, "gpt-5": {}},
}
_SETTINGS = {
    "$schema": "https://opencode.ai/config.json",
    "provider": {"mock": _PROVIDER},
    "model": "mock/mock",
    "autoupdate": False,
    "agent": {"title": {"disable": True}},  # it would take a step of the script
}
_FILES = {
    ".config/opencode/opencode.json": as_json(_SETTINGS),
    # What its first start leaves. Without them it waits for a package, which Chain's plugin does not use.
    ".config/opencode/node_modules/.package-lock.json": "{}",
    ".config/opencode/package-lock.json": as_json({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}),
}
_VARIABLES = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1"}


class ClientRig(Rig):
    files, variables = _FILES, _VARIABLES
    command = ("opencode", "run")
    prompt_flag = ()
    path_key, old_key, new_key = "filePath", "oldString", "newString"
    mcp_prefix = "chain_"

    def watched_turn(self, prompt, *steps, until):
        self.turn("Hello.")  # a scan takes the prompt that opens a headless session for a program's
        return self.turn(prompt, *steps, resume=True)

    def held_turn(self, prompt, *steps):
        """Work in its terminal, since `opencode run` exits at the first finish."""
        seen = len(self._requests())
        self.env["TERM"] = "xterm-256color"
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        deadline = time.monotonic() + TURN_SECONDS
        with (
            fdspawn(ours, encoding="utf-8", codec_errors="replace") as screen,
            self.start(["opencode", "--prompt", prompt], steps, stdin=theirs, stdout=theirs, stderr=theirs),
        ):
            os.close(theirs)
            screen.logfile_read = shown = io.StringIO()
            while len(self._requests()) < seen + len(steps) and time.monotonic() < deadline:
                screen.expect(pexpect.TIMEOUT, timeout=0.2)
            screen.expect(pexpect.TIMEOUT, timeout=3)  # for a request too many to show
        return Turn(self._requests()[seen:], shown.getvalue())

    def command_turn(self, name, words, *steps):
        return self.run([*self.command, "--command", name, words], steps)

    def compact(self):
        """Fill its context, after which it asks for a summary."""
        self.turn("Once more.", {"text": "Done.", "tokens": 200_000}, {"text": "The work so far."}, resume=True)

    def delegate(self, prompt):
        return {"tool": "task", "args": {"description": "Look", "prompt": prompt, "subagent_type": "general"}}
