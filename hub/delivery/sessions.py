"""What one agent has been shown in one session, so that nothing is said twice."""

from __future__ import annotations

import fcntl
import os
import time

from hub.delivery.log import open_creating
from hub.home import layout
from hub.home.clock import DAY, now
from hub.home.files import names_in, remove
from hub.home.light import json
from hub.home.paths import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_PATIENCE = 1.0  # seconds; a parallel hook holds the lock for a millisecond
_KEPT_DAYS = 30
_UNTIL_RESUMED = "until resumed: "  # before a key among those shown


class SessionMemory:
    """Locked while it is entered, so that parallel calls agree. Without an id it remembers nothing.

    `lifetime` is for clients that do not say when they compact: after so many seconds a learning may be shown again.
    Unless it `keeps`, what is added is forgotten when it is left.
    """

    def __init__(
        self,
        home: Home,
        id: str | None,
        *,
        agent: str = "",
        client: str = "",
        lifetime: float | None = None,
        keeps: bool = True,
    ) -> None:
        self.id = id
        self.client = client
        self._lifetime = lifetime
        self._keeps = keeps
        self._file = session_file(home, f"{id}.{agent}") if id else None
        self._descriptor: int | None = None
        self._changed = False
        self.started = 0.0  # when its start was announced, by the file system's clock
        self.shown: dict[str, tuple[float, bool]] = {}  # by learning: when, and whether it counts towards the cap

    def __enter__(self) -> SessionMemory:
        if self._file:
            self._descriptor = open_locked(self._file)
            oldest = now() - self._lifetime if self._lifetime else 0
            content = os.read(self._descriptor, os.fstat(self._descriptor).st_size)
            try:
                started, shown = json.loads(content or b"[false, {}]")
                self.shown = {key: (at, capped) for key, (at, capped) in shown.items() if at > oldest}
                self.started = float(started)
            except (ValueError, TypeError, AttributeError):
                pass  # damaged: the worst that follows is a repeat
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._descriptor is None:
            return
        try:
            if self._changed and self._keeps and failure is None:
                content = json.dumps([self.started, self.shown]).encode()
                os.pwrite(self._descriptor, content, 0)
                os.ftruncate(self._descriptor, len(content))
        finally:
            os.close(self._descriptor)
            self._descriptor = None
            self._changed = False

    @property
    def used(self) -> int:
        return sum(bool(capped) for _, capped in self.shown.values())

    def add(self, keys: Iterable[str], *, capped: bool) -> None:
        for key in keys:
            self.shown[key] = (now(), capped)
            self._changed = True

    def lose_on_resume(self, keys: Iterable[str]) -> None:
        """Have these count as shown only until the session next begins."""
        self.add((_UNTIL_RESUMED + key for key in keys), capped=False)

    def begin(self, *, afresh: bool) -> None:
        """Record the session's start. Use `afresh` after compaction, which takes away all that was shown."""
        if not (afresh and self.started):  # a client reads its instruction files again on a resume
            self.started = time.time()
        self._changed = True
        if afresh:
            self.shown = {}
        for mark in [key for key in self.shown if key.startswith(_UNTIL_RESUMED)]:
            del self.shown[mark]
            self.shown.pop(mark.removeprefix(_UNTIL_RESUMED), None)


def forget_idle_sessions(home: Home) -> None:
    folder = layout.SESSIONS.path(home)
    for name in names_in(folder):
        file = os.path.join(folder, name)
        if os.stat(file).st_mtime < time.time() - _KEPT_DAYS * DAY:  # the file system's clock, not Chain's
            remove(file)


def short_hash(text: str) -> str:
    """Hash a text without `hashlib`, which a hook has no time to import."""
    return f"{int.from_bytes(text.encode(errors='replace')) % (2**61 - 1):x}"


def open_locked(file: str) -> int:
    descriptor = open_creating(file, os.O_RDWR)
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            time.sleep(0.002)
    os.close(descriptor)
    raise TimeoutError(f"{file} stayed locked")


def session_file(home: Home, key: str) -> str:
    plain = "".join(char for char in key[:120] if char.isascii() and char.isalnum())
    return os.path.join(layout.SESSIONS.path(home), f"{plain}-{short_hash(key)}")
