"""The instruction files that Claude Code loads."""

from __future__ import annotations

import os

from hub.clients.claude import path_rules
from hub.clients.claude.hooks import RULES_FOLDER
from hub.clients.exports import FILE_PREFIX
from hub.clients.instructions import Launch, Texts, read_text, setting, with_imports
from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS
from hub.home.checkouts import ancestors
from hub.home.files import read_disposable
from hub.matching.globs import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.matching.effects import CallEffects

MOST_BYTES = None
_CLAUDE = CLIENTS["claude"]
MANAGED_SETTINGS = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)
_SWITCHES = ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_SIMPLE")
# It is reported to skip AGENTS.md on these, which could not be tried.
_OTHER_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_SOURCES = {"user", "project", "local"}
_PLUGIN = "agents-md@builtin"
_INFORMED = (None, "general-purpose")  # Explore and Plan start with no instructions, and a user's own agent may
_FIRST_WITH_AGENTS_FILE = (2, 1, 277)
_FIRST_SEEN_TO_LOAD_ON_WRITES = (2, 1, 358)
_LARGEST_FILE = 4 * 1024 * 1024
_MEMORY_LINES = 200
_MEMORY_BYTES = 25_000


class _Settings:
    def __init__(self, folder: str) -> None:
        personal = [read_disposable(file) for file in (*MANAGED_SETTINGS, _CLAUDE.path("settings.json"))]
        names = ("settings.json", "settings.local.json")
        self._all = personal + [read_disposable(os.path.join(folder, ".claude", name)) for name in names]
        modes = [setting(each, "pluginConfigs", _PLUGIN, "options", "instructionFiles") for each in personal]
        self.mode = next(filter(None, modes), None)

    def is_off(self, *keys: str) -> bool:
        return any(setting(each, *keys) is False for each in self._all)

    def loads_nothing(self, launch: Launch) -> bool:
        """Return whether no file is sure. Each source of settings that is left out takes some files with it."""
        sources = launch.value_of("--setting-sources")
        if sources is not None and not set(sources.split(",")) >= _SOURCES:
            return True
        return self.mode == "managed-only" or any(map(os.environ.get, _SWITCHES))

    def may_exclude(self, file: str) -> bool:
        """Return whether `claudeMdExcludes` names the file, or has a pattern that Chain's globs cannot tell."""
        for each in self._all:
            globs = each.get("claudeMdExcludes")
            for glob in map(str, globs if isinstance(globs, list) else ()):
                if any(mark in glob for mark in "[(!") or path_matches(glob, file):
                    return True
        return False


def own_files(root: str) -> list[str]:
    return ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"]


def loaded_at_start(launch: Launch) -> Texts:
    settings = _Settings(launch.folder)
    if launch.subagent not in _INFORMED or settings.loads_nothing(launch):
        return {}
    folders = ancestors(launch.folder)
    files = _own_in(folders)
    if _takes_agents_file(settings, files):
        files += [os.path.join(folder, SHARED_INSTRUCTIONS) for folder in launch.folders_from_root()]
    for folder in folders:
        files += _unscoped_rules(os.path.join(folder, RULES_FOLDER))
    personal = [_CLAUDE.path("CLAUDE.md"), *_unscoped_rules(_CLAUDE.path("rules"))]
    # It asks before a project's file may import from outside, and the answer is not known here.
    return _read(settings, personal) | _read(settings, files, launch.folder) | _memory_index(launch, settings)


def loaded_with(launch: Launch, call: CallEffects, rule_files: list[str]) -> Texts:
    opened = [file for file in map(os.path.realpath, _opened_by(call)) if file.startswith(launch.folder + os.sep)]
    if not opened:
        return {}
    settings = _Settings(launch.folder)
    if settings.loads_nothing(launch):
        return {}
    folders = launch.folders_down_to(opened[0])
    files = _own_in(folders)
    if _takes_agents_file(settings, files + _own_in(ancestors(launch.folder))):
        files += [os.path.join(folder, SHARED_INSTRUCTIONS) for folder in folders]
    files += [file for file in rule_files if _is_for(file, opened[0])]
    return _read(settings, files, launch.folder)


