"""Keeps the index in step with the files while the browser is open.

It is a process of its own: on a thread, going through 100,000 files would slow every key.
"""

import os
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hub.errors import HubError
from hub.home.paths import Home, find_home
from hub.home.projects import locate
from hub.knowledge.index import open_index

_LEAST_REST_SECONDS = 2.0
_REST_FOR_WORK = 20  # so that looking takes a twentieth of the time at most
_MOST_REST_SECONDS = 60.0


@contextmanager
def following(home: Home) -> Iterator[None]:
    # -P, since the current folder may have a package named `hub` too.
    command = [sys.executable, "-P", "-m", __name__, home.root]
    silence = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=silence, stderr=silence) as process:
        try:
            yield
        finally:
            process.kill()  # the index goes on from its last transaction


def _follow(home: Home) -> None:
    """Go on until the standard input ends, as it does however the browser ends."""
    while True:
        started = time.monotonic()
        with suppress(HubError, OSError), open_index(home, place=locate(home)) as index:
            if index.in_memory:
                return
        rest = _REST_FOR_WORK * (time.monotonic() - started)
        has_ended, _, _ = select.select([sys.stdin], [], [], max(_LEAST_REST_SECONDS, min(rest, _MOST_REST_SECONDS)))
        if has_ended:
            return


if __name__ == "__main__":
    os.nice(10)  # on a busy machine, the keys come first
    _follow(find_home(sys.argv[1]))
