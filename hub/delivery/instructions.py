"""The instruction files that a client loads by itself. What stands in them need not be sent again."""

import os
import re

from hub.home.files import names_in

CODEX_BYTES = 32_768
_MOST_BYTES = 1024 * 1024
_IMPORT_DEPTH = 4
_MOST_IMPORTS = 50  # of one file
_NO_IMPORTS = r"(?s)```.*?```|`[^`\n]*`|<!--.*?(?:-->|\Z)"
CLAUDE_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


def loaded_text(client: str, root: str | None) -> str:
    """All that the client reads at the start of a session in the checkout `root`."""
    if client == "claude":
        return _claude(root)
    if client == "gemini":
        return _gemini(root)
    if client == "codex":
        return _codex(_folder("CODEX_HOME", "~/.codex"), _MOST_BYTES) + _codex(root, CODEX_BYTES)
    if client == "pi":
        folder = _folder("PI_CODING_AGENT_DIR", "~/.pi/agent")
        user = _read(folder, "AGENTS.md") + _read(folder, "APPEND_SYSTEM.md")
        return user + (_read(root, "AGENTS.md") or _read(root, "CLAUDE.md"))
    return ""


def _claude(root: str | None) -> str:
    user = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
    files, rule_folders = [os.path.join(user, "CLAUDE.md")], [os.path.join(user, "rules")]
    if root:
        own = [file for name in CLAUDE_FILES if os.path.exists(file := os.path.join(root, name))]
        files += own or [os.path.join(root, "AGENTS.md")]
        rule_folders.append(os.path.join(root, ".claude", "rules"))
    rules = [_read(folder, name) for folder in rule_folders for name in names_in(folder, suffix=".md")]
    always = [text for text in rules if not (text.startswith("---") and "\npaths:" in text.split("\n---")[0])]
    return "".join([*with_imports(files).values(), *always])


def _codex(folder: str | None, limit: int) -> str:
    return _read(folder, "AGENTS.override.md", limit=limit).strip() or _read(folder, "AGENTS.md", limit=limit)


def _gemini(root: str | None) -> str:
    files = [os.path.join(folder, name) for folder in (_gemini_folder(), root) if folder for name in gemini_names(root)]
    return "".join(with_imports(files).values())


def gemini_names(root: str | None) -> list[str]:
    """What Gemini CLI's instruction files are called. Its settings may hold comments, so they are not parsed whole."""
    for settings in (_read(root, ".gemini/settings.json"), _read(_gemini_folder(), "settings.json")):
        plain = re.sub(r"(?m)^\s*//.*", "", settings)
        if chosen := re.search(r'"fileName"\s*:\s*("[^"]*"|\[[^\]]*\])', plain):
            return re.findall(r'"([^"]*)"', chosen[1])
    return ["GEMINI.md"]


def with_imports(files: list[str]) -> dict[str, str]:
    """The texts of these files and of those that they import with `@path`, by real path."""
    texts: dict[str, str] = {}
    for _ in range(_IMPORT_DEPTH + 1):
        new = {file: _read(*os.path.split(file)) for file in files if os.path.realpath(file) not in texts}
        texts |= {os.path.realpath(file): text for file, text in new.items()}
        files = [
            os.path.normpath(os.path.join(os.path.dirname(file), os.path.expanduser(name)))
            for file, text in new.items()
            for name in re.findall(r"(?<!\S)@([\w~./-]+\.\w+)", re.sub(_NO_IMPORTS, "", text))[:_MOST_IMPORTS]
        ]
    return texts


def _gemini_folder() -> str:
    return os.path.join(_folder("GEMINI_CLI_HOME", "~"), ".gemini")


def _folder(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(default)


def _read(folder: str | None, name: str, *, limit: int = _MOST_BYTES) -> str:
    path = os.path.join(folder or "", name)
    try:
        if not folder or not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return file.read(limit).decode("utf-8-sig", errors="replace") + "\n"
    except OSError:
        return ""
