"""The end of a transcript that is still being written, read quickly enough for a hook."""

from __future__ import annotations

import os
import time

from hub.home.light import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_MOST_BYTES = 1024 * 1024
_PATIENCE = 1.0  # seconds; a tenth of it is usual, unless the machine is busy


def wait_for_id(path: str, find: Callable[[Iterator[dict[str, object]]], str], parent: str = "") -> str:
    """Return what `find` finds in the last records. A client may write a call a moment after it has run the hook.

    A subagent's file may not even be begun by then. `parent` is the session's, which shows that the client keeps any.
    """
    deadline = time.monotonic() + _PATIENCE
    is_recorded = os.path.isfile(path) or os.path.isfile(parent)
    found = find(last_records(path))
    while not found and is_recorded and time.monotonic() < deadline:
        time.sleep(0.02)
        found = find(last_records(path))
    return found


def last_records(path: str) -> Iterator[dict[str, object]]:
    """Yield the last records, newest first. A line that is cut short, or a file that cannot be read, gives none."""
    if not os.path.isfile(path):
        return
    try:
        with open(path, "rb") as stream:
            stream.seek(max(0, os.path.getsize(path) - _MOST_BYTES))
            lines = stream.read(_MOST_BYTES).split(b"\n")
    except OSError:
        return
    for line in reversed(lines):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield record
