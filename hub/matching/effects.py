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
_IN_PLACE = ("--in-place", "-i", "-pi", "-Ei", "-ri", "-ni")
_LONGEST_PATH = 1024


class CallEffects:
    """What one tool call does. Paths are absolute, and need not exist."""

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
            folders[command.subshells] = _next_folder(command.words, cwd, last), cwd
        elif name in ("apply_patch", "applypatch"):
            call.written = call.written or patch_paths(line, cwd)
        else:
            _add_paths(call, name, command, cwd)
    return call


def _next_folder(words: list[str], cwd: str, last: str) -> str:
    """Return where `cd`, `pushd` or `popd` leads."""
    target = words[-1] if len(words) > 1 else "~"
    if program(words[0]) == "popd" or target == "-":
        return last
    return absolute(target, cwd)[:_LONGEST_PATH]


def patch_paths(patch: str, cwd: str) -> list[str]:
    heads = [line for line in patch.split("\n") if line.startswith(_PATCH_HEADS)]
    names = [head.partition(": ")[2].strip() for head in heads]
    return [absolute(name, cwd) for name in names if name]


def absolute(path: str, cwd: str) -> str:
    path = path.replace("\0", "")
    if path.startswith("$"):
        path = os.path.expandvars(path.replace("$PWD", cwd, 1).replace("${PWD}", cwd, 1))
    if path == "~" or path.startswith("~/"):
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(cwd, path))


def project_paths(paths: Iterable[str], root: str) -> list[str]:
    """Return the absolute paths that lie in the checkout, relative to it. A link counts under both its names."""
    prefix = os.path.join(root, "")
    spellings = []
    for path in paths:
        spellings += [path, os.path.realpath(path)]
    inside = [path.removeprefix(prefix) for path in spellings if path.startswith(prefix)]
    return list(dict.fromkeys(inside))


def _add_paths(call: CallEffects, name: str, command: Command, cwd: str) -> None:
    call.viewed += _resolved(command.reads, cwd)
    call.written += _resolved(command.writes, cwd)
    if not name or name in _PRINTERS:
        return
    options, operands = _options_and_operands(name, command.words)
    written = _written_operands(name, options, operands)
    if written is not None:
        call.written += _resolved(written, cwd)
        if name in _WRITE_LAST:
            call.named += _resolved(operands[:-1], cwd)
    elif name in _VIEWERS:
        files = [word for word in operands if not word.isdigit()]
        call.viewed += _resolved(files, cwd)
    else:
        call.named += _resolved(_named_words(command.words[0], options, operands), cwd)


def _options_and_operands(name: str, words: list[str]) -> tuple[list[str], list[str]]:
    options = [word for word in words[1:] if word.startswith("-")]
    operands = [word for word in words[1:] if not word.startswith("-")]
    if name in _SCRIPT_FIRST:
        operands = operands[1:]
    return options, operands


def _written_operands(name: str, options: list[str], operands: list[str]) -> list[str] | None:
    """Return the operands that the program changes, or None if it is not one that changes files."""
    if name in _WRITE_ALL or _changes_in_place(name, options):
        return operands
    if name == "git" and operands[:1] in (["rm"], ["mv"]):
        return operands[1:]
    if name in _WRITE_LAST:
        return operands[-1:]
    if name == "dd":
        return [word.removeprefix("of=") for word in operands if word.startswith("of=")]
    return None


def _changes_in_place(name: str, options: list[str]) -> bool:
    if name in ("sed", "perl"):
        return any(option.startswith(_IN_PLACE) for option in options)
    return name == "find" and "-delete" in options


def _named_words(first: str, options: list[str], operands: list[str]) -> list[str]:
    """Return the words that may be paths, for a program that is not known to show or change files."""
    name = program(first)
    if name == "git" and operands[:1] == ["show"] and any(":" in word for word in operands):
        return [word.partition(":")[2] for word in operands]
    values = [option.partition("=")[2] for option in options]
    likely = _likely_paths([first, *operands, *values])
    return likely + operands if name in _SCRIPT_FIRST else likely


def _likely_paths(words: list[str]) -> list[str]:
    """Keep what looks like a path. In `npm run test` and `git commit -m "Fix a.py"`, nothing does."""
    names = [word.partition("::")[0] for word in words if "://" not in word]
    return [name for name in names if " " not in name and ("/" in name or "." in name)]


def _resolved(words: list[str], cwd: str) -> list[str]:
    return [absolute(word, cwd) for word in words if 0 < len(word) <= _LONGEST_PATH and "\n" not in word]
