"""Creates what a home lacks. It overwrites nothing."""

import os
from pathlib import Path

from hub.home.files import replace_atomically
from hub.home.paths import Home, bundled

_FOLDERS = ("skills", "workflows", "agents", "rules", "learnings/queue", "learnings/notes", "memory/workspaces")
_GITIGNORE = """\
# These belong to one machine. Everything else in the home is fit to share.
/.chain-hub/hub.db*
/.chain-hub/state/
/.chain-hub/cache/
/learnings/queue/
"""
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
    """Returns the files that it made, relative to the home."""
    for folder in _FOLDERS:
        os.makedirs(home.path(folder), exist_ok=True)
    files = {
        ".gitignore": _GITIGNORE,
        "core/registry.yaml": _PROTECTED,
        "skills-registry.yaml": "schema_version: 3\nchain_hub: []\npersonal: []\ncli_packages: []\n",
        **_shipped(".chain-hub/hub-settings.json"),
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
