"""The instruction files that Gemini CLI loads."""

import os
import re

from hub.clients.instructions import read_text, with_imports
from hub.clients.registry import CLIENTS

MOST_BYTES = None
_GEMINI = CLIENTS["gemini"]


def own_files(root: str | None) -> list[str]:
    """Return the names that its settings choose. They may hold comments, so they are not parsed whole."""
    project_settings = read_text(root, ".gemini/settings.json")
    user_settings = read_text(_GEMINI.path(), "settings.json")
    for settings in (project_settings, user_settings):
        plain = re.sub(r"(?m)^\s*//.*", "", settings)
        if chosen := re.search(r'"fileName"\s*:\s*("[^"]*"|\[[^\]]*\])', plain):
            return re.findall(r'"([^"]*)"', chosen[1])
    return ["GEMINI.md"]


def loaded_text(root: str | None) -> str:
    names = own_files(root)
    files = [_GEMINI.path(name) for name in names]
    if root:
        files += [os.path.join(root, name) for name in names]
    return "".join(with_imports(files).values())
