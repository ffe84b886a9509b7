"""The browser: its views, its look, and keeping them in step with the files."""

import asyncio
import signal
from typing import Any, ClassVar

from textual import events
from textual.app import App

from hub.cli.browse.communities import CommunitiesView
from hub.cli.browse.failures import FAILURES, worded
from hub.cli.browse.follower import following
from hub.cli.browse.help import HelpView
from hub.cli.browse.library import Library
from hub.cli.browse.listing import BrowseView
from hub.cli.browse.map import MapView
from hub.cli.browse.markdown import THEME
from hub.cli.browse.neighbourhood import NeighbourhoodView
from hub.cli.browse.searching import SearchView
from hub.cli.browse.view import Keys, View, key
from hub.home.text import counted
from hub.knowledge.problems import find_problems

_POLL_SECONDS = 1.0


class Browser(App[None], inherit_bindings=False):
    TITLE = "Chain"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[Keys] = [key("ctrl+c,ctrl+q", "quit"), ("ctrl+z", "suspend_process")]
    CSS = """
    * { scrollbar-size: 1 1; scrollbar-background: ansi_default; scrollbar-color: ansi_bright_black; }
    #top { height: 1; }
    #tabs { width: 1fr; height: 1; }
    #position { width: 24; height: 1; padding-right: 1; text-align: right; text-style: dim; }
    #heading, #state, #message, #refusal, #hints, #preview { padding: 0 1; }
    #heading { max-height: 3; }
    #state, #hints { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    #message { display: none; max-height: 4; }
    #preview { height: 4; border-top: solid ansi_bright_black; }
    MapView #preview { height: 2; border-top: none; text-wrap: nowrap; text-overflow: ellipsis; }
    Lines { height: 1fr; overflow-x: hidden; scrollbar-gutter: stable; }
    Map { overflow-x: auto; }
    Sheet { padding: 0 0 0 1; max-width: 120; }
    #entities { width: 2fr; max-width: 60; }
    #edges { width: 3fr; border-left: solid ansi_bright_black; }
    Input, TextArea { scrollbar-size-horizontal: 0; }
    Input > .input--cursor, Input > .input--selection, TextArea .text-area--cursor, TextArea .text-area--selection {
        background: ansi_default !important; color: ansi_default !important; text-style: reverse !important;
    }
    Input > .input--placeholder, TextArea .text-area--placeholder { text-style: dim italic; }
    #query { height: 1; margin: 1 1 0 1; }
    #query Input { width: 1fr; }
    #prompt { width: 2; }
    Ask, Confirm { align-vertical: bottom; }
    .dialog { height: auto; padding: 0 1; border: round ansi_default; }
    #choices { margin-top: 1; }
    EditForm { background: ansi_default; }
    .field { height: auto; margin: 1 1 0 1; }
    .field #name { width: 10; text-style: dim; }
    .field:focus-within #name { text-style: bold reverse; }
    .field #note { width: 22; }
    .field Input, .field TextArea { width: 1fr; margin-left: 1; padding: 0; }
    .field TextArea { height: auto; max-height: 8; }
    #remarks { margin: 1 1 0 1; }
    """

    def __init__(self, library: Library, query: str = "") -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"  # the terminal's own colours, light or dark
        self.animation_level = "none"
        self.console.push_theme(THEME)
        self._library = library
        self._first_query = query

    async def on_mount(self) -> None:
        # Else `kill` would leave the terminal on our screen, and reporting the mouse.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, 128 + signal.SIGTERM)
        library = self._library
        views = {
            "browse": BrowseView(library),
            "search": SearchView(library, self._first_query),
            "graph": NeighbourhoodView(library),
            "communities": CommunitiesView(library),
            "map": MapView(library),
        }
        for name, view in views.items():
            self.install_screen(view, name)
        first = views["search" if self._first_query else "browse"]
        await self.push_screen(first)
        first.show()
        self._warn(first)
        first.call_after_refresh(self.run_worker, self._follow_files)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and self._view:
            self._view.say()
        await super().on_event(event)

    async def run_action(self, *args: Any, **options: Any) -> bool:
        """Run what a key or a click stands for. A refusal is a message, and the browser goes on."""
        try:
            return await super().run_action(*args, **options)
        except FAILURES as error:
            if self._view:
                self._view.say(worded(error))
            return True

    async def action_help(self) -> None:
        if self._view:
            await self._view.open_on_top(HelpView(self._library, self._view))

    @property
    def _view(self) -> View | None:
        """The topmost view, which a dialog may cover."""
        return next((each for each in reversed(self.screen_stack) if isinstance(each, View)), None)

    def _warn(self, view: View) -> None:
        index = self._library.index
        if problems := find_problems(index, unreadable_only=True):
            view.say(f"{counted(len(problems), 'path')} cannot be read. `chain validate` says why.")
        elif index.in_memory:
            view.say("The cache cannot be written, so the index is not kept. CHAIN_CACHE_DIR moves it.")

    async def _follow_files(self) -> None:
        with following(self._library.home):
            while view := self._view:
                with view.reporting():
                    if await self._library.catch_up() and self._view:
                        self._view.show_all()
                await asyncio.sleep(_POLL_SECONDS)
