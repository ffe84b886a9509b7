"""How a client starts Chain, and how to tell such an entry from the user's own."""

import json
import os
import shlex
import sys
import sysconfig
from dataclasses import dataclass

from hub.home.paths import Home

# A missing or broken Chain must neither block a tool nor print at every event.
_QUIETLY = ["2>/dev/null", "||", "true"]
# So only the start of a session says that it is missing.
_CANNOT_START = "Chain could not start, so no rule is in force. Install it again if need be, then run: chain setup"
_OR_SAY_SO = [*_QUIETLY[:2], "echo", json.dumps({"systemMessage": _CANNOT_START})]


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

    def start_hook_line(self, client: str) -> str:
        return " ".join([shlex.join(self.argv("hook", client)), *_OR_SAY_SO[:-1], shlex.quote(_OR_SAY_SO[-1])])

    def mcp_entry(self, *, as_list: bool = False) -> dict[str, object]:
        argv = self.argv("mcp")
        return {"command": argv} if as_list else {"command": argv[0], "args": argv[1:]}


def this_launcher(home: Home, registered: Launcher | None = None) -> Launcher:
    """Return how to start the Chain that is running. `registered` is what the client's entries say now."""
    installed = os.path.join(sysconfig.get_path("scripts"), "chain")
    for script in (os.path.abspath(sys.argv[0]), installed):
        real = os.path.realpath(script)
        is_chain = "chain" in (os.path.basename(script), os.path.basename(real))
        if is_chain and os.path.isfile(script) and os.access(script, os.X_OK):
            return Launcher((_lasting_path(script, registered),), home.root)
    return Launcher((sys.executable, "-P", "-m", "hub"), home.root)  # -P: a project may have a `hub` of its own


def _lasting_path(script: str, registered: Launcher | None) -> str:
    """Prefer a link to the script: installers keep a link in place, while the path behind it names a version."""
    real = os.path.realpath(script)
    on_path = [os.path.join(folder, "chain") for folder in os.get_exec_path()]
    known = registered.program[:1] if registered else ()
    for path in (*known, script, *on_path):
        is_link = os.path.isabs(path) and os.path.normpath(path) != real and os.path.realpath(path) == real
        if is_link and os.path.basename(path) == "chain":
            return path
    return real


def launcher_in_hook(handler: object, client: str) -> Launcher | None:
    """Return what a hook's handler starts, if that is Chain and nothing else."""
    line = handler.get("command") if isinstance(handler, dict) else None
    try:
        words = shlex.split(line) if isinstance(line, str) else []
    except ValueError:
        return None
    for ending in (_OR_SAY_SO[1:], _QUIETLY[1:], _QUIETLY[:1]):
        if words[-len(ending) :] == ending:
            del words[-len(ending) :]
    return _launcher(words, ["hook", client])


def launcher_in_mcp(entry: object) -> Launcher | None:
    if not isinstance(entry, dict):
        return None
    command = entry.get("command")
    if isinstance(entry.get("args"), list):
        command = [command, *entry["args"]]
    return _launcher(list(map(str, command)), ["mcp"]) if isinstance(command, list) else None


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
