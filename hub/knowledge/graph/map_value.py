"""An ego map as `chain graph --json` and /api/graph/map give it."""

from dataclasses import dataclass

from hub.knowledge.graph.ego import Ego
from hub.knowledge.graph.layout import lay_out


@dataclass(frozen=True)
class MapNode:
    name: str
    label: str
    type: str
    ring: int
    x: float
    y: float


@dataclass(frozen=True)
class MapEdge:
    source: str
    target: str
    type: str
    strength: int


@dataclass(frozen=True)
class EgoMap:
    nodes: list[MapNode]
    edges: list[MapEdge]
    more: int
    truncated: bool  # whether the second ring shows only the strongest


def map_value(ego: Ego) -> EgoMap:
    nodes = []
    for place in lay_out(ego):
        if node := place.node:
            nodes.append(MapNode(node.name, node.label, node.type, place.ring, place.x, place.y))
    edges = [MapEdge(edge.source.name, edge.target.name, edge.type, edge.strength) for edge in ego.edges]
    return EgoMap(nodes, edges, ego.more, ego.second_is_cut)
