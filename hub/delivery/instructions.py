"""The instruction files that a client loads by itself. What stands in them need not be sent again."""

import json
import os
import re

from hub.home.files import names_in

_CODEX_BYTES = 32_768
_MOST_BYTES = 1024 * 1024
_IMPORT_DEPTH = 4
_CLAUDE_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


def loaded_text(client: str, root: str | None) -> str:
    """All that the client reads at the start of a session in the checkout `root`."""
    if client == "claude":
        return _claude(root)
    if client == "gemini":
        return _gemini(root)
    if client == "codex":
        user = _read(_folder("CODEX_HOME", "~/.codex"), "AGENTS.md")
        return user + (
            _read(root, "AGENTS.override.md", limit=_CODEX_BYTES) or _read(root, "AGENTS.md", limit=_CODEX_BYTES)
        )
    if client == "pi":
        folder = _folder("PI_CODING_AGENT_DIR", "~/.pi/agent")
        user = _read(folder, "AGENTS.md") + _read(folder, "APPEND_SYSTEM.md")
        return user + (_read(root, "AGENTS.md") or _read(root, "CLAUDE.md"))
    return ""


def _claude(root: str | None) -> str:
    user = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
    files, rule_folders = [os.path.join(user, "CLAUDE.md")], [os.path.join(user, "rules")]
    if root:
        own = [file for name in _CLAUDE_FILES if os.path.exists(file := os.path.join(root, name))]
        files += own or [os.path.join(root, "AGENTS.md")]
        rule_folders.append(os.path.join(root, ".claude", "rules"))
    rules = [_read(folder, name) for folder in rule_folders for name in names_in(folder, suffix=".md")]
    always = [text for text in rules if not (text.startswith("---") and "\npaths:" in text.split("\n---")[0])]
    return _with_imports(files) + "".join(always)


def _gemini(root: str | None) -> str:
    user = os.path.expanduser("~/.gemini")
    names = ["GEMINI.md"]
    for settings in (_read(user, "settings.json"), _read(root, ".gemini/settings.json")):
        try:
            chosen = json.loads(settings)["context"]["fileName"]
            names = [chosen] if isinstance(chosen, str) else [str(name) for name in chosen]
        except (ValueError, LookupError, TypeError):
            continue
    return _with_imports([os.path.join(folder, name) for folder in (user, root) if folder for name in names])


def _with_imports(files: list[str]) -> str:
    texts: dict[str, str] = {}
    for _ in range(_IMPORT_DEPTH + 1):
        new = {file: _read(*os.path.split(file)) for file in files if file not in texts}
        texts |= new
        files = [
            os.path.normpath(os.path.join(os.path.dirname(file), os.path.expanduser(name)))
            for file, text in new.items()
            for name in re.findall(r"(?<!\S)@([\w~./-]+\.md)\b", re.sub(r"(?s)```.*?```", "", text))
        ]
    return "".join(texts.values())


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
