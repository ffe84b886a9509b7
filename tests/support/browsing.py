"""`chain browse` in Textual's pilot, seen as the text on its screen."""

import asyncio
import functools
import os
import time
from contextlib import asynccontextmanager, closing
from unittest import mock

from rich.cells import cell_len

from hub.cli.browse.app import Browser
from hub.cli.browse.library import Library
from hub.home.projects import locate


def piloted(test):
    """Runs an `async def` test."""

    @functools.wraps(test)
    def run(*args, **fixtures):
        asyncio.run(test(*args, **fixtures))

    return run


@asynccontextmanager
async def browsing(chain, query="", *, size=(80, 24), env=None):
    with (
        mock.patch.dict(os.environ, chain.env | (env or {})),
        closing(Library(chain.home, locate(chain.home))) as library,
    ):
        async with Browser(library, query).run_test(size=size) as pilot:
            await pilot.pause()
            yield Reader(pilot)


class Reader:
    def __init__(self, pilot):
        self.pilot = pilot

    @property
    def strips(self):
        return self.pilot.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def selected(self):
        """What is drawn in reverse, between the heading and the last lines, less the scroll bars."""
        segments = [segment for strip in self.strips[2:-3] for segment in strip.crop(0, strip.cell_length - 1)]
        return "".join(each.text for each in segments if each.style and each.style.reverse).strip(" ▏▎▍▌▋▊▉")

    async def press(self, *keys, until=None):
        await self.pilot.press(*keys)
        await self.pilot.pause()
        return await self.sees(until) if until else self.text

    async def sees(self, wanted):
        deadline = time.monotonic() + 60
        while wanted not in self.text:
            assert time.monotonic() < deadline, f"{wanted!r} did not come:\n{self.text}"
            await asyncio.sleep(0.02)
        await self.pilot.pause()
        return self.text

    async def click(self, text):
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(cell_len(line[: line.index(text)]), y))
        await self.pilot.pause()
        return self.text
