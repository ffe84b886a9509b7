"""The files that clients read for want of an AGENTS.md."""

from hub.clients.registry import CLIENTS


def stand_in_names(folder: str) -> list[str]:
    """Return what any client may fall back on in this folder. Names that several know come first."""
    modules = [client.module("instructions") for client in CLIENTS.values()]
    names = [name for module in modules if hasattr(module, "stand_ins") for name in module.stand_ins(folder)]
    return sorted(dict.fromkeys(names), key=names.count, reverse=True)
