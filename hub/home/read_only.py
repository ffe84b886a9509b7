"""Reading a SQLite file without leaving a trace."""

import os
from urllib.parse import quote


def read_only_address(file: str) -> str:
    """Return the URI by which SQLite reads a database and writes nothing, in it or beside it."""
    real = os.path.realpath(file)
    # With no log beside it, all is in the file. Even a read-only connection would then create one.
    is_at_rest = not any(os.path.exists(real + ending) for ending in ("-wal", "-journal"))
    return f"file:{quote(os.fsencode(real))}?{'immutable=1' if is_at_rest else 'mode=ro'}"
