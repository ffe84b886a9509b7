"""The instruction files that a client loads by itself. What stands in them need not be sent again.

Each client's `instructions` module has:

- `loaded_text(root)`: all that it reads at the start of a session in that checkout;
- `own_files(root)`: the files of a checkout that it reads in place of AGENTS.md;
- `MOST_BYTES`: where it cuts a checkout's AGENTS.md, or None.
"""

import os
import re

from hub.clients.registry import CLIENTS

LONGEST_READ = 1024 * 1024  # bytes
_IMPORT_DEPTH = 4
_MOST_IMPORTS = 50  # of one file
_IMPORT = r"(?<!\S)@([\w~./-]+\.\w+)"
_CODE_OR_COMMENT = r"(?s)```.*?```|`[^`\n]*`|<!--.*?(?:-->|\Z)"


def loaded_text(client: str, root: str | None) -> str:
    """Return all that the client reads at the start of a session in the checkout `root`."""
    if client not in CLIENTS:
        return ""
    return str(CLIENTS[client].module("instructions").loaded_text(root))


def with_imports(files: list[str]) -> dict[str, str]:
    """Return the texts of these files and of those that they import with `@path`, by real path."""
    texts: dict[str, str] = {}
    for _ in range(_IMPORT_DEPTH + 1):
        unread = [file for file in files if os.path.realpath(file) not in texts]
        files = []
        for file in dict.fromkeys(unread):
            folder, name = os.path.split(file)
            text = read_text(folder, name)
            texts[os.path.realpath(file)] = text
            files += _imports(text, folder)
    return texts


def read_text(folder: str | None, name: str, *, limit: int = LONGEST_READ) -> str:
    """Return the start of a file and a line end, or nothing if it cannot be read."""
    if not folder:
        return ""
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(limit).decode("utf-8-sig", errors="replace") + "\n"
    except OSError:
        return ""


def _imports(text: str, folder: str) -> list[str]:
    prose = re.sub(_CODE_OR_COMMENT, "", text)
    names = re.findall(_IMPORT, prose)[:_MOST_IMPORTS]
    return [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in names]
