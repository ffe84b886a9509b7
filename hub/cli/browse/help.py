"""The list of keys, made from the views' own bindings."""

from typing import ClassVar

from rich.table import Table
from textual.app import ComposeResult
from textual.binding import Binding

from hub.cli.browse.cells import line
from hub.cli.browse.graph import GraphView
from hub.cli.browse.library import Library
from hub.cli.browse.listing import BrowseView
from hub.cli.browse.map import MapView
from hub.cli.browse.neighbourhood import NeighbourhoodView
from hub.cli.browse.note import NoteView
from hub.cli.browse.rows import Sheet
from hub.cli.browse.searching import SearchView
from hub.cli.browse.view import Keys, View, key

_SECTIONS: dict[str, type[View]] = {
    "Anywhere": View,
    "Browse": BrowseView,
    "Search": SearchView,
    "Detail": NoteView,
    "Graph": GraphView,
    "Entities": NeighbourhoodView,
    "Map": MapView,
}


class HelpView(View):
    BINDINGS: ClassVar[Keys] = [key("question_mark,f1,q", "back")]

    def __init__(self, library: Library, asked_in: View) -> None:
        super().__init__(library)
        self._asked_in = asked_in

    def compose_body(self) -> ComposeResult:
        yield Sheet()

    def load(self) -> None:
        """List the keys that work where help was asked for, the view's own first, and then the rest."""
        kinds = type(self._asked_in).mro()
        here = [title for kind in kinds for title, view in _SECTIONS.items() if view is kind]
        table = Table.grid(padding=(0, 2))
        for title in dict.fromkeys([*here, *_SECTIONS]):
            for binding in _SECTIONS[title].BINDINGS:
                if isinstance(binding, Binding) and binding.description:
                    keys = binding.key_display or binding.key
                    table.add_row(line(title, "cyan"), line(keys, "bold"), line(binding.description))
                    title = ""
            table.add_row()
        self.moving().fill(table)

    def moving(self) -> Sheet:
        return self.query_one(Sheet)

    def hints(self) -> dict[str, str]:
        return {"↓ ↑": "scroll", "⌫": "back"}
