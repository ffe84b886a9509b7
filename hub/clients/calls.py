"""What a tool call does, whichever client made it, and whether a hook or a transcript tells of it."""

from __future__ import annotations

from hub.matching.changes import Edit
from hub.matching.effects import CallEffects, absolute, edit_call, patch_call, shell_call, write_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    Arguments = Mapping[str, object]

_POWERSHELL_TOOLS = frozenset(("PowerShell", "powershell"))
_SHELL_TOOLS = _POWERSHELL_TOOLS | {"Bash", "bash", "run_shell_command", "shell", "exec_command", "Monitor"}
_READ_TOOLS = frozenset(("Read", "read", "read_file"))
_SEARCH_TOOLS = frozenset(("Grep", "grep", "grep_search", "search_file_content"))
_WRITE_TOOLS = frozenset(("Write", "write", "write_file"))
_EDIT_TOOLS = frozenset(("Edit", "MultiEdit", "NotebookEdit", "edit", "replace"))
_SKILL_TOOLS = frozenset(("Skill", "activate_skill"))
ACTING_TOOLS = _SHELL_TOOLS | _WRITE_TOOLS | _EDIT_TOOLS | {"apply_patch", "Delete"}
LOOKING_TOOLS = _READ_TOOLS | _SEARCH_TOOLS | _SKILL_TOOLS


class Dialect:
    """A client's own names for tools and their arguments, each with the name that `read_call` knows it by."""

    def __init__(self, tools: Mapping[str, str] | None = None, arguments: Mapping[str, str] | None = None) -> None:
        self._tools = tools or {}
        self._arguments = arguments or {}

    def tool(self, name: str) -> str:
        return self._tools.get(name, name)

    def arguments(self, given: Arguments) -> dict[str, object]:
        return {self._arguments.get(key, key): value for key, value in given.items()}


def read_call(tool: str, arguments: Arguments, cwd: str) -> CallEffects:
    """Return the commands, paths and changes of a tool call. A tool that Chain does not know has none."""
    if tool in _SHELL_TOOLS:
        folder = absolute(_text(arguments, "dir_path", "workdir"), cwd)
        return shell_call(_line(arguments), folder, powershell=tool in _POWERSHELL_TOOLS)
    if tool == "apply_patch":
        return patch_call(_text(arguments, "command", "input", "patch"), cwd)
    path = _text(arguments, "file_path", "path", "notebook_path", "absolute_path").removeprefix("@")
    if tool in _WRITE_TOOLS:
        return _writing_call(path, arguments, cwd)
    if tool == "Delete":
        return _writing_call(path, {"deleted": True}, cwd)
    if tool in _EDIT_TOOLS:
        return edit_call(path, _edits(arguments), cwd)
    return _looking_call(tool, path, arguments, cwd)


def seems_to_act(arguments: Arguments) -> bool:
    """Return whether an unknown tool's arguments are those of a command, a patch or a write."""
    names = [name.lower() for name, value in arguments.items() if isinstance(value, str | list)]
    runs = any(name.startswith(("command", "cmd", "script", "patch", "diff")) for name in names)
    has_path = any(name.endswith(("path", "file")) for name in names)
    return runs or (has_path and any(name.startswith(("content", "file_text", "new", "edits")) for name in names))


def _looking_call(tool: str, path: str, arguments: Arguments, cwd: str) -> CallEffects:
    call = CallEffects()
    paths = [absolute(path, cwd)] if path else []
    if tool in _READ_TOOLS:
        call.viewed = paths
    elif tool in _SEARCH_TOOLS:
        call.named = paths
        call.text = _text(arguments, "pattern")
    elif tool in _SKILL_TOOLS:
        call.skill = _text(arguments, "skill", "name")
    return call


def _writing_call(path: str, arguments: Arguments, cwd: str) -> CallEffects:
    """Read a write of a whole `content`. A transcript may give a `diff`, a `move_path` or `deleted` in its place."""
    content = arguments.get("content")
    if isinstance(content, str):
        return write_call(path, content, cwd)
    if arguments.get("deleted"):
        return patch_call(f"*** Delete File: {path}", cwd)
    diff = _text(arguments, "diff")
    target = _text(arguments, "move_path")
    if not diff and not target:
        return write_call(path, None, cwd)
    heads = [f"*** Update File: {path}"]
    if target:
        heads.append(f"*** Move to: {target}")
    return patch_call("\n".join(heads + _hunk_lines(diff)), cwd)


def _hunk_lines(diff: str) -> list[str]:
    """Return one file's unified diff without its header and its remarks."""
    lines = [line for line in diff.split("\n") if line.startswith(("@@", " ", "+", "-"))]
    has_header = len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ ")
    return lines[2:] if has_header else lines


def _edits(arguments: Arguments) -> list[Edit]:
    """Return the one edit that the arguments are, or each in their list of edits."""
    if arguments.get("edit_mode") == "delete":  # a notebook's cell, whose `new_source` is ignored
        return []
    listed = arguments.get("edits")
    given = [arguments, *listed] if isinstance(listed, list) else [arguments]
    edits = [_edit(fields) for fields in given if isinstance(fields, dict)]
    return [edit for edit in edits if edit.old or edit.new]


def _edit(fields: Arguments) -> Edit:
    old = _text(fields, "old_string", "oldText")
    new = _text(fields, "new_string", "newText", "new_source")
    is_counted = fields.get("expected_replacements") not in (None, 1)
    everywhere = is_counted or bool(fields.get("replace_all") or fields.get("allow_multiple"))
    return Edit(old, new, everywhere=everywhere)


def _line(arguments: Arguments) -> str:
    words = arguments.get("command")
    if isinstance(words, list):
        import shlex

        return shlex.join(map(str, words))
    return _text(arguments, "command", "cmd")


def _text(arguments: Arguments, *keys: str) -> str:
    """Return the first of these arguments that is a string."""
    for key in keys:
        value = arguments.get(key)
        if isinstance(value, str):
            return value
    return ""
