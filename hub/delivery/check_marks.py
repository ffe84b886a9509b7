"""Which versions of checks, and which lapses, the user of this machine has approved or been told of."""

from hub.home import layout
from hub.home.files import read_disposable, write_json
from hub.home.paths import Home

GUARD_MARK = "guard"  # leads the mark of a check that a scope's commands make


def seen_marks(home: Home) -> set[str]:
    return set(read_disposable(layout.CHECKS_SEEN.path(home)))


def mark_seen(home: Home, marks: list[str], *, wait: bool = True) -> set[str]:
    """Record marks, and return those that are new. Of parallel sessions, only one gets each."""
    with layout.NOTICES_LOCK.lock(home, wait=wait):
        seen = seen_marks(home)
        new = set(marks) - seen
        if new:
            write_json(layout.CHECKS_SEEN.path(home), dict.fromkeys(sorted(seen | new), True))
    return new
