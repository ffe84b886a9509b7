"""Graph: what its three views share."""

from functools import partial
from typing import ClassVar

from rich.text import Text

from hub.cli.browse.cells import dotted, line
from hub.cli.browse.library import Library
from hub.cli.browse.note_lists import open_notes
from hub.cli.browse.view import Keys, Label, View, key
from hub.home.text import counted
from hub.knowledge.graph.ego import Node, notes_behind

NO_ENTITIES = "The graph has no entities yet. They come from the learnings and their sidecars."


class GraphView(View):
    TAB = "graph"
    BINDINGS: ClassVar[Keys] = [
        key("c", "flip('communities')", "Communities on or off"),
        key("v", "flip('map')", "Map on or off"),
        key("o", "notes", "Open the learnings behind what is selected"),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.heading = Label("heading")
        self.preview = Label("preview")

    def load(self) -> None:
        if self.library.is_graph_current:
            self.load_graph()
        else:
            self.heading.update(line("Reading the graph…", "dim"))
            self.start("graph", self._follow)

    def load_graph(self) -> None:
        raise NotImplementedError

    def selected_node(self) -> Node | None:
        return None

    def remember(self) -> None:
        """Leave the selected entity for the next view to be on."""
        if node := self.selected_node():
            self.library.entity = node.name

    async def action_flip(self, name: str) -> None:
        self.remember()
        await self.action_go("graph" if self.app.get_screen(name) is self else name)

    async def action_back(self) -> None:
        self.remember()
        await self.action_go("graph")

    async def action_notes(self) -> None:
        if node := self.selected_node():
            await open_notes(self, node.label, partial(notes_behind, node=node, limit=-1))

    async def _follow(self) -> None:
        def progress(done: int, total: int) -> None:
            self.call_later(self.heading.update, line(f"Reading the graph… {done:,} of {total:,} notes", "dim"))

        await self.library.follow_graph(progress)
        self.call_later(self.show)  # after the last word of progress


def about(node: Node) -> Text:
    facts = dotted((node.type, counted(node.degree, "neighbour"), counted(node.notes, "note")))
    return Text.assemble(line(node.label, "bold"), "  ", facts)
