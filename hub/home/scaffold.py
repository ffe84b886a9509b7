"""Creates what a home lacks. It overwrites nothing."""

import os
from pathlib import Path

from hub.home import layout
from hub.home.files import replace_atomically
from hub.home.paths import Home, bundled

_FOLDERS = (layout.SKILLS, layout.WORKFLOWS, layout.AGENTS, layout.RULES, layout.QUEUE, layout.NOTES, layout.WORKSPACES)
_NO_SKILLS = "schema_version: 3\nchain_hub: []\npersonal: []\ncli_packages: []\n"
_PROTECTED = """\
# Chain never writes these assets. Their lessons go to learnings/shared/<slug>/OVERLAY.md.
schema_version: 1
protected:
  skills:
    - chain-learnings
  agents: []
  workflows:
    - hub-gardener
  rules: []
"""


def init_home(home: Home) -> list[str]:
    """Create the missing folders and files, and return those files relative to the home."""
    for folder in _FOLDERS:
        os.makedirs(folder.path(home), exist_ok=True)
    files = {
        layout.GITIGNORE.relative(): layout.gitignore(),
        layout.PROTECTED_REGISTRY.relative(): _PROTECTED,
        layout.SKILLS_REGISTRY.relative(): _NO_SKILLS,
        **_shipped(layout.SETTINGS.relative()),
        **_shipped("workflows/*.md"),
        **_shipped("skills/*/SKILL.md"),
    }
    missing = [name for name in files if not os.path.lexists(home.path(name))]
    for name in missing:
        replace_atomically(home.path(name), files[name])
    return missing


def _shipped(pattern: str) -> dict[str, str]:
    root = Path(bundled())
    return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in sorted(root.glob(pattern))}
