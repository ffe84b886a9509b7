"""The checkouts that this machine has seen, and the marks by which it knows one again wherever it lies.

Nothing may be written into a repository, so the marks are those that the file system gives to a few entries of `.git`
that git seldom touches. An inode alone would not do: it is handed out again as soon as its file is deleted.
"""

from __future__ import annotations

import fcntl
import os

from hub.home import layout
from hub.home.checkouts import Checkout
from hub.home.files import read_disposable, replace_atomically
from hub.home.light import json
from hub.home.paths import Home

_ANCHORS = ("description", "objects/info", "refs/tags")
_GET_GENERATION = 0x80087601  # Linux's FS_IOC_GETVERSION
_MOST_UNLINKED = 100


class Marks:
    """What the file system says of a checkout now."""

    def __init__(self, checkout: Checkout) -> None:
        self.exact: list[str] = []  # a rename keeps these, and no copy has them
        self.times: dict[str, int] = {}  # a move to another file system keeps these, but so does `cp -a`
        self.own_times: dict[str, int] = {}  # those of them that it did not get as a copy
        if checkout.git_folder is None:
            self.exact = folder_marks(checkout.root)
            return
        for name in _ANCHORS:
            try:
                status = os.stat(f"{checkout.git_folder}/{name}")
            except OSError:
                continue
            self.exact.append(f"{status.st_ino} {status.st_ctime_ns}")
            self.times[name] = status.st_mtime_ns
            if status.st_mtime_ns == status.st_ctime_ns:
                self.own_times[name] = status.st_mtime_ns


class Sighting:
    """A checkout as it was last seen."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.former: list[str] = []  # the folders that it has moved from
        self.marks: list[str] = []
        self.times: dict[str, int] = {}
        self.remote = ""
        self.key = ""  # what its captures carry while it has no remote
        self.project = ""  # a record's id; empty if it is not linked
        self.confirmed = False  # a person linked this very checkout, rather than another clone

    def has(self, marks: list[str]) -> bool:
        return any(mark in self.marks for mark in marks)

    def was_at(self, folder: str) -> bool:
        return folder == self.folder or folder in self.former


def folder_marks(folder: str) -> list[str]:
    """Return the mark of a folder without git, if its file system can tell it from a later one with the same inode."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError:
        return []
    try:
        status = os.fstat(descriptor)
        birth = getattr(status, "st_birthtime", None) or fcntl.ioctl(descriptor, _GET_GENERATION, bytes(8)).hex()
    except OSError:
        return []
    finally:
        os.close(descriptor)
    return [f"folder {status.st_ino} {birth}"] if str(birth).strip("0") else []


def read_sightings(home: Home) -> list[Sighting]:
    """Return them, the latest last."""
    rows = read_disposable(layout.SIGHTINGS.path(home)).get("checkouts")
    sightings = []
    for row in rows if isinstance(rows, list) else []:
        sighting = Sighting("")
        fields = vars(sighting)
        if isinstance(row, dict) and all(type(row.get(name)) is type(blank) for name, blank in fields.items()):
            fields.update(row)
            sightings.append(sighting)
    return sightings


def write_sightings(home: Home, sightings: list[Sighting]) -> None:
    """The caller holds `PROJECTS_LOCK`. Every hook reads the file, so few unlinked checkouts are kept."""
    forgotten = [sighting for sighting in sightings if not sighting.project][:-_MOST_UNLINKED]
    rows = [vars(sighting) for sighting in sightings if sighting not in forgotten]
    replace_atomically(layout.SIGHTINGS.path(home), json.dumps({"checkouts": rows}))  # in ASCII, for any folder's name


def present_path(home: Home, path: str, project_id: str | None = None) -> str:
    """Return where a path that was stored lies now that its checkout has moved.

    Without `project_id`, a path is left as it is once another linked checkout has taken the old folder.
    """
    linked = [sighting for sighting in read_sightings(home) if sighting.project]
    meant = [sighting for sighting in linked if sighting.project == project_id] or linked
    moves = {old: sighting.folder for sighting in meant for old in sighting.former}
    moves |= {sighting.folder: sighting.folder for sighting in meant}
    around = [old for old in moves if path == old or path.startswith(old + os.sep)]
    if not around:
        return path
    nearest = max(around, key=len)
    return moves[nearest] + path.removeprefix(nearest)
