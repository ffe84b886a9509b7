"""The instruction files that OpenCode loads. It follows no `@path` in them."""

from __future__ import annotations

import os

from hub.clients.instructions import Launch, Texts, first_of
from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = None
_CLAUDE_SWITCHES = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


def own_files(root: str) -> list[str]:
    return []


def stand_ins(folder: str) -> list[str]:
    """Return an older name too where it is installed. Elsewhere a CONTEXT.md is just a document."""
    return ["CLAUDE.md", "CONTEXT.md"] if os.path.isdir(CLIENTS["opencode"].path()) else ["CLAUDE.md"]


def stand_ins_below() -> list[str]:
    return ["CLAUDE.md"] if os.path.isdir(CLIENTS["opencode"].path()) else []


def loaded_at_start(launch: Launch) -> Texts:
    """Of a project's files it takes all of one name: the first that any folder up to the root has."""
    texts = _users_file()
    if os.environ.get("OPENCODE_DISABLE_PROJECT_CONFIG"):
        return texts
    folders = launch.folders_from_root()
    # Outside git it looks further up, where an AGENTS.md would displace the other names.
    is_in_git = os.path.lexists(os.path.join(folders[0], ".git"))
    for name in _names() if is_in_git else (SHARED_INSTRUCTIONS,):
        if found := _first_in_each(folders, (name,)):
            return texts | found
    return texts


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    """A subfolder's file comes with the first read of a file there."""
    if call.line or not call.viewed:
        return {}
    return _first_in_each(launch.folders_down_to(os.path.realpath(call.viewed[0])), _names())


def _users_file() -> Texts:
    if os.environ.get("OPENCODE_CONFIG_DIR"):
        return {}
    own = first_of(CLIENTS["opencode"].path(), (SHARED_INSTRUCTIONS,))
    if own or "CLAUDE.md" not in _names():
        return own
    return first_of(os.path.expanduser("~/.claude"), ("CLAUDE.md",))


def _names() -> tuple[str, ...]:
    if any(map(os.environ.get, _CLAUDE_SWITCHES)):
        return (SHARED_INSTRUCTIONS,)
    return (SHARED_INSTRUCTIONS, "CLAUDE.md")


def _first_in_each(folders: list[str], names: tuple[str, ...]) -> Texts:
    return {file: text for folder in folders for file, text in first_of(folder, names).items()}
