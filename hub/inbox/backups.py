"""Cleanup backups: captures that were taken out of the inbox, kept so that they can return."""

import os
from dataclasses import dataclass

from hub.errors import NotFound
from hub.home import layout
from hub.home.files import names_in
from hub.home.paths import Home
from hub.inbox.batches import DELETION_MARK, read_file
from hub.inbox.capture import append_captures
from hub.inbox.record import Capture

_RESTORED = ".restored"


@dataclass(frozen=True)
class Backup:
    name: str
    captures: list[Capture]


def can_restore(home: Home) -> bool:
    return _last(home) is not None


def list_backups(home: Home, limit: int, offset: int = 0) -> tuple[list[Backup], int]:
    """Return a page of those not yet restored, newest first, and the total."""
    names = _names(home, ".jsonl")[::-1]
    return [Backup(name, _read(home, name)) for name in names[offset : offset + limit]], len(names)


def restore_backup(home: Home, name: str | None = None, *, or_deletion: bool = False) -> list[Capture]:
    """Queue a backup's captures again, once. The default is the last cleanup, `or_deletion` if that came later."""
    with layout.BATCH_LOCK.lock(home):
        if name and {name, name + _RESTORED}.isdisjoint(_names(home)):
            raise NotFound("unknown_backup", f"There is no backup {name!r}.", "`GET /api/backups` lists them.")
        name = name or _last(home, or_deletion)
        if name is None or name not in _names(home, ".jsonl"):
            return []
        captures = _read(home, name)
        for capture in captures:
            capture["restored"] = True
        append_captures(home, captures)
        file = _file(home, name)
        os.rename(file, file + _RESTORED)
    return captures


def _last(home: Home, or_deletion: bool = False) -> str | None:
    """Return the last cleanup's name, unless it was restored."""
    names = [name for name in _names(home) if or_deletion or DELETION_MARK not in name]
    return names[-1] if names and not names[-1].endswith(_RESTORED) else None


def _read(home: Home, name: str) -> list[Capture]:
    return read_file(_file(home, name), name).captures


def _names(home: Home, suffix: str = "") -> list[str]:
    return names_in(layout.CLEANUPS.path(home), "cleanup-", suffix)


def _file(home: Home, name: str) -> str:
    return os.path.join(layout.CLEANUPS.path(home), name)
