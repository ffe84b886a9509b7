"""How a client starts Chain, and how to tell such an entry from the user's own."""

import os
import shlex
import sys
import sysconfig
from dataclasses import dataclass

from hub.clients.hooks import read_event
from hub.clients.setup import Setup
from hub.home.paths import Home

_QUIETLY = "2>/dev/null"
_CANNOT_START = "Chain could not start, so no rule is in force. Install it again if need be, then run: chain setup"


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

    def hook_line(self, client: Setup, *, at_start: bool = False) -> str:
        """Return a line that never fails, and so blocks no tool. Only a session's start says that Chain is missing."""
        fallback = shlex.join(_fallback(client.name, at_start=at_start))
        line = f"{shlex.join(self.argv('hook', client.name))} {_QUIETLY} || {fallback}"
        return f"{{ {line} ; }}" if client.may_get_heredoc else line  # else the fallback would get the payload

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
    if words[:1] == ["{"] and words[-2:] == [";", "}"]:
        words = words[1:-2]
    fallbacks = (_fallback(client, at_start=True), _fallback(client, at_start=False), ["true"])
    for ending in (*(["||", *fallback] for fallback in fallbacks), [_QUIETLY]):
        if words[-len(ending) :] == ending:
            del words[-len(ending) :]
    return _launcher(words, ["hook", client])


def _fallback(client: str, *, at_start: bool) -> list[str]:
    """Return the command that answers in place of a Chain that is missing or broken."""
    event = read_event(client, {})
    output = event.output(event.notice_reply(_CANNOT_START) if at_start else {})
    return ["echo", output] if output else ["true"]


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
