"""The instruction files that Codex loads."""

from __future__ import annotations

import os

from hub.clients.instructions import Launch, Texts, first_of, read_text, setting
from hub.clients.registry import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = 32_768
_CODEX = CLIENTS["codex"]
_NAMES = ("AGENTS.override.md", "AGENTS.md")
_BUDGET = "project_doc_max_bytes"
_FALLBACKS = "project_doc_fallback_filenames"


def own_files(root: str) -> list[str]:
    return []


def stand_ins(folder: str) -> list[str]:
    chosen = [_settings(each).get(_FALLBACKS) for each in (os.path.join(folder, ".codex"), _CODEX.path())]
    names = [str(name) for listed in chosen if isinstance(listed, list) for name in listed]
    return [name for name in names if os.sep not in name]


def loaded_at_start(launch: Launch) -> Texts:
    if launch.subagent is not None:
        return {}
    texts = first_of(_CODEX.path(), _NAMES)
    folders = launch.folders_from_root()
    room = _budget(folders) if launch.value_of(_BUDGET) is None else 0  # `-c` may have lowered it
    may_start_lower = "project_root_markers" in read_text(_CODEX.path(), "config.toml")  # than git's root
    for folder in folders:  # they share one budget, so the deepest loses
        for file, text in first_of(folder, _NAMES, limit=max(room, 0)).items():
            if folder == launch.folder or not may_start_lower:
                texts.setdefault(file, text)
            room -= os.path.getsize(file)
    return texts


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    """It loads nothing once it has started."""
    return {}


def _budget(folders: list[str]) -> int:
    """Return the least that its settings may allow for a project's files: the chosen profile is not known here."""
    user = _settings(_CODEX.path())
    if any(setting(user, "projects", folder, "trust_level") == "untrusted" for folder in folders):
        return 0
    others = [_settings(os.path.join(folder, ".codex")) for folder in folders]
    profiles = user.get("profiles")
    if isinstance(profiles, dict):
        others += profiles.values()
    budgets = [user.get(_BUDGET, MOST_BYTES), *(setting(each, _BUDGET) for each in others)]
    return min((budget for budget in budgets if isinstance(budget, int)), default=0)


def _settings(folder: str) -> dict[str, object]:
    text = read_text(folder, "config.toml")
    if not any(word in text for word in (_BUDGET, _FALLBACKS, "untrusted")):  # the parser is slow to import
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {_BUDGET: 0}
