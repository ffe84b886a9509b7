"""What a tool call does, whichever client made it: the commands that it runs and the files that it touches."""

from __future__ import annotations

import os

from hub.matching.commands import commands_run, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from hub.matching.shell import Command

_SHELL_TOOLS = frozenset(("Bash", "bash", "run_shell_command", "shell", "exec_command", "Monitor"))
_READ_TOOLS = frozenset(("Read", "read", "read_file"))
_SEARCH_TOOLS = frozenset(("Grep", "grep", "grep_search", "search_file_content"))
_EDIT_TOOLS = frozenset(("Write", "Edit", "MultiEdit", "NotebookEdit", "write", "edit", "write_file", "replace"))
_TEXT_KEYS = ("content", "old_string", "new_string", "new_source", "oldText", "newText", "pattern")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Move to: ", "*** Delete File: ")

_PRINTERS = frozenset(("echo", "printf", "export", "which", "chain"))
_VIEWERS = frozenset(("cat", "head", "tail", "less", "more", "nl", "bat", "sed", "awk"))
_SCRIPT_FIRST = frozenset(("grep", "egrep", "rg", "ag", "sed", "awk", "jq", "chmod"))  # the first operand is not a file
_WRITE_ALL = frozenset(("rm", "rmdir", "unlink", "shred", "mv", "tee", "touch", "truncate", "chmod", "sqlite3"))
_WRITE_LAST = frozenset(("cp", "ln", "install", "rsync"))
_LONGEST_PATH = 1024


class ToolCall:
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


def read_call(tool: str, arguments: Mapping[str, object], cwd: str) -> ToolCall:
    """A tool that Chain does not know does nothing."""
    if tool in _SHELL_TOOLS:
        return shell_call(_line(arguments), absolute(_text(arguments, "dir_path", "workdir"), cwd))
    call = ToolCall()
    path = _text(arguments, "file_path", "path", "notebook_path", "absolute_path").removeprefix("@")
    paths = [absolute(path, cwd)] if path else []
    if tool == "apply_patch":
        call.text = _text(arguments, "command", "input", "patch")
        call.written = patch_paths(call.text, cwd)
    elif tool in _READ_TOOLS:
        call.viewed = paths
    elif tool in _SEARCH_TOOLS:
        call.named, call.text = paths, _text(arguments, "pattern")
    elif tool in _EDIT_TOOLS:
        edits = arguments.get("edits")
        parts = [arguments, *(edit for edit in (edits if isinstance(edits, list) else ()) if isinstance(edit, dict))]
        call.written, call.text = paths, "\n".join(_text(part, key) for part in parts for key in _TEXT_KEYS)
    elif tool in ("Skill", "activate_skill"):
        call.skill = _text(arguments, "skill", "name")
    return call


def shell_call(line: str, cwd: str) -> ToolCall:
    call = ToolCall()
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


def _add_paths(call: ToolCall, name: str, command: Command, cwd: str) -> None:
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


def _line(arguments: Mapping[str, object]) -> str:
    words = arguments.get("command")
    if isinstance(words, list):
        import shlex

        return shlex.join(map(str, words))
    return _text(arguments, "command", "cmd")


def _text(arguments: Mapping[str, object], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := arguments.get(key), str)), "")
