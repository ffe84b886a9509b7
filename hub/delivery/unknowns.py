"""Counts what a client sent or saved that Chain does not know, so that `doctor` can show a change of format.

Each has a file that grows by a byte each time, so parallel hooks need no lock. Only names are kept, never content.
"""

from __future__ import annotations

import os

from hub.delivery.log import open_creating
from hub.home import layout
from hub.home.clock import DAY, now
from hub.home.files import names_in, remove
from hub.home.paths import Home

EVENT = "event"
ACTION = "action"  # a tool that seems to run or write something, which no check has seen
TOOL = "tool"
RECORD = "record"
SESSION = "session"  # a transcript of which nothing was understood

KEPT_DAYS = 7  # after the last one
_MOST_NAMES = 40  # of one kind, for one client
_LONGEST_NAME = 60
_OTHERS = "(others)"


class Unknown:
    def __init__(self, file: str) -> None:
        self.client, self.kind, self.name = os.path.basename(file).split(" ", 2)
        status = os.stat(file)
        self.times = status.st_size
        self.last_seen = status.st_mtime


def note_unknown(home: Home, client: str, kind: str, name: str, times: int = 1) -> None:
    """Count one. Where that cannot be written, the work goes on without it."""
    folder = layout.UNKNOWNS.path(home)
    prefix = f"{client} {kind} "
    file = os.path.join(folder, prefix + _plain(name))
    try:
        if not _is_current(file) and sum(map(_is_current, _files(folder, prefix))) >= _MOST_NAMES:
            file = os.path.join(folder, prefix + _OTHERS)
        with open(open_creating(file, os.O_WRONLY | os.O_APPEND), "wb") as stream:
            stream.write(b"." * times)
        os.utime(file, (now(), now()))
    except OSError:
        return


def recent_unknowns(home: Home) -> list[Unknown]:
    """Return those that were seen lately, the most frequent first."""
    files = _files(layout.UNKNOWNS.path(home), "")
    found = [Unknown(file) for file in files if os.path.basename(file).count(" ") > 1 and _is_current(file)]
    return sorted(found, key=lambda unknown: -unknown.times)


def _files(folder: str, prefix: str) -> list[str]:
    return [os.path.join(folder, name) for name in names_in(folder, prefix)]


def _is_current(file: str) -> bool:
    """Return whether a count is still kept. One that has run out is deleted."""
    try:
        if now() - os.stat(file).st_mtime < KEPT_DAYS * DAY:
            return True
        remove(file)
    except OSError:
        pass
    return False


def _plain(name: str) -> str:
    """Make a name fit for a file and for a terminal."""
    kept = (mark if mark.isascii() and (mark.isalnum() or mark in "._-:$") else "_" for mark in name[:_LONGEST_NAME])
    return "".join(kept) or "(unnamed)"
