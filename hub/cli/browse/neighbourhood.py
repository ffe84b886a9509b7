"""Graph: the entities, and beside them the selected one's edges."""

from functools import partial
from sqlite3 import Connection
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from hub.cli.browse.cells import column, edge_from, line, other_end
from hub.cli.browse.dialogs import Ask
from hub.cli.browse.graph import NO_ENTITIES, GraphView, about
from hub.cli.browse.library import Library
from hub.cli.browse.rows import Rows
from hub.cli.browse.view import Keys, key
from hub.errors import NotFound
from hub.knowledge.graph.ego import Edge, Node, count_nodes, find_node, list_nodes, neighbourhood, position_of

_MOST_NEIGHBOURS = 100


class NeighbourhoodView(GraphView):
    BINDINGS: ClassVar[Keys] = [
        key("right", "side(True)", "To the edges, where Enter follows one, and back", "→ ←"),
        key("left", "side(False)"),
        key("f", "find", "Find entities by name"),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._entities: Rows[Node] = Rows(_entity, id="entities")
        self._edges: Rows[Edge] = Rows(self._edge)
        self._edges.is_active = False
        self._centre: Node | None = None
        self._version = ""  # of the index when the entities were listed; their positions hold until it changes
        self._containing = ""

    def compose_body(self) -> ComposeResult:
        yield self.heading
        yield Horizontal(self._entities, Vertical(self._edges, id="edges"))
        yield self.preview

    def load_graph(self) -> None:
        wanted = self.library.entity
        is_on_it = self._centre is not None and self._centre.name == wanted
        if wanted and not (is_on_it and (self._containing or self._version == self.library.index.version)):
            self._containing = ""
            self._entities.cursor = self.library.graph(partial(_position, wanted))
        self._version = self.library.index.version
        containing = self._containing

        def fetch(offset: int, limit: int) -> list[Node]:
            return self.library.graph(partial(list_nodes, containing=containing, limit=limit, offset=offset))

        total = self.library.graph(partial(count_nodes, containing=containing))
        self._entities.fill(total, fetch, empty="No entity has that in its name." if containing else NO_ENTITIES)
        self._centre = self._entities.selected
        self._load_edges()
        self.heading.update(line(f"Entities with “{containing}”" if containing else "Neighbourhood", "bold"))
        self.action_side(False)

    def describe(self) -> None:
        centre = self._entities.selected
        if centre != self._centre:
            self._centre = centre
            self._load_edges()
        text = Text()
        if centre and (edge := self._selected_edge):
            text = Text.assemble(about(other_end(centre, edge)), "\n", line(edge.description))
        elif centre:
            cut = f" (the strongest {_MOST_NEIGHBOURS} are listed)" if centre.degree > _MOST_NEIGHBOURS else ""
            text = Text.assemble(about(centre), (cut, "dim"), "\n", line(centre.description))
        self.preview.update(text, layout=False)

    def moving(self) -> Rows[Any]:
        return self._edges if self._edges.is_active else self._entities

    def selected_node(self) -> Node | None:
        edge = self._selected_edge
        return other_end(self._centre, edge) if edge and self._centre else self._centre

    def hints(self) -> dict[str, str]:
        side = {"⏎": "follow", "←": "entities"} if self._edges.is_active else {"→": "edges"}
        return side | {"v": "map", "c": "communities", "o": "notes", "f": "find"}

    def action_side(self, to_edges: bool) -> None:
        self._edges.is_active = to_edges and self._edges.total > 0
        self._entities.is_active = not self._edges.is_active
        self._edges.refresh()
        self._entities.refresh()
        self.redraw()

    async def action_find(self) -> None:
        await self.app.push_screen(Ask("Find entities whose name has:", self._containing, self._find))

    async def action_open(self) -> None:
        if self._edges.is_active:
            self.remember()
            self.show()
        else:
            await self.action_flip("map")

    async def action_back(self) -> None:
        if self._edges.is_active:
            self.action_side(False)
        elif self._containing:
            self._containing = ""
            self._centre = None  # so that its place is looked up in the whole list
            self.show()
        else:
            await self.action_go("browse")

    async def clicked(self, rows: object) -> None:
        self.action_side(rows is self._edges)
        if rows is self._edges:
            await self.action_open()

    @property
    def _selected_edge(self) -> Edge | None:
        return self._edges.selected if self._edges.is_active else None

    def _find(self, containing: str) -> None:
        self._containing = containing.strip()
        self.library.entity = ""
        self._entities.cursor = 0
        self.show()

    def _load_edges(self) -> None:
        self._edges.cursor = 0
        self._edges.fill_with([])
        if centre := self._centre:
            self.library.entity = centre.name
            with self.reporting():
                edges = self.library.graph(partial(neighbourhood, centre=centre, limit=_MOST_NEIGHBOURS))
                self._edges.fill_with(edges, empty="Nothing is joined to it.")

    def _edge(self, edge: Edge, width: int) -> list[Text]:
        text = edge_from(self._centre or edge.source, edge)
        return [Text.assemble(column(text, width - 3), (f"{edge.strength:>3}", "dim"))]


def _position(name: str, graph: Connection) -> int:
    try:
        return position_of(graph, find_node(graph, name))
    except NotFound:
        return 0


def _entity(node: Node, width: int) -> list[Text]:
    degree = f" {node.degree:,}"
    return [Text.assemble(column(line(node.label), width - len(degree)), (degree, "dim"))]
