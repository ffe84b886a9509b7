"""Graph: the communities, which lead to their members and their notes."""

from functools import partial
from sqlite3 import Connection

from rich.text import Text
from textual.app import ComposeResult

from hub.cli.browse.cells import column, line
from hub.cli.browse.graph import GraphView
from hub.cli.browse.library import Library
from hub.cli.browse.note_lists import open_notes
from hub.cli.browse.picker import Picker
from hub.cli.browse.rows import Rows
from hub.home.text import counted
from hub.knowledge.graph.communities import Community, Member, all_communities, community_of, notes_of
from hub.knowledge.graph.store import read_graph

_MEMBERS_PREVIEWED = 30


class CommunitiesView(GraphView):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._rows: Rows[Community] = Rows(_community)
        self._came_with: str | None = None  # the entity whose community the cursor was put on
        self._ahead: dict[tuple[str, str], list[int]] = {}  # one community's notes, by its id and the index's version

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
            self.start("notes", partial(self._read_ahead, community))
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
            found = self._ahead.get((community.id, self.library.index.version))
            await open_notes(self, community.title, partial(notes_of, community=community), found)

    async def _read_ahead(self, community: Community) -> None:
        """Rank its notes before `o` is pressed. A large community has tens of thousands."""
        key = (community.id, self.library.index.version)
        if key not in self._ahead:
            find = partial(notes_of, community=community)
            self._ahead = {key: await self.library.read("graph", lambda index: read_graph(index, find))}

    async def _to_map(self, member: Member) -> None:
        if not member.in_graph:
            self.say(f"Only the report still names {member.label}.")
            return
        self.library.entity = member.name
        await self.action_go("map")

    async def _group(self) -> None:
        entity = self.library.entity

        def read(graph: Connection) -> tuple[list[Community], Community | None]:
            communities = all_communities(graph)
            return communities, community_of(communities, entity)

        communities, its_own = await self.library.read("graph", lambda index: read_graph(index, read))
        if its_own and entity != self._came_with:
            self._rows.cursor = communities.index(its_own)
        self._came_with = entity
        self._rows.fill_with(communities, empty="There are no communities, since no entities are joined.")
        self.heading.update(
            Text.assemble(("Communities", "bold"), ("  with their size, and a rating out of 10", "dim"))
        )
        self.redraw()


def _community(community: Community, width: int) -> list[Text]:
    rating = "" if community.rating is None else f"{community.rating:.1f}"
    facts = f"{counted(community.size, 'member'):>15}{rating:>6}"
    return [Text.assemble(column(line(community.title), width - len(facts)), (facts, "dim"))]


def _member(member: Member, width: int) -> list[Text]:
    return [line(member.label, "" if member.in_graph else "dim")]
