"""The instruction files that Qwen Code loads."""

from __future__ import annotations

import os

from hub.clients.instructions import Launch, Texts, chosen_names, read_text, with_imports
from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = None
_QWEN = CLIENTS["qwen"]
_USUAL_NAMES = ["QWEN.md", SHARED_INSTRUCTIONS]


def own_files(root: str) -> list[str]:
    names = _names(root)
    return [] if SHARED_INSTRUCTIONS in names else names


def loaded_at_start(launch: Launch) -> Texts:
    if launch.subagent is not None:
        return {}
    names = _names(launch.folder)
    texts = with_imports([_QWEN.path(name) for name in names], _QWEN.path())
    if any('"folderTrust"' in settings for settings in _settings(launch.folder)):
        return texts  # an untrusted folder's files are skipped, and an editor may be the one that decides
    folders = launch.folders_from_root()
    files = [os.path.join(folder, name) for folder in folders for name in names]
    if os.path.lexists(os.path.join(folders[0], ".git")):
        files.append(os.path.join(folders[0], ".qwen", "QWEN.local.md"))
    return texts | with_imports(files, folders[0])


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    """It does not load a subfolder's file, not even on a read there."""
    return {}


def _names(folder: str) -> list[str]:
    chosen = chosen_names(*_settings(folder))
    return _USUAL_NAMES if chosen is None else chosen


def _settings(folder: str) -> list[str]:
    return [read_text(folder, ".qwen/settings.json"), read_text(_QWEN.path(), "settings.json")]
