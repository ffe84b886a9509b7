"""Two widgets that draw only the lines in sight: a list of any length, and a sheet of text."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.console import RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from hub.cli.browse.cells import column
from hub.cli.browse.failures import FAILURES, Failed

Item = TypeVar("Item")
Fetch = Callable[[int, int], Sequence[Item]]  # takes an offset and a limit

BATCH = 100
_SELECTED = Style(reverse=True, dim=False)  # not a colour, which NO_COLOR would take away


class Lines(ScrollView, can_focus=False, inherit_bindings=False):
    """Keys are bound by the screen, so that they work in the order typed, wherever the focus is."""

    ALLOW_SELECT = False

    def reveal(self, region: Region) -> None:
        self.scroll_to_region(region, animate=False, immediate=True, force=True)

    def strip_of(self, text: Text) -> Strip:
        return Strip(Segment.apply_style(text.render(self.app.console), self.rich_style))


class Rows(Lines, Generic[Item]):
    """A list with a cursor. It fetches its items a batch at a time, as they come into sight."""

    class Clicked(Message):
        def __init__(self, rows: Lines) -> None:
            super().__init__()
            self.rows = rows

    def __init__(self, draw: Callable[[Item, int], list[Text]], *, height: int = 1, id: str | None = None) -> None:
        """`draw` gives the `height` lines of an item, for a width."""
        super().__init__(id=id)
        self.total = 0
        self.cursor = 0
        self.is_active = True  # whether the keys move this list, of two that are side by side
        self._draw = draw
        self._item_height = height
        self._fetch: Fetch[Item] = lambda offset, limit: []
        self._batches: dict[int, Sequence[Item]] = {}
        self._if_empty = Text()

    def fill(self, total: int, fetch: Fetch[Item], *, first: Sequence[Item] | None = None, empty: str = "") -> None:
        """Show other items, with the cursor where it was. `first` is the first batch, if that is at hand."""
        self.total = total
        self._fetch = fetch
        self._batches = {} if first is None else {0: first}
        self._if_empty = Text.assemble((empty, "dim"))
        self.virtual_size = Size(0, total * self._item_height)
        self.move_to(self.cursor)

    def fill_with(self, items: Sequence[Item], *, empty: str = "") -> None:
        self.fill(len(items), lambda offset, limit: items[offset : offset + limit], empty=empty)

    @property
    def selected(self) -> Item | None:
        return self._item(self.cursor)

    @property
    def position(self) -> str:
        return f"{self.cursor + 1:,} of {self.total:,}" if self.total else ""

    def move(self, distance: int, unit: str) -> None:
        """Move the cursor by rows, by pages, or by the whole list."""
        page = max(1, self.size.height // self._item_height)
        self.move_to(self.cursor + distance * {"row": 1, "page": page, "all": self.total}[unit])

    def move_to(self, position: int) -> None:
        self.cursor = max(0, min(position, self.total - 1))
        self.reveal(Region(0, self.cursor * self._item_height, 1, self._item_height))
        self.refresh()

    def move_near(self, is_wanted: Callable[[Item], bool]) -> None:
        """Move to an item that may have shifted a little, as when notes came or went above it."""
        nearby = range(max(0, self.cursor - BATCH), self.cursor + BATCH)
        for position in sorted(nearby, key=lambda position: abs(position - self.cursor)):
            item = self._item(position)
            if item is not None and is_wanted(item):
                self.move_to(position)
                return

    def on_resize(self) -> None:
        self.move_to(self.cursor)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None:
            return
        position = (self.scroll_offset.y + at.y) // self._item_height
        if position < self.total:
            self.move_to(position)
            self.post_message(self.Clicked(self))

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if not self.total:
            message = self._if_empty.wrap(self.app.console, max(1, width - 4))
            return self._padded("  ", message[y] if y < len(message) else Text(), width)
        position, part = divmod(self.scroll_offset.y + y, self._item_height)
        item = self._item(position)
        if item is None:
            return Strip.blank(width, self.rich_style)
        text = self._draw(item, width - 3)[part]
        if position != self.cursor or part:
            return self._padded("  ", text, width)
        if not self.is_active:
            return self._padded("· ", text, width)
        plain = Segment.remove_color(self._padded("› ", text, width))
        return Strip(Segment.apply_style(plain, self.rich_style, post_style=_SELECTED))

    def _padded(self, mark: str, text: Text, width: int) -> Strip:
        return self.strip_of(Text.assemble(mark, column(text, width - 3), " "))

    def _item(self, position: int) -> Item | None:
        if position >= self.total:
            return None
        number, within = divmod(position, BATCH)
        if number not in self._batches:
            try:
                self._batches[number] = self._fetch(number * BATCH, BATCH)
            except FAILURES as error:
                self._batches[number] = []
                self.post_message(Failed(error))
        batch = self._batches[number]
        return batch[within] if within < len(batch) else None


class Sheet(Lines):
    """Anything that rich can draw, wrapped to the width."""

    def __init__(self) -> None:
        super().__init__()
        self._content: RenderableType = ""
        self._strips: list[Strip] = []
        self._width = 0

    def fill(self, content: RenderableType) -> None:
        self._content = content
        self._lay_out()

    def move(self, distance: int, unit: str) -> None:
        step = {"row": 1, "page": max(1, self.size.height - 1), "all": len(self._strips)}[unit]
        self.scroll_to(y=self.scroll_offset.y + distance * step, animate=False, immediate=True)

    def on_resize(self) -> None:
        if self._width != self.scrollable_content_region.width:
            self._lay_out()

    def render_line(self, y: int) -> Strip:
        row = self.scroll_offset.y + y
        return self._strips[row] if row < len(self._strips) else Strip.blank(self._width, self.rich_style)

    def _lay_out(self) -> None:
        self._width = self.scrollable_content_region.width
        if not self._width:
            return
        console = self.app.console
        options = console.options.update(width=max(1, self._width - 1), height=None, highlight=False)
        lines = console.render_lines(self._content, options)
        self._strips = [Strip(segments).apply_style(self.rich_style) for segments in lines]
        self.virtual_size = Size(0, len(lines))
        self.refresh()
