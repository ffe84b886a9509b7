"""Where Claude Code keeps the notes that it writes for itself about a repository."""

import os

from hub.clients.registry import CLIENTS
from hub.home.files import names_in, read_disposable

MEMORY_INDEX = "MEMORY.md"
_CLAUDE = CLIENTS["claude"]
_LONGEST_NAME = 200  # a longer one is cut there, and gets a hash


def memory_files(root: str, main_root: str) -> list[str]:
    """Return the files of a checkout's auto-memory, which worktrees share with their main checkout."""
    moved = _moved_folder(root) or _moved_folder(main_root)
    folders = [moved] if moved else _default_folders(main_root) + _default_folders(root)
    return [os.path.join(folder, name) for folder in dict.fromkeys(folders) for name in names_in(folder, suffix=".md")]


def _moved_folder(root: str) -> str | None:
    """Return `autoMemoryDirectory`. The shared settings of a project are not asked: anyone may have written them."""
    for settings in (os.path.join(root, ".claude", "settings.local.json"), _CLAUDE.path("settings.json")):
        folder = read_disposable(settings).get("autoMemoryDirectory")
        if isinstance(folder, str) and folder.startswith(("/", "~/")):
            return os.path.expanduser(folder)
    return None


def _default_folders(root: str) -> list[str]:
    projects = _CLAUDE.path("projects")
    name = "".join(char if char.isascii() and char.isalnum() else "-" for char in root)  # hooks do without `re`
    names = [name] if len(name) <= _LONGEST_NAME else names_in(projects, prefix=name[:_LONGEST_NAME])
    return [os.path.join(projects, found, "memory") for found in names]
