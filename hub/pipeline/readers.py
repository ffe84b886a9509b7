"""Whether the agents that work in a repository would really read its instruction file."""

import os
import re

from hub.home.files import read_bytes

CODEX_BYTES = 32_768
_OWN_FILES = {"Claude Code": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"), "Gemini CLI": ("GEMINI.md",)}
_LOADED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def unread_warnings(checkout: str, agents_file: str, size: int) -> list[str]:
    """Why a rule in that file, which would be `size` bytes long, would not reach a client; each with its remedy."""
    target = os.path.realpath(os.path.join(checkout, agents_file))
    warnings = []
    for client, names in _OWN_FILES.items():
        present = [name for name in names if os.path.isfile(os.path.join(checkout, name))]
        reached = any(_leads_to(os.path.join(checkout, name), target) for name in present)
        if present and not reached and not (client == "Gemini CLI" and _gemini_is_told(checkout, agents_file)):
            line = os.path.relpath(agents_file, os.path.dirname(present[0]) or os.curdir)
            warnings.append(
                f"{client} reads {present[0]}, which does not import {agents_file}. Add the line `@{line}` to it."
            )
    loaded = [os.path.join(checkout, name) for name in _LOADED]
    if not warnings and not any(_leads_to(file, target) for file in loaded):
        warnings.append(f"No client loads {agents_file} by itself. Import it in AGENTS.md, or run `chain setup`.")
    if size > CODEX_BYTES and target == os.path.realpath(loaded[0]):
        warnings.append(
            f"Codex reads only the first {CODEX_BYTES:,} bytes of {agents_file}, which has {size:,}. "
            "Shorten the file, or scope the rule to paths or commands so that hooks deliver it."
        )
    return warnings


def _leads_to(file: str, target: str, hops: int = 4) -> bool:
    if os.path.realpath(file) == target:
        return True
    if not hops or not os.path.isfile(file):
        return False
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", (read_bytes(file) or b"").decode("utf-8-sig", errors="replace"))
    imports = re.findall(r"(?<!\S)@([\w./-]+\.\w+)", text)[:20]
    return any(_leads_to(os.path.join(os.path.dirname(file), name), target, hops - 1) for name in imports)


def _gemini_is_told(checkout: str, agents_file: str) -> bool:
    settings = (os.path.join(folder, ".gemini", "settings.json") for folder in (checkout, os.path.expanduser("~")))
    return any(f'"{agents_file}"'.encode() in (read_bytes(file) or b"") for file in settings)
