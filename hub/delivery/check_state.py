"""What the checks remember of one session. Its subagents share it, and compaction leaves it alone."""

from __future__ import annotations

import os

from hub.delivery.log import note_failure
from hub.delivery.sessions import open_locked, session_file
from hub.home.light import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hub.home.paths import Home

_FIELDS = {
    "steps": dict,
    "removing": dict,
    "refusals": dict,
    "reminded": list,
    "waiting": list,
    "finishes": dict,
    "is_new_turn": bool,
}


class CheckState:
    """Locked while it is entered. Where it cannot be kept, as in a read-only home, checks hold without it."""

    def __init__(self, home: Home, session: str) -> None:
        self._home = home
        self._file = session_file(home, f"{session} checks") if session else None
        self._descriptor: int | None = None
        self._as_read = b""
        self.is_kept = False  # whether the next hook will find what this one left
        self.steps: dict[str, Any] = {}  # by checkout: the data of its `Steps`
        self.removing: dict[str, Any] = {}  # by checkout: the files that the running call removes, and with what
        self.refusals: dict[str, Any] = {}  # by breach: see `repeats.py`
        self.reminded: list[str] = []  # breaches
        self.waiting: list[Any] = []  # reminders for the end of the call, each with the keys of its rules
        self.finishes: dict[str, int] = {}  # by rule: how often this turn has tried to finish against it
        self.is_new_turn = False

    def exists(self) -> bool:
        return self._file is not None and os.path.exists(self._file)

    def __enter__(self) -> CheckState:
        self.is_kept = False
        if self._file is None:
            return self
        try:
            self._descriptor = open_locked(self._file)
            self._load(os.read(self._descriptor, os.fstat(self._descriptor).st_size))
        except OSError as error:
            note_failure(self._home, "reading a session's steps", error)
        self._as_read = self._content()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._descriptor is None:
            return
        try:
            content = self._content()
            if failure is None and content != self._as_read:
                os.pwrite(self._descriptor, content, 0)
                os.ftruncate(self._descriptor, len(content))
            self.is_kept = True
        except OSError as error:
            note_failure(self._home, "saving a session's steps", error)
        finally:
            os.close(self._descriptor)
            self._descriptor = None

    def _load(self, content: bytes) -> None:
        try:
            stored = dict(json.loads(content or b"{}"))
        except (ValueError, TypeError):
            return  # damaged: the worst that follows is one more pause, or a step that is not asked for
        for name, kind in _FIELDS.items():
            if isinstance(stored.get(name), kind):
                setattr(self, name, stored[name])

    def _content(self) -> bytes:
        return json.dumps({name: getattr(self, name) for name in _FIELDS}).encode()
