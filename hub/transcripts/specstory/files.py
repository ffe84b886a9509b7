"""Where SpecStory's histories lie, and which of them were written on this machine."""

import os

from hub.home.files import names_in
from hub.home.git import ask_git

_HISTORY = os.path.join(".specstory", "history")


def histories_in(root: str) -> list[str]:
    """List a project's histories. A link is left out, since a repository could point one at any file."""
    folder = os.path.join(os.path.realpath(root), _HISTORY)
    try:
        paths = [os.path.join(folder, name) for name in names_in(folder)]
    except OSError:
        return [folder]  # so that opening it tells why
    return [path for path in paths if is_history(path) and os.path.realpath(path) == path and os.path.isfile(path)]


def is_history(path: str) -> bool:
    name = os.path.basename(path)
    return name.lower().endswith(".md") and not name.startswith(".") and project_folder(path) is not None


def project_folder(path: str) -> str | None:
    """Return the folder of a history's session. The file does not say, so it is the one that holds the history."""
    folder = os.path.dirname(path)
    return folder.removesuffix(os.sep + _HISTORY) if folder.endswith(os.sep + _HISTORY) else None


def written_here(folder: str) -> set[str]:
    """Return the names of the files that git does not track, and so did not bring. Outside git none is known to be."""
    listed = ask_git(folder, "ls-files", "-z", "--others", "--", ".")
    return set((listed or "").split("\0"))
