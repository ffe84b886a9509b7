"""Graph: the radial map, and moving across and around its rings."""

from functools import partial
from sqlite3 import Connection
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.geometry import Offset, Region, Size
from textual.message import Message
from textual.strip import Strip

from hub.cli.browse.cells import dotted, edge_from, line, other_end
from hub.cli.browse.failures import FAILURES, worded
from hub.cli.browse.graph import NO_ENTITIES, GraphView, about
from hub.cli.browse.library import Library
from hub.cli.browse.map_grid import MapGrid, Spot
from hub.cli.browse.rows import Lines
from hub.cli.browse.view import Keys, key
from hub.home.text import counted
from hub.knowledge.graph.ego import FIRST_RING_EXPANDED, Edge, Ego, Node, edges_between, ego_graph, list_nodes

_EDGES_LISTED = 30  # more than a line holds


class Map(Lines):
    """Draws the grid, in the middle of its space if there is more than it needs."""

    class Clicked(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.grid: MapGrid | None = None
        self.selected: Spot | None = None
        self.joined: set[str] = set()  # the keys of the selected node's neighbours
        self._middle = Offset()

    def fill(self, ego: Ego | None) -> None:
        """Lay a graph out. The selection stays on its node if the centre is the same."""
        is_same_centre = ego and self.grid and ego.centre.key == self.grid.centre.key
        was_on = self.selected if is_same_centre else None
        width, height = self.size.width - 1, self.size.height  # less the scroll bar
        self.grid = grid = MapGrid(ego, width, height) if ego else None
        self.selected = None
        self.refresh()
        if grid is None:
            return
        top, bottom = min(grid.rows), max(grid.rows)
        self._middle = Offset(grid.half_width, max(-top, min((height - 1) // 2, height - 1 - bottom)))
        self.virtual_size = Size(2 * grid.half_width + 1, self._middle.y + bottom + 1)
        self.scroll_to(
            self._middle.x - width // 2, self._middle.y - height // 2, animate=False, immediate=True, force=True
        )
        self.select(_counterpart(was_on, grid))

    def select(self, spot: Spot) -> None:
        self.selected = spot
        self.reveal(self._region_of(spot).grow((1, 0, 1, 0)))
        self.refresh()

    def on_resize(self) -> None:
        if self.grid:
            self.fill(self.grid.ego)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None or self.grid is None:
            return
        for spot in self.grid.spots:
            if self._region_of(spot).contains_point(at + self.scroll_offset):
                self.select(spot)
                self.post_message(self.Clicked())

    def render_line(self, y: int) -> Strip:
        text = Text()
        pieces = self.grid.rows.get(self.scroll_offset.y + y - self._middle.y, []) if self.grid else []
        for piece in sorted(pieces, key=lambda piece: piece.x):
            text.append(" " * (self._middle.x + piece.x - text.cell_len))
            text.append(piece.text, self._style_of(piece.spot) or piece.style)
        left = self.scroll_offset.x
        return self.strip_of(text).crop_extend(left, left + self.size.width, self.rich_style)

    def _style_of(self, spot: Spot | None) -> str:
        if spot is None or self.selected is None:
            return ""
        if spot is self.selected:
            return "bold reverse"
        # An edge between two nodes of the rings is not drawn, so its other end is marked.
        return "bold underline" if spot.ring and spot.key in self.joined else ""

    def _region_of(self, spot: Spot) -> Region:
        return Region(self._middle.x + spot.x, self._middle.y + spot.y, spot.width, 1)


def _counterpart(spot: Spot | None, grid: MapGrid) -> Spot:
    """Find a spot of the last layout in this one. `[+N more]` gives way to the first node that it held."""
    if spot is None or spot.parent is None:
        return grid.centre
    same = next((each for each in grid.spots if each.key == spot.key), None)
    position = spot.parent.children.index(spot)
    if same is None and spot.node is None and position < len(grid.rings[1]):
        return grid.rings[1][position]
    return same or _counterpart(spot.parent, grid)


class MapView(GraphView):
    BINDINGS: ClassVar[Keys] = [
        key("down,j", "across(1)", "One ring out or in", "↓ ↑"),
        key("up,k", "across(-1)"),
        key("right", "around(1)", "Round the ring, clockwise or back", "→ ←"),
        key("left", "around(-1)"),
        key("enter", "open", "Recentre on the selected node; so does a click", "Enter"),
        key("h", "hops", "1 or 2 hops"),
        key("e", "expand", "Expand [+N more], or fold it again"),
    ]

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._map = Map()
        self._hops = 1
        self._expanded: str | None = None  # the entity whose ring is expanded

    def compose_body(self) -> ComposeResult:
        yield self.heading
        yield self._map
        yield self.preview

    def load_graph(self) -> None:
        self.heading.update(line("Map", "bold"))
        ego = None
        try:
            ego = self.library.graph(self._read)
        finally:
            self._map.fill(ego)
        if ego is None:
            self.heading.update(Text.assemble(("Map\n", "bold"), (NO_ENTITIES, "dim")))
            return
        self.library.entity = ego.centre.name
        nodes = counted(len(ego.first) + len(ego.second), "node") + (f" (+{ego.more:,})" if ego.more else "")
        cut = "the strongest of the second ring" if ego.second_is_cut else None
        self.heading.update(Text.assemble(("Map  ", "bold"), dotted((counted(self._hops, "hop"), nodes, cut))))

    def describe(self) -> None:
        spot = self._map.selected
        text = Text()
        self._map.joined = set()
        if spot and spot.node and spot.ring:
            edges = self._edges_of(spot.node)
            self._map.joined = {other_end(spot.node, edge).key for edge in edges}
            listed = Text("  ").join(edge_from(spot.node, edge) for edge in edges[:_EDGES_LISTED])
            text = Text.assemble(about(spot.node), "\n", listed)
        elif spot and spot.node:
            text = Text.assemble(about(spot.node), "\n", line(spot.node.description))
        elif spot and self._is_expanded:
            text = line(f"A ring holds the strongest {FIRST_RING_EXPANDED} neighbours.", "dim")
        elif spot:
            text = line("The weaker neighbours. Enter shows them.", "dim")
        self.preview.update(text, layout=False)

    def selected_node(self) -> Node | None:
        return self._map.selected.node if self._map.selected else None

    def hints(self) -> dict[str, str]:
        expand = "fold" if self._is_expanded else "expand"
        return {"↓↑": "ring", "←→": "around", "⏎": "centre", "h": "hops", "e": expand, "o": "notes", "⌫": "back"}

    def action_across(self, step: int) -> None:
        spot, grid = self._map.selected, self._map.grid
        if spot is None or grid is None:
            return
        if step < 0:
            self._select(spot.parent or spot)
        elif spot.children:
            self._select(spot.children[0])
        elif spot.ring == 1:
            self._select(min(grid.rings[2], key=partial(_distance, spot), default=spot))

    def action_around(self, step: int) -> None:
        spot, grid = self._map.selected, self._map.grid
        if spot is None or grid is None:
            return
        if spot.ring:
            ring = grid.rings[spot.ring]
            self._select(ring[(ring.index(spot) + step) % len(ring)])
        elif spot.children:
            self._select(spot.children[0 if step > 0 else -1])

    def action_hops(self) -> None:
        self._hops = 2 if self._hops == 1 else 1
        self.show()

    def action_expand(self) -> None:
        self._expanded = None if self._is_expanded else self.library.entity
        self.show()

    async def action_open(self) -> None:
        if self.selected_node():
            self.remember()
            self.show()
        elif not self._is_expanded:
            self.action_expand()

    async def on_map_clicked(self) -> None:
        await self.action_open()

    @property
    def _is_expanded(self) -> bool:
        return self._expanded == self.library.entity

    def _select(self, spot: Spot) -> None:
        self._map.select(spot)
        self.redraw()

    def _edges_of(self, node: Node) -> list[Edge]:
        """Return its edges to the other nodes on the map."""
        spots = self._map.grid.spots if self._map.grid else []
        others = [spot.node for spot in spots if spot.node and spot.node != node]
        try:
            return self.library.graph(partial(edges_between, node=node, others=others))
        except FAILURES as error:
            self.say(worded(error))
            return []

    def _read(self, graph: Connection) -> Ego | None:
        name = self.library.entity or next((node.name for node in list_nodes(graph, limit=1)), None)
        return ego_graph(graph, name, hops=self._hops, expand=self._is_expanded, tree=True) if name else None


def _distance(one: Spot, other: Spot) -> tuple[bool, int]:
    return (one.x > 0) != (other.x > 0), abs(one.y - other.y)
