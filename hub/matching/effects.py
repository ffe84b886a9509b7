"""What a call does: the commands that it runs and the files that it touches."""

from __future__ import annotations

import os

from hub.matching.commands import commands_run, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hub.matching.shell import Command

_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Move to: ", "*** Delete File: ")

_PRINTERS = frozenset(("echo", "printf", "export", "which", "chain"))
_VIEWERS = frozenset(("cat", "head", "tail", "less", "more", "nl", "bat", "sed", "awk"))
_SCRIPT_FIRST = frozenset(("grep", "egrep", "rg", "ag", "sed", "awk", "jq", "chmod"))  # the first operand is not a file
_WRITE_ALL = frozenset(("rm", "rmdir", "unlink", "shred", "mv", "tee", "touch", "truncate", "chmod", "sqlite3"))
_WRITE_LAST = frozenset(("cp", "ln", "install", "rsync"))
_LONGEST_PATH = 1024


class CallEffects:
    """Paths are absolute, and need not exist."""

    def __init__(self) -> None:
        self.line = ""  # the shell line, if it is one
        self.commands: list[list[str]] = []  # the words of each command that the line runs
        self.folders: list[str] = []  # where each of them runs
        self.viewed: list[str] = []  # files whose content the agent is about to see
        self.written: list[str] = []
        self.named: list[str] = []  # other words that may be paths
        self.text = ""  # where symbols may stand: the line, the edit or the patch
        self.skill: str | None = None

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([*self.written, *self.viewed, *self.named]))


def shell_call(line: str, cwd: str) -> CallEffects:
    call = CallEffects()
    call.line = call.text = line
    folders: dict[tuple[int, ...], tuple[str, str]] = {(): (cwd, cwd)}  # by subshell: the present one, and the last
    for command in commands_run(line):
        name = program(command.words[0]) if command.words else ""
        shell = command.subshells
        while shell not in folders:
            shell = shell[:-1]
        cwd, last = folders[shell]
        if name:
            call.commands.append(command.words)
            call.folders.append(cwd)
        if name in ("cd", "pushd", "popd"):
            target = command.words[-1] if len(command.words) > 1 else "~"
            folder = last if name == "popd" or target == "-" else absolute(target, cwd)[:_LONGEST_PATH]
            folders[command.subshells] = folder, cwd
        elif name in ("apply_patch", "applypatch"):
            call.written = call.written or patch_paths(line, cwd)
        else:
            _add_paths(call, name, command, cwd)
    return call


def patch_paths(patch: str, cwd: str) -> list[str]:
    heads = (line for line in patch.split("\n") if line.startswith(_PATCH_HEADS))
    return [absolute(path, cwd) for line in heads if (path := line.partition(": ")[2].strip())]


def absolute(path: str, cwd: str) -> str:
    path = path.replace("\0", "")
    if path.startswith("$"):
        path = os.path.expandvars(path.replace("$PWD", cwd, 1).replace("${PWD}", cwd, 1))
    if path == "~" or path.startswith("~/"):
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(cwd, path))


def project_paths(paths: Iterable[str], root: str) -> list[str]:
    """Those of the absolute paths that lie in the checkout, relative to it. A link counts under both its names."""
    prefix = os.path.join(root, "")
    spellings = (spelling for path in paths for spelling in (path, os.path.realpath(path)))
    return list(dict.fromkeys(path[len(prefix) :] for path in spellings if path.startswith(prefix)))


def _add_paths(call: CallEffects, name: str, command: Command, cwd: str) -> None:
    def resolved(words: list[str]) -> list[str]:
        return [absolute(word, cwd) for word in words if 0 < len(word) <= _LONGEST_PATH and "\n" not in word]

    call.viewed += resolved(command.reads)
    call.written += resolved(command.writes)
    if not name or name in _PRINTERS:
        return
    options = [word for word in command.words[1:] if word.startswith("-")]
    operands = [word for word in command.words[1:] if not word.startswith("-")][name in _SCRIPT_FIRST :]
    in_place = any(option.startswith(("--in-place", "-i", "-pi", "-Ei", "-ri", "-ni")) for option in options)
    if name in _WRITE_ALL or (name in ("sed", "perl") and in_place) or (name == "find" and "-delete" in options):
        call.written += resolved(operands)
    elif name == "git" and operands[:1] in (["rm"], ["mv"]):
        call.written += resolved(operands[1:])
    elif name == "git" and operands[:1] == ["show"] and any(":" in word for word in operands):
        call.named += resolved([word.partition(":")[2] for word in operands])
    elif name in _WRITE_LAST:
        call.written += resolved(operands[-1:])
        call.named += resolved(operands[:-1])
    elif name == "dd":
        call.written += resolved([word[3:] for word in operands if word.startswith("of=")])
    elif name in _VIEWERS:
        call.viewed += resolved([word for word in operands if not word.isdigit()])
    else:
        values = [option.partition("=")[2] for option in options]
        words = [word.partition("::")[0] for word in (command.words[0], *operands, *values) if "://" not in word]
        # In `npm run test` and `git commit -m "Fix a.py"`, nothing is a path.
        likely = [word for word in words if " " not in word and ("/" in word or "." in word)]
        call.named += resolved(likely + [word for word in operands if name in _SCRIPT_FIRST])
