"""Whether Gemini CLI trusts a folder. In one that it does not, it runs not even the user's own hooks."""

import os
from pathlib import Path

from hub.clients.instructions import read_text, setting, without_comment_lines
from hub.clients.registry import CLIENTS
from hub.clients.setup import Obstacle
from hub.clients.values import Record, json_object
from hub.home.paths import is_within

_GEMINI = CLIENTS["gemini"]
_CHOICE = "GEMINI_CLI_TRUST_WORKSPACE"
_DISTRUSTING = {"GEMINI_RESTRICTED_MODE": "true", _CHOICE: "false"}
_REMEDY = "Start `gemini` there, and trust the folder with `/permissions`."


def distrust(root: Path) -> Obstacle | None:
    for name, value in _DISTRUSTING.items():
        if os.environ.get(name) == value:
            return Obstacle(f"With {name}={value} it trusts no folder, and runs no hooks.", "Unset that variable.")
    is_checked = setting(_read(_GEMINI.path("settings.json")), "security", "folderTrust", "enabled") is not False
    if os.environ.get(_CHOICE) == "true" or not is_checked:
        return None
    level = _level(str(root))
    if level is None:
        return Obstacle("The folder is not trusted yet, and it runs no hooks until it is.", _REMEDY, is_asked=True)
    if level == "DO_NOT_TRUST":
        return Obstacle("The folder is not trusted, so it runs no hooks.", _REMEDY)
    return None


def _level(folder: str) -> object:
    """Return what the longest entry that covers the folder says."""
    entries = _read(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or _GEMINI.path("trustedFolders.json"))
    for path in sorted(entries, key=len, reverse=True):
        covered = os.path.dirname(path) if entries[path] == "TRUST_PARENT" else path
        if os.path.isabs(covered) and "\0" not in covered and is_within(folder, covered):
            return entries[path]
    return None


def _read(file: str) -> Record:
    return json_object(without_comment_lines(read_text(*os.path.split(file))))
