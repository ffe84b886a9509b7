"""The instruction files that Gemini CLI loads."""

from __future__ import annotations

import os

from hub.clients.instructions import Launch, Texts, read_text, with_imports
from hub.clients.registry import CLIENTS
from hub.home.light import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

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