def _opened_by(call: CallEffects) -> list[str]:
    """Return the file for which a call makes it look for more instructions, if there is one."""
    is_recent = _is_at_least(_FIRST_SEEN_TO_LOAD_ON_WRITES)
    if call.line:
        return call.viewed if is_recent and _only_prints_a_file(call) else []
    return call.viewed + call.written if is_recent else call.viewed


def _only_prints_a_file(call: CallEffects) -> bool:
    """Return whether a shell line is one that it takes for a read. A pipe, a redirection or a second file undo that."""
    if len(call.commands) != 1 or len(call.viewed) != 1 or any(mark in call.line.strip() for mark in "|&;<>$*?`\n"):
        return False
    program, *options = call.commands[0][:-1] or [""]
    if not call.line.startswith(f"{program} "):
        return False
    shape = " ".join(options).translate(str.maketrans("", "", "0123456789")).strip()
    return f"{program} {shape}".strip() in ("cat", "cat -n", "nl", "head -", "head -n", "tail -n", "sed -n ,p")


def _is_for(rule_file: str, opened: str) -> bool:
    base, found, _ = rule_file.rpartition(f"/{RULES_FOLDER}/")
    if not found or not rule_file.endswith(".md") or not opened.startswith(base + os.sep):
        return False
    globs = path_rules.scope_of(read_text(*os.path.split(rule_file)))
    return globs is None or path_rules.surely_match(globs, os.path.relpath(opened, base))


def _own_in(folders: list[str]) -> list[str]:
    files = [os.path.join(folder, name) for folder in folders for name in own_files(folder)]
    return [file for file in files if os.path.lexists(file) and file != _CLAUDE.path("CLAUDE.md")]


def _takes_agents_file(settings: _Settings, own: list[str]) -> bool:
    if not _is_at_least(_FIRST_WITH_AGENTS_FILE) or settings.is_off("enabledPlugins", _PLUGIN):
        return False
    if any(map(os.environ.get, _OTHER_CLOUDS)):
        return False
    if settings.mode == "claude-md-and-agents-md":
        return True
    return settings.mode != "claude-md" and not own


def _is_at_least(version: tuple[int, ...]) -> bool:
    """Compare with the version that it tells its hooks. One that runs a hook and tells none is an old one."""
    name, _, rest = os.environ.get("AI_AGENT", "").partition("_")
    numbers = rest.partition("_")[0].split("-")
    if name == "claude-code" and all(map(str.isdecimal, numbers)):
        return tuple(map(int, numbers)) >= version
    return not (name.startswith("claude-code") or "CLAUDE_PROJECT_DIR" in os.environ)


def _unscoped_rules(top: str) -> list[str]:
    """List a folder's rule files, but for those that load only once a path matches, as all exports do."""
    files = []
    for folder, _, names in os.walk(top):
        for name in names:
            is_candidate = name.endswith(".md") and not name.startswith(f"{FILE_PREFIX}L-")
            if is_candidate and path_rules.scope_of(read_text(folder, name)) is None:
                files.append(os.path.join(folder, name))
    return files


def _read(settings: _Settings, files: list[str], within: str | None = None) -> Texts:
    def is_taken(file: str) -> bool:
        return os.path.isfile(file) and os.path.getsize(file) <= _LARGEST_FILE and not settings.may_exclude(file)

    texts = with_imports(list(filter(is_taken, files)), within)
    return {file: text for file, text in texts.items() if is_taken(file)}


def _memory_index(launch: Launch, settings: _Settings) -> Texts:
    """Return the start of the auto-memory's index. The notes beside it are read only if the model chooses to."""
    from hub.clients.claude.rule_files import MEMORY_INDEX, memory_files

    is_off = settings.is_off("autoMemoryEnabled") or os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    if is_off or launch.subagent is not None:
        return {}
    root = launch.folders_from_root()[0]
    for file in memory_files(root, root):
        folder, name = os.path.split(file)
        if name == MEMORY_INDEX:
            lines = read_text(folder, name, limit=_MEMORY_BYTES).split("\n")
            return {os.path.realpath(file): "\n".join(lines[:_MEMORY_LINES])}
    return {}
