"""The instruction files that Codex loads."""

from hub.clients.instructions import LONGEST_READ, read_text
from hub.clients.registry import CLIENTS

MOST_BYTES = 32_768


def own_files(root: str) -> list[str]:
    return []


def loaded_text(root: str | None) -> str:
    return _agents_file(CLIENTS["codex"].path()) + _agents_file(root, limit=MOST_BYTES)


def _agents_file(folder: str | None, limit: int = LONGEST_READ) -> str:
    override = read_text(folder, "AGENTS.override.md", limit=limit).strip()
    return override or read_text(folder, "AGENTS.md", limit=limit)
