"""Which of two hooks answers a call, where a client runs both its own and the one in another client's settings.

The first to ask does. Neither can tell from the settings that the other will run: a client drops a whole file for
one fault, and an entry may name a Chain that is gone.
"""

import os
import time

from hub.delivery.sessions import open_locked, session_file, short_hash
from hub.home.paths import Home

_MOST_CALLS = 100
_SECONDS = 60  # after which the same payload is another call


def claim_call(home: Home, session: str, payload: str, hook: str) -> bool:
    """Return whether this hook answers. If that cannot be recorded both do, since twice is better than never."""
    if not os.path.isdir(home.root):
        return True
    try:
        descriptor = open_locked(session_file(home, f"claims of {session}"))
        try:
            return _claim(descriptor, short_hash(payload), hook)
        finally:
            os.close(descriptor)
    except OSError:
        return True


def _claim(descriptor: int, call: str, hook: str) -> bool:
    """Look the call up in a file with a line for each: its hash, its hook and the time."""
    now = int(time.time())
    lines = os.read(descriptor, os.fstat(descriptor).st_size).decode(errors="replace").splitlines()
    for line in lines:
        match line.split():
            case [claimed, by, at] if claimed == call and at.isdecimal() and 0 <= now - int(at) < _SECONDS:
                return by == hook
    content = "\n".join([*lines[-_MOST_CALLS:], f"{call} {hook} {now}"]).encode()
    os.pwrite(descriptor, content, 0)
    os.ftruncate(descriptor, len(content))
    return True
