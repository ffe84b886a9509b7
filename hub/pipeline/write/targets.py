"""Which files apply and undo may write."""

import os

from hub.errors import Refused
from hub.home import layout
from hub.home.paths import is_within
from hub.knowledge import bullets
from hub.pipeline.destinations.repo import checkout_of
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.steps import Put, Step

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


def check_text(step: Step, text: str | None, label: str, path: str) -> None:
    """Refuse a step that would lose an edit by hand, or change a file in the middle of a merge."""
    if not text:
        return
    if not isinstance(step, Put) and bullets.in_mid_merge(text):
        remedy = "Resolve the conflict and try again. `chain rebuild` resolves one that holds only Chain's lines."
        raise Refused("mid_merge", f"{path} is in the middle of a merge.", remedy)
    if edit := step.loses(text):
        raise edited_by_hand(f"{label} {edit}")


def edited_by_hand(what: str) -> Refused:
    return Refused("edited_by_hand", f"This was edited by hand. {what}", "Give --force to remove it anyway.")


def is_note(file: str) -> bool:
    return file.endswith(".md") and bool(checkout_of(file) or file.startswith(_NOTE_FOLDERS))


def _is_protected(now: Snapshot, path: str, real: str) -> bool:
    if is_within(real, layout.CORE.path(now.home)):
        return True
    return real != path and real in now.assets.protected_paths


def _is_writable(path: str) -> bool:
    # Root may write anything, so the mode is asked as well.
    return bool(os.stat(path).st_mode & 0o200) and os.access(path, os.W_OK)
