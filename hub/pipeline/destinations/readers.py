"""Whether the agents that work in a repository would really read its instruction file."""

import os

from hub.delivery.instructions import CLAUDE_FILES, CODEX_BYTES, gemini_names, with_imports

_LOADED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def unread_warnings(checkout: str, agents_file: str, size: int) -> list[str]:
    """Why a rule in that file, which would be `size` bytes long, would not reach a client; each with its remedy."""
    target = os.path.realpath(os.path.join(checkout, agents_file))
    warnings = []
    for client, names in (("Claude Code", CLAUDE_FILES), ("Gemini CLI", gemini_names(checkout))):
        files = [os.path.join(checkout, name) for name in names]
        present = [name for name, file in zip(names, files, strict=True) if os.path.isfile(file)]
        if present and target not in with_imports(files):
            line = os.path.relpath(agents_file, os.path.dirname(present[0]) or os.curdir)
            warnings.append(
                f"{client} reads {present[0]}, which does not import {agents_file}. Add the line `@{line}` to it."
            )
    loaded = [os.path.join(checkout, name) for name in _LOADED]
    if not warnings and target not in with_imports(loaded):
        warnings.append(f"No client loads {agents_file} by itself. Import it in AGENTS.md, or run `chain setup`.")
    if size > CODEX_BYTES and target == os.path.realpath(loaded[0]):
        warnings.append(
            f"Codex reads only the first {CODEX_BYTES:,} bytes of {agents_file}, which has {size:,}. "
            "Shorten the file, or scope the rule to paths or commands so that hooks deliver it."
        )
    return warnings
