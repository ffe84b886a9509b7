"""Finding the home, and the paths outside it. `layout.py` lists what is inside.

Paths are plain strings here, because `capture` and `hook` have no time to import pathlib.
"""

import os

from hub.home import layout
from hub.home.light import json


class Home:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = os.path.abspath(os.path.expanduser(root))
        self.cache = os.path.abspath(os.environ.get("CHAIN_CACHE_DIR") or self.path(layout.CACHE.pattern))
        self.queue = layout.QUEUE.path(self)
        self.inbox = layout.INBOX.path(self)
        self.archive = layout.ARCHIVE.path(self)
        self.drafts = layout.REFLECTIONS.path(self)
        self.notes = layout.NOTES.path(self)
        self.workspaces = layout.WORKSPACES.path(self)
        self.settings = layout.SETTINGS.path(self)
        self.database = layout.DATABASE.path(self)
        self.state = layout.STATE.path(self)

    def path(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)

    def relative(self, path: str) -> str:
        """Return the form of a path to store: relative if it is inside the home, so that the home can move."""
        return path.removeprefix(self.root + os.sep)

    def __repr__(self) -> str:
        return f"Home({self.root!r})"


def find_home(flag: str | None = None) -> Home:
    return Home(flag or os.environ.get("CHAIN_HOME") or _configured_home() or "~/chain-hub")


def user_config_file() -> str:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(folder, "chain-hub", "config.json")


def _configured_home() -> str | None:
    try:
        with open(user_config_file(), encoding="utf-8-sig") as file:
            value = json.load(file)["chain_home"]
    except (OSError, ValueError, KeyError, TypeError):
        return None  # Chain Hub ignores a broken file too; `doctor` reports it
    return value if isinstance(value, str) else None


def repo_notes(checkout_root: str) -> str:
    return os.path.join(checkout_root, ".chain-hub", "learnings")


def bundled(*parts: str) -> str:
    """Return the path of a file that ships with Chain: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, "_bundled")
    return os.path.join(inside if os.path.isdir(inside) else os.path.dirname(package), *parts)


def is_within(path: str, folder: str) -> bool:
    """Return whether `path` is `folder` or lies under it, once links are followed."""
    folder = os.path.realpath(folder)
    return os.path.commonpath([os.path.realpath(path), folder]) == folder


def from_root(globs: list[str], root: str | None) -> list[str]:
    """Make globs relative to the project's root, so that they hold on any machine."""
    prefix = root + os.sep if root else ""
    return [glob.removeprefix(prefix).removeprefix("./") for glob in globs]


def with_tilde(path: str) -> str:
    user = os.path.expanduser("~").rstrip(os.sep)
    return "~" + path[len(user) :] if user and path.startswith(user + os.sep) else path
