"""The list of keys, made from the views' own bindings."""

from typing import ClassVar

from rich.table import Table
from textual.app import ComposeResult
from textual.binding import Binding

from hub.cli.browse.cells import line
from hub.cli.browse.graph import GraphView
from hub.cli.browse.listing import BrowseView
from hub.cli.browse.map import MapView
from hub.cli.browse.neighbourhood import NeighbourhoodView
from hub.cli.browse.note import NoteView
from hub.cli.browse.rows import Sheet
from hub.cli.browse.view import Keys, View, key

_SECTIONS: dict[str, type[View]] = {
    "Anywhere": View,
    "Browse": BrowseView,
    "Detail": NoteView,
    "Graph": GraphView,
    "Entities": NeighbourhoodView,
    "Map": MapView,
}


class HelpView(View):
    BINDINGS: ClassVar[Keys] = [key("question_mark,f1,q", "back")]

    def compose_body(self) -> ComposeResult:
        yield Sheet()

    def load(self) -> None:
        table = Table.grid(padding=(0, 2))
        for title, view in _SECTIONS.items():
            for binding in view.BINDINGS:
                if isinstance(binding, Binding) and binding.description:
                    keys = binding.key_display or binding.key
                    table.add_row(line(title, "cyan"), line(keys, "bold"), line(binding.description))
                    title = ""
        table.add_row(line("Search", "cyan"), "", line("Letters go into the box; arrows select, and Esc leaves"))
        self.moving().fill(table)

    def moving(self) -> Sheet:
        return self.query_one(Sheet)

    def hints(self) -> dict[str, str]:
        return {"↓ ↑": "scroll", "⌫": "back"}
