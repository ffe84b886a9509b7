"""The instruction files that Pi loads."""

from hub.clients.instructions import read_text
from hub.clients.registry import CLIENTS

MOST_BYTES = None


def own_files(root: str) -> list[str]:
    return []


def loaded_text(root: str | None) -> str:
    folder = CLIENTS["pi"].path()
    user = read_text(folder, "AGENTS.md") + read_text(folder, "APPEND_SYSTEM.md")
    project = read_text(root, "AGENTS.md") or read_text(root, "CLAUDE.md")
    return user + project
