"""Knowledge: the graph's three views, and the notes behind an entity."""

from sqlite3 import Connection
from typing import Any, Literal

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromQuery

from hub.home.paths import Home
from hub.home.projects import Place
from hub.knowledge.graph.communities import Community, all_communities, community_of, find_community, notes_of
from hub.knowledge.graph.drawing import draw
from hub.knowledge.graph.ego import Node, count_nodes, ego_graph, find_node, list_nodes, neighbourhood, notes_behind
from hub.knowledge.graph.labels import told_apart
from hub.knowledge.graph.layout import PADDING
from hub.knowledge.graph.store import read_graph
from hub.server.bodies import Count
from hub.server.knowledge import Hops, served_index, shown
from hub.server.rendering import Page, WebRequest, page, redirect

_PAGE_SIZE = 50
_MOST_NEIGHBOURS = 100
_NOTES_PREVIEWED = 5
_MEMBERS_A_PAGE = 300


@get("/knowledge/graph", sync_to_thread=True, opt={"role": "agent"})
def graph_page(
    request: WebRequest,
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    view: FromQuery[Literal["neighbourhood", "map", "communities"]] = "neighbourhood",
    entity: FromQuery[str] = "",
    find: FromQuery[str] = "",
    hops: Hops = 1,
    expand: FromQuery[bool] = False,
    fit: FromQuery[bool] = False,
    offset: Count = 0,
) -> Page:
    def read(graph: Connection) -> dict[str, Any]:
        if view == "communities":
            return _communities(all_communities(graph), entity, offset)
        nodes = list_nodes(graph, containing=find, limit=_PAGE_SIZE, offset=offset)
        centre = find_node(graph, entity) if entity else next(iter(nodes), None)
        if centre is None:
            return {"view": "neighbourhood"}
        numbers = notes_behind(graph, centre, limit=_NOTES_PREVIEWED)
        notes = shown(index, index.load(numbers))
        if view == "map":
            ego = ego_graph(graph, centre.name, hops=hops, expand=expand)
            return {"centre": centre, "notes": notes, "ego": ego, "drawing": draw(ego), "padding": PADDING}
        edges = neighbourhood(graph, centre, limit=_MOST_NEIGHBOURS)
        total = count_nodes(graph, containing=find)
        return {"centre": centre, "notes": notes, "edges": edges, "nodes": nodes, "total": total}

    asked: dict[str, Any] = {"view": view, "find": find, "hops": hops, "expand": expand, "fit": fit, "offset": offset}
    with served_index(home, place) as index:
        context = asked | read_graph(index, read)
    return page(request, "knowledge/graph.html", limit=_PAGE_SIZE, most_neighbours=_MOST_NEIGHBOURS, **context)


def _communities(communities: list[Community], entity: str, offset: int) -> dict[str, Any]:
    return {
        "communities": communities[offset : offset + _PAGE_SIZE],
        "total": len(communities),
        "chosen": community_of(communities, entity) if entity else None,
        "told_apart": told_apart,
    }


@get("/knowledge/graph/community", sync_to_thread=True, opt={"role": "agent"})
def community_page(
    request: WebRequest,
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    id: FromQuery[str],
    offset: Count = 0,
    members_from: Count = 0,
) -> Page:
    def read(graph: Connection) -> tuple[Community, list[int]]:
        community = find_community(graph, id)
        return community, notes_of(graph, community)

    with served_index(home, place) as index:
        community, numbers = read_graph(index, read)
        notes = shown(index, index.load(numbers[offset : offset + _PAGE_SIZE]))
    return page(
        request,
        "knowledge/community.html",
        community=community,
        members=community.members[members_from : members_from + _MEMBERS_A_PAGE],
        members_page=(community.size, members_from, _MEMBERS_A_PAGE),
        notes=notes,
        notes_page=(len(numbers), offset, _PAGE_SIZE),
        told_apart=told_apart,
    )


@get("/knowledge/graph/notes", sync_to_thread=True, opt={"role": "agent"})
def notes_behind_page(
    request: WebRequest,
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    entity: FromQuery[str],
    offset: Count = 0,
) -> Response[Any]:
    """Show the notes behind an entity to pick from, or go to the note if there is only one."""

    def read(graph: Connection) -> tuple[Node, list[int]]:
        centre = find_node(graph, entity)
        return centre, notes_behind(graph, centre, limit=_PAGE_SIZE, offset=offset)

    with served_index(home, place) as index:
        centre, numbers = read_graph(index, read)
        notes = shown(index, index.load(numbers))
    if centre.notes == len(notes) == 1:
        return redirect(notes[0].address)
    return page(request, "knowledge/picker.html", centre=centre, notes=notes, offset=offset, limit=_PAGE_SIZE)


routes = [graph_page, community_page, notes_behind_page]
