"""Choosing one of several things, on top of a view."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Generic

from rich.text import Text
from textual.app import ComposeResult

from hub.cli.browse.cells import line
from hub.cli.browse.library import Library
from hub.cli.browse.rows import Item, Rows
from hub.cli.browse.view import Label, View


class Picker(View, Generic[Item]):
    def __init__(
        self,
        library: Library,
        heading: str,
        items: Sequence[Item],
        draw: Callable[[Item, int], list[Text]],
        take: Callable[[Item], Awaitable[None]],
        *,
        start_at: int = 0,
    ) -> None:
        super().__init__(library)
        self._heading = Label("heading", line(heading, "bold"))
        self._items = items
        self._take = take
        self._rows = Rows(draw)
        self._rows.cursor = start_at

    def compose_body(self) -> ComposeResult:
        yield self._heading
        yield self._rows

    def load(self) -> None:
        self._rows.fill_with(self._items)

    def moving(self) -> Rows[Item]:
        return self._rows

    def hints(self) -> dict[str, str]:
        return {"⏎": "choose", "⌫": "back"}

    async def action_open(self) -> None:
        item = self._rows.selected
        if item is not None:
            self.app.pop_screen()
            await self._take(item)
