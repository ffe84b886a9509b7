"""The files that clients read for want of an AGENTS.md."""

import os
from pathlib import PurePath

from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS
from hub.home.git import ask_git


def stand_in_names(folder: str) -> list[str]:
    """Return what any client may fall back on in this folder. Names that several know come first."""
    modules = [client.module("instructions") for client in CLIENTS.values()]
    names = [name for module in modules if hasattr(module, "stand_ins") for name in module.stand_ins(folder)]
    return sorted(dict.fromkeys(names), key=names.count, reverse=True)


def stand_in_below(folder: str) -> str | None:
    """Return a subfolder's file that a new AGENTS.md in this folder would hide from a client started down there."""
    modules = [client.module("instructions") for client in CLIENTS.values()]
    names = [name for module in modules if hasattr(module, "stand_ins_below") for name in module.stand_ins_below()]
    if not names or os.path.exists(os.path.join(folder, SHARED_INSTRUCTIONS)):
        return None
    listed = ask_git(folder, "ls-files", "-z", "--", *(f"*/{name}" for name in names)) or ""
    for file in filter(None, listed.split("\0")):
        if not any(
            os.path.exists(os.path.join(folder, above, SHARED_INSTRUCTIONS)) for above in PurePath(file).parents
        ):
            return file
    return None
