"""Work that a hook starts and does not wait for."""

import binascii
import fcntl
import os
import sys

from hub.delivery.log import open_creating
from hub.home import layout
from hub.home.paths import Home


def start_refresh(home: Home, folder: str, *, mend: bool = False) -> None:
    """Have the table follow the files as seen from `folder`, unless a refresh for it is waiting its turn already."""
    if os.environ.get("CHAIN_NO_REFRESH"):
        return
    slot = binascii.crc32(os.fsencode(folder)) % 64
    ticket = open_creating(layout.REFRESH_WAITING_LOCK.path(home, str(slot)), os.O_RDWR)
    module_line = ["hub.delivery.refresh", home.root, folder]
    if mend:
        module_line.append("mend")
    try:
        fcntl.flock(ticket, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The lock goes with the open file, which the refresh gets as its stdin and closes when its turn comes.
        _detach(module_line, stdin=ticket)
    except BlockingIOError:
        pass
    finally:
        os.close(ticket)


def start_sync(home: Home) -> None:
    if os.path.exists(layout.REMOTE.path(home)) and not os.environ.get("CHAIN_NO_REFRESH"):
        _detach(["hub", "sync", "--quiet", "--chain-home", home.root])


def _detach(module_line: list[str], stdin: int | None = None) -> None:
    # A client waits for as long as anything holds the hook's pipes.
    streams: list[tuple[object, ...]] = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    if stdin is not None:
        streams[0] = (os.POSIX_SPAWN_DUP2, stdin, 0)
    # Without -P, a package named `hub` in the agent's repository would be run in place of ours.
    line = [sys.executable, "-P", "-m", *module_line]
    child = os.posix_spawn(sys.executable, line, os.environ, file_actions=streams, setpgroup=0)
    niceness = os.getpriority(os.PRIO_PROCESS, 0) + 5
    os.setpriority(os.PRIO_PROCESS, child, min(niceness, 19))
