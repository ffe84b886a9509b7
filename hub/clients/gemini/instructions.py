"""The instruction files that Gemini CLI loads."""

from __future__ import annotations

import os

from hub.clients.instructions import Launch, Texts, chosen_names, read_text, with_imports
from hub.clients.registry import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = None
_GEMINI = CLIENTS["gemini"]


def own_files(root: str | None) -> list[str]:
    chosen = chosen_names(read_text(root, ".gemini/settings.json"), read_text(_GEMINI.path(), "settings.json"))
    return ["GEMINI.md"] if chosen is None else chosen


def loaded_at_start(launch: Launch) -> Texts:
    if launch.subagent is not None:
        return {}
    return _files_in([_GEMINI.path()], launch, None) | _files_in(launch.folders_from_root(), launch, _root(launch))


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    """A subfolder's own file comes with the first read of a file there."""
    if call.line or not call.viewed:
        return {}
    return _files_in(launch.folders_down_to(os.path.realpath(call.viewed[0])), launch, _root(launch))


def _files_in(folders: list[str], launch: Launch, within: str | None) -> Texts:
    names = own_files(launch.folder)
    return with_imports([os.path.join(folder, name) for folder in folders for name in names], within)


def _root(launch: Launch) -> str:
    return launch.folders_from_root()[0]
