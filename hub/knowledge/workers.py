"""Spreading the reading of many notes over the cores, while this process writes what has been read."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_MOST_WORKERS = 3  # more would only wait for the one writer


def map_in_workers(work: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> Generator[_Result, None, None]:
    """Yield the results in order. Whatever a worker does not deliver is done here, so failures surface as usual.

    Unlike a pool's, these workers stay one result ahead at most, and end by themselves if this process is killed.
    """
    import multiprocessing

    count = min(_MOST_WORKERS, os.cpu_count() or 1)
    if count == 1 or threading.active_count() > 1:  # threads make fork unsafe
        yield from map(work, tasks)
        return
    context = multiprocessing.get_context("fork")
    readers = []
    workers = []
    try:
        for first in range(count):
            reader, writer = context.Pipe(duplex=False)
            readers.append(reader)
            worker = context.Process(target=_serve, args=(work, tasks[first::count], writer, readers))
            with writer, suppress(OSError):
                worker.start()
                workers.append(worker)
        for position, task in enumerate(tasks):
            try:
                result = readers[position % count].recv()
            except (EOFError, OSError):
                result = work(task)
            yield result
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
        for reader in readers:
            reader.close()


def _serve(
    work: Callable[[_Task], _Result], tasks: Sequence[_Task], writer: "Connection", readers: list["Connection"]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for reader in readers:
        reader.close()
    with suppress(Exception):
        for task in tasks:
            writer.send(work(task))
