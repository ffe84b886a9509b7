"""Graph: what its three views share, and the two that are lists."""

from functools import partial
from sqlite3 import Connection
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from hub.cli.browse.cells import column, dotted, edge_from, line, other_end
from hub.cli.browse.dialogs import Ask
from hub.cli.browse.library import Library
from hub.cli.browse.note_lists import open_notes
from hub.cli.browse.picker import Picker
from hub.cli.browse.rows import Rows
from hub.cli.browse.view import Keys, Label, View, key
from hub.errors import NotFound
from hub.home.text import counted
from hub.knowledge.graph.communities import Community, Member, all_communities, community_of, notes_of
from hub.knowledge.graph.ego import (
    Edge,
    Node,
    count_nodes,
    find_node,
    list_nodes,
    neighbourhood,
    notes_behind,
    position_of,
)
from hub.knowledge.graph.store import read_graph

NO_ENTITIES = "The graph has no entities yet. They come from the learnings and their sidecars."
_MOST_NEIGHBOURS = 100
_MEMBERS_PREVIEWED = 30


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


class NeighbourhoodView(GraphView):
    """The entities, and beside them the selected one's edges."""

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
        self._containing = ""

    def compose_body(self) -> ComposeResult:
        yield self.heading
        yield Horizontal(self._entities, Vertical(self._edges, id="edges"))
        yield self.preview

    def load_graph(self) -> None:
        wanted = self.library.entity
        if wanted and not (self._centre and self._centre.name == wanted and self._containing):
            self._containing = ""
            self._entities.cursor = self.library.graph(partial(_position, wanted))
        containing = self._containing

        def fetch(offset: int, limit: int) -> list[Node]:
            return self.library.graph(partial(list_nodes, containing=containing, limit=limit, offset=offset))

        total = self.library.graph(partial(count_nodes, containing=containing))
        self._entities.fill(total, fetch, empty="No entity has that in its name." if containing else NO_ENTITIES)
        self._centre = None
        self.heading.update(line(f"Entities with “{containing}”" if containing else "Neighbourhood", "bold"))
        self.action_side(False)

    def describe(self) -> None:
        centre = self._entities.selected
        if centre != self._centre:
            self._centre = centre
            self._load_edges()
        edge = self._edges.selected if self._edges.is_active else None
        if centre is None:
            self.preview.update(layout=False)
        elif edge:
            self.preview.update(Text("\n").join([about(other_end(centre, edge)), line(edge.description)]), layout=False)
        else:
            cut = f" (the strongest {_MOST_NEIGHBOURS} are listed)" if centre.degree > _MOST_NEIGHBOURS else ""
            self.preview.update(
                Text.assemble(about(centre), (cut, "dim"), "\n", line(centre.description)), layout=False
            )

    def moving(self) -> Rows[Any]:
        return self._edges if self._edges.is_active else self._entities

    def selected_node(self) -> Node | None:
        edge = self._edges.selected if self._edges.is_active else None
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
            self.show()
        else:
            await self.action_go("browse")

    async def clicked(self, rows: object) -> None:
        self.action_side(rows is self._edges)
        if rows is self._edges:
            await self.action_open()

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


class CommunitiesView(GraphView):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._rows: Rows[Community] = Rows(_community)

    def compose_body(self) -> ComposeResult:
        yield self.heading
        yield self._rows
        yield self.preview

    def load_graph(self) -> None:
        self.heading.update(line("Finding the communities…", "dim"))
        self.start("communities", self._group)

    def describe(self) -> None:
        text = Text()
        if community := self._rows.selected:
            members = ", ".join(member.label for member in community.members[:_MEMBERS_PREVIEWED])
            origin = f"From the reports of {community.source}" if community.source else "Found by its links"
            text = Text("\n").join([line(origin, "dim"), line(community.summary or members)])
        self.preview.update(text, layout=False)

    def moving(self) -> Rows[Community]:
        return self._rows

    def hints(self) -> dict[str, str]:
        return {"⏎": "members", "o": "notes", "v": "map", "c": "neighbourhood"}

    def remember(self) -> None:
        community = self._rows.selected
        if community and not community_of([community], self.library.entity):
            self.library.entity = next((each.name for each in community.members if each.in_graph), "")

    async def action_open(self) -> None:
        if community := self._rows.selected:
            await self.open_on_top(Picker(self.library, community.title, community.members, _member, self._to_map))

    async def action_notes(self) -> None:
        if community := self._rows.selected:
            await open_notes(self, community.title, partial(notes_of, community=community))

    async def _to_map(self, member: Member) -> None:
        if not member.in_graph:
            self.say(f"Only the report still names {member.label}.")
            return
        self.library.entity = member.name
        await self.action_go("map")

    async def _group(self) -> None:
        communities = await self.library.read("graph", lambda index: read_graph(index, all_communities))
        self._rows.fill_with(communities, empty="There are no communities, since no entities are joined.")
        self.heading.update(
            Text.assemble(("Communities", "bold"), ("  with their size, and a rating out of 10", "dim"))
        )
        self.redraw()


def _position(name: str, graph: Connection) -> int:
    try:
        return position_of(graph, find_node(graph, name))
    except NotFound:
        return 0


def _entity(node: Node, width: int) -> list[Text]:
    degree = f" {node.degree:,}"
    return [Text.assemble(column(line(node.label), width - len(degree)), (degree, "dim"))]


def _community(community: Community, width: int) -> list[Text]:
    rating = "" if community.rating is None else f"{community.rating:.1f}"
    facts = f"{counted(community.size, 'member'):>15}{rating:>6}"
    return [Text.assemble(column(line(community.title), width - len(facts)), (facts, "dim"))]


def _member(member: Member, width: int) -> list[Text]:
    return [line(member.label, "" if member.in_graph else "dim")]
