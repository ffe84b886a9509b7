"""Cleanup backups: captures that were taken out of the inbox, kept so that they can return."""

import os
from dataclasses import dataclass

from hub.errors import NotFound
from hub.home.files import names_in, read_bytes
from hub.home.paths import Home
from hub.inbox.batches import batch_lock, cleanup_folder
from hub.inbox.capture import append_captures
from hub.inbox.lines import read_lines
from hub.inbox.record import Capture

_RESTORED = ".restored"


@dataclass(frozen=True)
class Backup:
    name: str
    captures: list[Capture]


def can_restore(home: Home) -> bool:
    return _last(home) is not None


def list_backups(home: Home, limit: int, offset: int = 0) -> tuple[list[Backup], int]:
    """A page of those not yet restored, newest first, and the total."""
    names = names_in(cleanup_folder(home), "cleanup-", ".jsonl")[::-1]
    return [Backup(name, _read(home, name)) for name in names[offset : offset + limit]], len(names)


def restore_backup(home: Home, name: str | None = None) -> list[Capture]:
    """Queue a backup's captures again, once. The default is the last cleanup."""
    with batch_lock(home):
        if name and {name, name + _RESTORED}.isdisjoint(names_in(cleanup_folder(home), "cleanup-")):
            raise NotFound("unknown_backup", f"There is no backup {name!r}.", "`GET /api/backups` lists them.")
        name = name or _last(home)
        if name is None or name not in names_in(cleanup_folder(home), "cleanup-", ".jsonl"):
            return []
        captures = _read(home, name)
        for capture in captures:
            capture["restored"] = True
        append_captures(home, captures)
        file = os.path.join(cleanup_folder(home), name)
        os.rename(file, file + _RESTORED)
    return captures


def _last(home: Home) -> str | None:
    names = names_in(cleanup_folder(home), "cleanup-")
    return names[-1] if names and not names[-1].endswith(_RESTORED) else None


def _read(home: Home, name: str) -> list[Capture]:
    return read_lines(read_bytes(os.path.join(cleanup_folder(home), name)) or b"", name).captures
