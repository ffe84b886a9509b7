"""Which session is about to capture a text through MCP. The hook before the call knows, and the server does not.

Gemini and Pi give the server no session, and Claude Code's is out of date after `/clear`.
"""

import os

from hub.delivery.log import open_creating
from hub.delivery.sessions import short_hash
from hub.home.paths import Home
from hub.home.text import storable


def note_caller(home: Home, client: str, session: str, text: str) -> None:
    with open(open_creating(_file(home, client, text), os.O_WRONLY | os.O_TRUNC), "wb") as stream:
        stream.write(session.encode())


def noted_caller(home: Home, client: str, text: str) -> str:
    """The session that was noted, once; empty if none."""
    file = _file(home, client, text)
    try:
        with open(file, "rb") as stream:
            os.remove(file)
            return stream.read().decode(errors="replace")
    except OSError:
        return ""


def callers_folder(home: Home) -> str:
    return os.path.join(home.state, "callers")


def _file(home: Home, client: str, text: str) -> str:
    return os.path.join(callers_folder(home), short_hash(f"{client} {storable(text[:2000])}"))
