"""Finds the folder that Cursor's name for a workspace stands for. A transcript says it nowhere else."""

import os
import re
from collections.abc import Iterator
from itertools import islice


def workspace_named(name: str) -> str | None:
    """Return the one folder whose path gives this name. If `a/b` and `a-b` both exist, it is not known."""
    found = {os.path.realpath(path): path for path in islice(_matches(os.sep, name), 10)} if name else {}
    return next(iter(found.values())) if len(found) == 1 else None


def _matches(folder: str, rest: str) -> Iterator[str]:
    if not rest:
        yield folder
    for entry in _entries(folder):
        step = re.sub(r"[^A-Za-z0-9]+", "-", entry.name).strip("-")
        # A name in another script leaves no trace, so it fits anywhere.
        fits = f"{rest}-".startswith(f"{step}-") if step else not entry.is_symlink()
        if fits and os.path.isdir(entry.path):
            yield from _matches(entry.path, rest[len(step) :].removeprefix("-"))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []
