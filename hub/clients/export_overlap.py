"""What a client reads without an export, and so would be told twice with one."""

import os
from collections.abc import Sequence

from hub.clients.instructions import with_imports
from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS
from hub.clients.rule_files import FORMATS, PLAIN_FILES

_ALSO_AT_ROOT = {"cursor": ("CLAUDE.md",), "copilot": ("CLAUDE.md", "GEMINI.md")}


def loads_itself(client: str, root: str, file: str) -> bool:
    """Return whether a file of the repository is the client's own, or one that it reads anyway.

    Only committed files decide, so that every clone exports the same.
    """
    rooted = f"/{file}"
    kinds = (client, "claude") if client == "copilot" else (client,)
    if any(f"/{FORMATS[kind].folder}/" in rooted for kind in kinds) or PLAIN_FILES.get(file) == client:
        return True
    folder, name = os.path.split(file)
    if client != "claude":
        return name == SHARED_INSTRUCTIONS or (not folder and name in _ALSO_AT_ROOT[client])
    return _is_loaded_by_claude(root, file)


def _is_loaded_by_claude(root: str, file: str) -> bool:
    names = CLIENTS["claude"].instruction_files
    parts = file.split("/")
    folders = [os.path.join(root, *parts[:depth]) for depth in range(len(parts))]
    own = [os.path.join(folder, name) for folder in folders for name in names]
    files = [path for path in own if os.path.isfile(path)]
    files = files or [os.path.join(folder, SHARED_INSTRUCTIONS) for folder in folders]
    return parts[-1] in names or os.path.realpath(os.path.join(root, file)) in with_imports(files, root)


def repeats(clients: Sequence[str]) -> list[str]:
    """Say which client would read each rule from two of these exports."""
    if "copilot" in clients and "claude" in clients:
        return [f"Copilot CLI also reads {FORMATS['claude'].folder}, so with both exports it gets each rule twice."]
    return []
