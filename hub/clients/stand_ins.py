"""The files that clients read for want of an AGENTS.md."""

import os
import tomllib
from contextlib import suppress

from hub.clients.instructions import read_text
from hub.clients.registry import CLIENTS

_USUAL = ("AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


def stand_in_names(folder: str) -> list[str]:
    """Return the usual names, and then those that Codex is set to fall back on in this folder."""
    names = []
    for settings in (os.path.join(folder, ".codex"), CLIENTS["codex"].path()):
        with suppress(tomllib.TOMLDecodeError, TypeError):
            names += tomllib.loads(read_text(settings, "config.toml")).get("project_doc_fallback_filenames", [])
    return [*_USUAL, *(name for name in map(str, names) if os.sep not in name)]
