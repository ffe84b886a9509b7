"""The entity graph over HTTP."""

from dataclasses import dataclass
from sqlite3 import Connection

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromQuery

from hub.home.paths import Home
from hub.home.projects import Place
from hub.knowledge.graph.communities import Community, find_community, list_communities
from hub.knowledge.graph.ego import Node, count_nodes, ego_graph, list_nodes
from hub.knowledge.graph.map_value import EgoMap, map_value
from hub.knowledge.graph.store import read_graph
from hub.server.bodies import Count
from hub.server.knowledge import Hops, served_index


@dataclass(frozen=True)
class EntityList:
    entities: list[Node]
    total: int


@dataclass(frozen=True)
class CommunityList:
    communities: list[Community]
    total: int


@get("/api/graph/entities", tags=["Knowledge"], opt={"role": "agent"}, sync_to_thread=True)
def list_entities(
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    q: FromQuery[str] = "",
    limit: Count = 200,
    offset: Count = 0,
) -> EntityList:
    """The entities with `q` in their names, the best connected first."""

    def read(graph: Connection) -> EntityList:
        nodes = list_nodes(graph, containing=q, limit=limit, offset=offset)
        return EntityList(nodes, count_nodes(graph, containing=q))

    with served_index(home, place) as index:
        return read_graph(index, read)


@get("/api/graph/map", tags=["Knowledge"], opt={"role": "agent"}, sync_to_thread=True)
def get_map(
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    entity: FromQuery[str],
    hops: Hops = 1,
    expand: FromQuery[bool] = False,
) -> EgoMap:
    """An entity and its 15 strongest neighbours, placed on rings. `more` counts the rest, which `expand` shows."""
    with served_index(home, place) as index:
        ego = read_graph(index, lambda graph: ego_graph(graph, entity, hops=hops, expand=expand))
    return map_value(ego)


@get("/api/graph/communities", tags=["Knowledge"], opt={"role": "agent"}, sync_to_thread=True)
def get_communities(
    home: NamedDependency[Home], place: NamedDependency[Place], limit: Count = 200, offset: Count = 0
) -> CommunityList:
    """Each source's own community reports, then the communities that Chain computed for everything else."""
    with served_index(home, place) as index:
        communities = read_graph(index, list_communities)
    return CommunityList(communities[offset : offset + limit], len(communities))


@get("/api/graph/community", tags=["Knowledge"], opt={"role": "agent"}, sync_to_thread=True)
def get_community(home: NamedDependency[Home], place: NamedDependency[Place], id: FromQuery[str]) -> Community:
    """One community with all its members, by its `id` or by the name of any member."""
    with served_index(home, place) as index:
        return read_graph(index, lambda graph: find_community(graph, id))


routes = [list_entities, get_map, get_communities, get_community]
