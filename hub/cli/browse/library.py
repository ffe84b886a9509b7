"""The knowledge base as the browser holds it: an open index for quick reads, and threads for all that may take long."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from sqlite3 import Connection
from typing import Literal, TypeVar, get_args

from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.knowledge.graph.store import read_graph
from hub.knowledge.index import Index, open_index

_Result = TypeVar("_Result")

# Each has one thread, so that slow work of one kind never holds up another.
Lane = Literal["index", "words", "meaning", "embedding", "graph", "database"]


class Library:
    def __init__(self, home: Home, place: Place, progress: Progress = silently) -> None:
        """Open the index as it was last left, so that starting does not take longer with more files."""
        self.home = home
        self.place = place
        self.entity = ""  # the one that the graph's views are on
        self._open = ExitStack()
        self._lanes = {lane: ThreadPoolExecutor(1, thread_name_prefix=lane) for lane in get_args(Lane)}
        self.reopen(progress)

    def reopen(self, progress: Progress = silently) -> None:
        """Take the index anew: it may have been rebuilt, or have other sources."""
        opening = ExitStack()
        self.index = opening.enter_context(open_index(self.home, place=self.place, refresh=False, progress=progress))
        self._open.close()
        self._open = opening
        self._edition = self.index.edition()
        self.is_graph_current = False

    async def in_lane(self, lane: Lane, work: Callable[[], _Result]) -> _Result:
        """Run `work` on the lane's thread. If the caller is cancelled before its turn, it is dropped."""
        return await asyncio.wrap_future(self._lanes[lane].submit(work))

    async def read(self, lane: Lane, reader: Callable[[Index], _Result]) -> _Result:
        """Run `reader` on the lane's thread, with an index of its own."""

        def work() -> _Result:
            with open_index(self.home, place=self.place, refresh=False) as index:
                return reader(index)

        return await self.in_lane(lane, work)

    def graph(self, reader: Callable[[Connection], _Result]) -> _Result:
        """Read the graph at once. That is quick after `follow_graph`."""
        return read_graph(self.index, reader)

    async def follow_graph(self, progress: Progress) -> None:
        await self.read("graph", lambda index: read_graph(index, lambda _: None, progress))
        self.is_graph_current = True

    async def catch_up(self) -> bool:
        """Take in what other processes have written to the index, and return whether there was anything."""
        if self.index.in_memory or await self.read("index", Index.edition) == self._edition:
            return False
        self.reopen()
        return True

    def close(self) -> None:
        """Wait for a write that is under way. The other lanes touch only the cache, and are left to themselves."""
        for lane, threads in self._lanes.items():
            threads.shutdown(wait=lane == "database", cancel_futures=True)
        self._open.close()
