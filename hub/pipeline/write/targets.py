"""Which files apply and undo may write."""

import os

from hub.errors import Refused
from hub.home import layout
from hub.home.paths import is_within
from hub.pipeline.destinations.repo import checkout_of
from hub.pipeline.proposals.snapshot import Snapshot

_NOTE_FOLDERS = (f"{layout.NOTES.relative()}/", f"{layout.PROJECT_MEMORY.relative()}/")


def check_target(now: Snapshot, file: str, checkout: str | None) -> None:
    """Refuse a file that must not be written, wherever links lead."""
    path = now.home.path(file)
    real = os.path.realpath(path)
    if checkout and path.startswith(checkout + os.sep):
        if not is_within(real, checkout) or is_within(real, os.path.join(checkout, ".git")):
            remedy = "Make it a file in the repository, or choose another destination."
            raise Refused("outside_repository", f"{path} leads out of the repository, to {real}.", remedy)
    elif _is_protected(now, path, real):
        raise Refused("protected_asset", f"{path} leads to the protected {real}.", "Choose another asset.")
    if os.path.exists(real) and not _is_writable(real):
        raise Refused("read_only_file", f"{path} is read-only.", "Make it writable and try again.")


def is_note(file: str) -> bool:
    return file.endswith(".md") and bool(checkout_of(file) or file.startswith(_NOTE_FOLDERS))


def _is_protected(now: Snapshot, path: str, real: str) -> bool:
    if is_within(real, layout.CORE.path(now.home)):
        return True
    return real != path and real in now.assets.protected_paths


def _is_writable(path: str) -> bool:
    # Root may write anything, so the mode is asked as well.
    return bool(os.stat(path).st_mode & 0o200) and os.access(path, os.W_OK)
