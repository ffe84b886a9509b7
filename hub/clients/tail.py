"""The end of a transcript that is still being written, read quickly enough for a hook."""

import json
import os
from collections.abc import Iterator

_MOST_BYTES = 1024 * 1024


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
