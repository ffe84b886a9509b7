"""Which session is about to capture a text through MCP. The hook before the call knows, and the server does not.

Some clients give the server no session, and another's is out of date after `/clear`.
"""

import os

from hub.delivery.log import open_creating
from hub.delivery.sessions import short_hash
from hub.home import layout
from hub.home.paths import Home
from hub.home.text import storable


def note_caller(home: Home, client: str, session: str, text: str) -> None:
    descriptor = open_creating(_file(home, client, text), os.O_WRONLY | os.O_TRUNC)
    with open(descriptor, "wb") as stream:
        stream.write(session.encode())


def noted_caller(home: Home, client: str, text: str) -> str:
    """Return the session that was noted, if any, and forget it."""
    file = _file(home, client, text)
    try:
        with open(file, "rb") as stream:
            os.remove(file)
            return stream.read().decode(errors="replace")
    except OSError:
        return ""


def _file(home: Home, client: str, text: str) -> str:
    name = short_hash(f"{client} {storable(text[:2000])}")
    return os.path.join(layout.CALLERS.path(home), name)
