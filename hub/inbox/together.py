"""Captures that reach a server at the same moment share one write, so that the disk does not set their pace."""

import threading
from collections import deque
from concurrent.futures import Future
from functools import lru_cache

from hub.home.paths import Home
from hub.inbox.capture import append_captures
from hub.inbox.record import Capture

_writing = threading.Lock()


def append_together(home: Home, capture: Capture) -> None:
    """Queue a capture, and return once it is on disk. The thread whose turn it is writes for all that wait."""
    waiting = _waiting(home.root)
    written = Future[None]()
    waiting.append((capture, written))
    with _writing:
        if not written.done():
            _write(home, [waiting.popleft() for _ in range(len(waiting))])
    written.result()


def _write(home: Home, batch: list[tuple[Capture, Future[None]]]) -> None:
    try:
        append_captures(home, [capture for capture, _ in batch])
    except BaseException as error:
        for _, outcome in batch:
            outcome.set_exception(error)
    else:
        for _, outcome in batch:
            outcome.set_result(None)


@lru_cache(maxsize=16)
def _waiting(_root: str) -> deque[tuple[Capture, Future[None]]]:
    return deque()
