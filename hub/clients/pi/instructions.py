"""The instruction files that Pi loads."""

from __future__ import annotations

import os

from hub.clients.instructions import Launch, Texts, first_of
from hub.clients.registry import CLIENTS
from hub.home.checkouts import ancestors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = None
_NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
_APPENDIX = "APPEND_SYSTEM.md"


def own_files(root: str) -> list[str]:
    return []


def stand_ins(folder: str) -> list[str]:
    return list(_NAMES[_NAMES.index("AGENTS.md") + 1 :])


def loaded_at_start(launch: Launch) -> Texts:
    user = CLIENTS["pi"].path()
    is_replaced = os.path.exists(os.path.join(launch.folder, ".pi", _APPENDIX))
    texts = {} if is_replaced else first_of(user, (_APPENDIX,))
    for folder in (user, *ancestors(launch.folder)):
        texts |= first_of(folder, _NAMES)
    return texts


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    """It loads nothing once it has started."""
    return {}
