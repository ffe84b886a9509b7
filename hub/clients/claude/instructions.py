"""The instruction files that Claude Code loads."""

import os

from hub.clients.instructions import read_text, with_imports
from hub.clients.registry import CLIENTS
from hub.home.files import names_in

MOST_BYTES = None
_CLAUDE = CLIENTS["claude"]


def own_files(root: str) -> list[str]:
    return ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"]


def loaded_text(root: str | None) -> str:
    files = [_CLAUDE.path("CLAUDE.md")]
    rules = _unscoped_rules(_CLAUDE.path("rules"))
    if root:
        own = [os.path.join(root, name) for name in own_files(root)]
        present = [file for file in own if os.path.exists(file)]
        files += present or [os.path.join(root, "AGENTS.md")]
        rules += _unscoped_rules(os.path.join(root, ".claude", "rules"))
    return "".join(with_imports(files).values()) + rules


def _unscoped_rules(folder: str) -> str:
    """Join the folder's rule files, but for those that load only once a path matches."""
    texts = []
    for name in names_in(folder, suffix=".md"):
        text = read_text(folder, name)
        header = text.partition("\n---")[0]
        is_scoped = header.startswith("---") and "\npaths:" in header
        if not is_scoped:
            texts.append(text)
    return "".join(texts)
