"""How a client starts Chain, and how to tell such an entry from the user's own."""

import os
import shlex
import sys
import sysconfig
from dataclasses import dataclass

from hub.home.paths import Home

# A missing or broken Chain must neither block a tool nor print at every event.
_QUIETLY = ["2>/dev/null", "||", "true"]


@dataclass(frozen=True)
class Launcher:
    """A program and a home. Both are absolute: a client started from a desktop lacks the shell's variables."""

    program: tuple[str, ...]
    home: str | None  # None only in an entry that someone wrote by hand

    def argv(self, *words: str) -> list[str]:
        argv = [*self.program, *words]
        if self.home:
            argv += ["--chain-home", self.home]
        return argv

    def hook_line(self, client: str) -> str:
        return " ".join([shlex.join(self.argv("hook", client)), *_QUIETLY])

    def mcp_entry(self) -> dict[str, object]:
        command, *args = self.argv("mcp")
        return {"command": command, "args": args}


def this_launcher(home: Home) -> Launcher:
    running = os.path.realpath(sys.argv[0])
    installed = os.path.join(sysconfig.get_path("scripts"), "chain")
    for script in (running, installed):
        if os.path.basename(script) == "chain" and os.path.isfile(script) and os.access(script, os.X_OK):
            return Launcher((os.path.realpath(script),), home.root)
    return Launcher((sys.executable, "-P", "-m", "hub"), home.root)  # -P: a project may have a `hub` of its own


def launcher_in_hook(handler: object, client: str) -> Launcher | None:
    """Return what a hook's handler starts, if that is Chain and nothing else."""
    line = handler.get("command") if isinstance(handler, dict) else None
    try:
        words = shlex.split(line) if isinstance(line, str) else []
    except ValueError:
        return None
    for ending in (_QUIETLY[1:], _QUIETLY[:1]):
        if words[-len(ending) :] == ending:
            del words[-len(ending) :]
    return _launcher(words, ["hook", client])


def launcher_in_mcp(entry: object) -> Launcher | None:
    if not isinstance(entry, dict) or not isinstance(entry.get("args"), list):
        return None
    return _launcher([str(word) for word in (entry.get("command"), *entry["args"])], ["mcp"])


def _launcher(words: list[str], command: list[str]) -> Launcher | None:
    home = None
    if "--chain-home" in words[:-1]:
        at = words.index("--chain-home")
        home = words[at + 1]
        words = words[:at] + words[at + 2 :]
    if words[-len(command) :] != command:
        return None
    program = words[: -len(command)]
    is_script = len(program) == 1 and os.path.basename(program[0]) == "chain"
    is_module = program[1:] == ["-P", "-m", "hub"]
    return Launcher(tuple(program), home) if is_script or is_module else None
