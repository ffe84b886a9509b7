"""Where a branch puts its lines among Chain's others.

Git cannot merge two insertions at one place, so if every branch added to the end, any two would conflict.
"""

import hashlib
import os

from hub.home.files import read_bytes
from hub.knowledge import bullets
from hub.knowledge.outline import outline

_MAIN_BRANCHES = (b"main", b"master", b"trunk", b"develop")


def line_to_precede(checkout: str, text: str, heading: str) -> bullets.Item | None:
    """Return the item above which the current branch adds its lines, or None for the end of the section.

    The branch's name draws the place, so its lines stay together whatever others add.
    """
    branch = _branch(checkout)
    if branch is None or branch in _MAIN_BRANCHES:
        return None
    start, end = outline(text).section(heading) or (0, 0)
    items = [item for item in bullets.chain_items(text) if start <= item.line.start < end]
    places: list[bullets.Item | None] = [*items, None]
    return min(places, key=lambda item: hashlib.sha256(branch + (item.id if item else "").encode()).digest())


def _branch(checkout: str) -> bytes | None:
    """Read it from git's files, since a list of proposals asks once for each."""
    folder = os.path.join(checkout, ".git")
    if os.path.isfile(folder):  # a worktree or a submodule
        pointer = (read_bytes(folder) or b"").removeprefix(b"gitdir:").strip()
        folder = os.path.join(checkout, os.fsdecode(pointer))
    _, found, name = (read_bytes(os.path.join(folder, "HEAD")) or b"").partition(b"refs/heads/")
    return name.strip() if found else None
