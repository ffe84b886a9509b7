"""What every view has: the tabs above, a message and its keys below, and the ways to the other views."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Static

from hub.cli.browse.cells import line
from hub.cli.browse.failures import FAILURES, Failed, worded
from hub.cli.browse.library import Library
from hub.cli.browse.rows import Rows, Sheet

Keys = list[BindingType]

TABS = ("browse", "search", "graph")
_SCREENS_UNDER_A_TAB = 1  # Textual's own


def key(keys: str, action: str, does: str = "", shown: str | None = None) -> Binding:
    """Bind keys; `?` lists those that say what they do. With priority, keys that are typed ahead act in order."""
    return Binding(keys, action, does, key_display=shown, priority=True)


def clickable(text: Text, action: str) -> Text:
    text.stylize(Style.from_meta({"@click": f"screen.{action}"}))
    return text


def hint_line(hints: dict[str, str]) -> Text:
    return Text("  ").join(Text.assemble((keys, "bold"), " ", (does, "dim")) for keys, does in hints.items())


class Label(Static):
    """A few lines of text, in which what can be clicked keeps its own look."""

    def __init__(self, id: str, text: Text | str = "") -> None:
        super().__init__(text, id=id, markup=False)
        self.auto_links = False


class View(Screen[None], inherit_bindings=False):
    TAB: ClassVar[str | None] = None  # None for one that opens on top of a tab
    BINDINGS: ClassVar[Keys] = [
        key("tab", "next_tab(1)", "Next tab; with Shift, the one before", "Tab"),
        key("shift+tab", "next_tab(-1)"),
        key("slash", "go('search')", "Search", "/"),
        key("g", "go('graph')", "Graph"),
        key("down,j", "move(1, 'row')", "Move; also PgDn, PgUp, Home, End and the mouse", "↓ ↑ j k"),
        key("up,k", "move(-1, 'row')"),
        key("pagedown", "move(1, 'page')"),
        key("pageup", "move(-1, 'page')"),
        key("end", "move(1, 'all')"),
        key("home", "move(-1, 'all')"),
        key("enter", "open", "Open what is selected", "Enter"),
        key("backspace,escape", "back", "Back", "Backspace Esc"),
        key("question_mark,f1", "app.help", "These keys", "? F1"),
        key("q", "app.quit", "Quit", "q Ctrl-C"),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library = library
        self._tabs = Label("tabs")
        self._position = Label("position")
        self._message = Label("message")
        self._hints = Label("hints")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._tabs, self._position, id="top")
        yield from self.compose_body()
        yield self._message
        yield self._hints

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def load(self) -> None:
        """Read what the view shows. It is called whenever the view is entered, and when the notes change."""

    def describe(self) -> None:
        """Update what depends on the selection."""

    def hints(self) -> dict[str, str]:
        """Return the keys for the last line, with a word for each."""
        return {"⌫": "back"}

    def moving(self) -> Rows[Any] | Sheet | None:
        """Return what the arrow keys move."""
        return None

    def show(self) -> None:
        with self.reporting():
            self.load()
        self._tabs.update(self._tab_bar(), layout=False)
        self.redraw()

    def show_all(self) -> None:
        """Read this view again, and those under and over it."""
        for view in self.app.screen_stack:
            if isinstance(view, View) and view.is_mounted:
                view.show()

    def redraw(self) -> None:
        self.describe()
        moving = self.moving()
        self._position.update(moving.position if isinstance(moving, Rows) else "", layout=False)
        hints = self.hints() | {"F1" if self.TAB == "search" else "?": "keys"}
        self._hints.update(hint_line(hints), layout=False)

    def say(self, message: str | Text = "") -> None:
        """Show a message until the next key."""
        if message or self._message.display:
            self._message.update(line(message, "bold") if isinstance(message, str) else message)
            self._message.display = bool(message)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            self.say(worded(error))

    def start(self, group: str, work: Callable[[], Awaitable[None]]) -> None:
        """Go on with `work` while keys are taken, in place of what the group was doing."""

        async def reported() -> None:
            with self.reporting():
                await work()

        self.run_worker(reported, group=group, exclusive=True)  # type: ignore[arg-type]

    async def open_on_top(self, view: "View") -> None:
        await self.app.push_screen(view)
        view.show()

    async def action_go(self, name: str) -> None:
        """Close whatever is on top of the tab, and turn to the view with this name."""
        app = self.app
        while len(app.screen_stack) > _SCREENS_UNDER_A_TAB + 1:
            app.pop_screen()
        view = app.get_screen(name, View)
        await app.switch_screen(view)
        view.say()
        view.show()

    async def action_next_tab(self, step: int) -> None:
        await self.action_go(TABS[(TABS.index(self._tab) + step) % len(TABS)])

    def action_move(self, distance: int, unit: str) -> None:
        if (moving := self.moving()) is not None:
            moving.move(distance, unit)
            self.redraw()

    async def action_open(self) -> None:
        """Open what is selected."""

    async def action_back(self) -> None:
        if self.TAB is None:
            self.app.pop_screen()
        else:
            await self.action_go("browse")

    async def on_rows_clicked(self, event: Rows.Clicked) -> None:
        with self.reporting():
            await self.clicked(event.rows)

    async def clicked(self, rows: object) -> None:
        self.redraw()
        await self.action_open()

    def on_failed(self, event: Failed) -> None:
        self.say(worded(event.error))

    @property
    def _tab(self) -> str:
        under = (view.TAB for view in self.app.screen_stack if isinstance(view, View) and view.TAB)
        return self.TAB or next(under, TABS[0])

    def _tab_bar(self) -> Text:
        bar = Text()
        for tab in TABS:
            title = Text.assemble((f" {tab.capitalize()} ", "bold reverse" if tab == self._tab else ""))
            bar.append_text(clickable(title, f"go('{tab}')"))
            bar.append(" ")
        return bar
