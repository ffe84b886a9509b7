"""The instruction files that Copilot CLI loads: its own, and those of other clients."""

from __future__ import annotations

import os

from hub.clients.claude.path_rules import scope_of
from hub.clients.copilot.hooks import BORROWED_RULES_FOLDER, RULES_ENDING, RULES_FOLDER
from hub.clients.instructions import Launch, Texts, first_of, read_text, with_imports
from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS
from hub.home.files import names_in
from hub.matching.globs import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = None
OWN_FILE = ".github/copilot-instructions.md"
_COPILOT = CLIENTS["copilot"]
_IMPORTING = (SHARED_INSTRUCTIONS, "CLAUDE.md", OWN_FILE)
_INFORMED = (None, "general-purpose")  # the other subagents get no instructions
_UNSURE_SYNTAX = "[]{}()!\\"


def own_files(root: str) -> list[str]:
    return []  # it reads AGENTS.md beside any other


def loaded_at_start(launch: Launch) -> Texts:
    if _loads_nothing(launch):
        return {}
    folders = launch.folders_from_root()
    root = folders[0]
    texts = first_of(_COPILOT.path(), ("copilot-instructions.md",))
    texts |= with_imports([os.path.join(folder, name) for folder in folders for name in _IMPORTING], root)
    for folder in folders:
        texts |= first_of(folder, ("GEMINI.md",))  # without its imports
    for rules, ending in ((RULES_FOLDER, RULES_ENDING), (BORROWED_RULES_FOLDER, ".md")):
        texts |= _always_loaded(os.path.join(root, rules), ending)
    return texts


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    """Only its `view` tool loads more. An edit, a search or a command does not."""
    if call.line or not call.viewed or _loads_nothing(launch):
        return {}
    file = os.path.realpath(call.viewed[0])
    root = launch.folders_from_root()[0]
    if not file.startswith(launch.folder + os.sep) or not os.path.isfile(file):
        return {}
    texts: Texts = {}
    for folder in launch.folders_down_to(file):
        texts |= first_of(folder, (SHARED_INSTRUCTIONS,)) | first_of(folder, ("CLAUDE.md",))
    for rule_file in map(os.path.realpath, rule_files):
        text = read_text(*os.path.split(rule_file))
        globs = _globs(text, os.path.relpath(rule_file, root))
        if any(_surely_matches(glob, os.path.relpath(file, root)) for glob in globs):
            texts[rule_file] = text
    return texts


def _loads_nothing(launch: Launch) -> bool:
    return launch.subagent not in _INFORMED or launch.value_of("--no-custom-instructions") is not None


def _always_loaded(folder: str, ending: str) -> Texts:
    """Return the rule files that have no header, or one for all files. Exports are many, and have a scope."""
    from hub.clients.exports import FILE_PREFIX

    texts = {}
    for name in names_in(folder, suffix=ending):
        text = "" if name.startswith(FILE_PREFIX) else read_text(folder, name)
        is_for_all = ending == RULES_ENDING and _applies_to(text) == ["**"]
        if text and (is_for_all or not text.lstrip().startswith("---")):
            texts[os.path.realpath(os.path.join(folder, name))] = text
    return texts


def _globs(text: str, path: str) -> list[str]:
    if path.startswith(f"{RULES_FOLDER}/") and path.endswith(RULES_ENDING):
        return _applies_to(text)
    if path.startswith(f"{BORROWED_RULES_FOLDER}/") and path.endswith(".md"):
        return scope_of(text) or []
    return []


def _applies_to(text: str) -> list[str]:
    """Return the globs of a header that has them on one line, and says nothing that could switch the file off."""
    header = text.partition("\n---")[0]
    if not header.startswith("---") or "excludeAgent" in header or "{" in header:
        return []
    value = header.partition("\napplyTo:")[2].partition("\n")[0]
    return [glob.strip() for glob in value.strip().strip("\"'").split(",") if glob.strip()]


def _surely_matches(glob: str, path: str) -> bool:
    has_partial_stars = any("**" in segment and segment != "**" for segment in glob.split("/"))
    if has_partial_stars or glob.startswith(("/", "./")) or glob.endswith("/"):
        return False
    if any(mark in glob for mark in _UNSURE_SYNTAX):
        return False
    return path_matches(glob if "/" in glob else f"**/{glob}", path)
