"""What a tool call does, whichever client made it."""

from __future__ import annotations

from hub.matching.effects import CallEffects, absolute, patch_paths, shell_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


_SHELL_TOOLS = frozenset(("Bash", "bash", "run_shell_command", "shell", "exec_command", "Monitor"))
_READ_TOOLS = frozenset(("Read", "read", "read_file"))
_SEARCH_TOOLS = frozenset(("Grep", "grep", "grep_search", "search_file_content"))
_EDIT_TOOLS = frozenset(("Write", "Edit", "MultiEdit", "NotebookEdit", "write", "edit", "write_file", "replace"))
_TEXT_KEYS = ("content", "old_string", "new_string", "new_source", "oldText", "newText", "pattern")


def read_call(tool: str, arguments: Mapping[str, object], cwd: str) -> CallEffects:
    """Return the commands and paths of a tool call. A tool that Chain does not know has none."""
    if tool in _SHELL_TOOLS:
        folder = absolute(_text(arguments, "dir_path", "workdir"), cwd)
        return shell_call(_line(arguments), folder)
    call = CallEffects()
    path = _text(arguments, "file_path", "path", "notebook_path", "absolute_path").removeprefix("@")
    paths = [absolute(path, cwd)] if path else []
    if tool == "apply_patch":
        call.text = _text(arguments, "command", "input", "patch")
        call.written = patch_paths(call.text, cwd)
    elif tool in _READ_TOOLS:
        call.viewed = paths
    elif tool in _SEARCH_TOOLS:
        call.named = paths
        call.text = _text(arguments, "pattern")
    elif tool in _EDIT_TOOLS:
        call.written = paths
        call.text = _edited_text(arguments)
    elif tool in ("Skill", "activate_skill"):
        call.skill = _text(arguments, "skill", "name")
    return call


def _edited_text(arguments: Mapping[str, object]) -> str:
    """Join the old and new text of an edit, or of each in a list of edits."""
    edits = [arguments]
    listed = arguments.get("edits")
    if isinstance(listed, list):
        edits += [edit for edit in listed if isinstance(edit, dict)]
    return "\n".join(_text(edit, key) for edit in edits for key in _TEXT_KEYS)


def _line(arguments: Mapping[str, object]) -> str:
    words = arguments.get("command")
    if isinstance(words, list):
        import shlex

        return shlex.join(map(str, words))
    return _text(arguments, "command", "cmd")


def _text(arguments: Mapping[str, object], *keys: str) -> str:
    """Return the first of these arguments that is a string."""
    for key in keys:
        value = arguments.get(key)
        if isinstance(value, str):
            return value
    return ""
