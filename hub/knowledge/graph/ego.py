"""One entity's surroundings: its neighbourhood as a list, and the nodes and edges of its map."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from hub.errors import Invalid, NotFound
from hub.home.text import folded, shorten, storable
from hub.knowledge.graph.entities import LEARNING, entity_key

FIRST_RING, SECOND_RING = 15, 60
FIRST_RING_EXPANDED, SECOND_RING_EXPANDED = 500, 200
_NODE = "SELECT key, name, label, type, description, degree, notes FROM nodes"


@dataclass(frozen=True)
class Node:
    """An entity, merged over every file that declares it."""

    key: str
    name: str
    label: str  # its name, or the title of the learning that it stands for
    type: str
    description: str
    degree: int  # how many neighbours it has
    notes: int


@dataclass(frozen=True)
class Edge:
    source: Node
    target: Node
    type: str
    strength: int
    description: str


@dataclass(frozen=True)
class Ego:
    centre: Node
    first: list[Node]
    second: list[tuple[Node, Node]]  # each with the first-ring node that it was reached through
    edges: list[Edge]
    more: int  # neighbours that the first ring has no room for
    second_is_cut: bool


def find_node(graph: sqlite3.Connection, name: str) -> Node:
    key = entity_key(storable(name))
    if row := graph.execute(f"{_NODE} WHERE key = ?", (key,)).fetchone():
        return Node(*row)
    near = list_nodes(graph, containing=name, limit=5) if name.strip() else []
    choices = ", ".join(map(_suggested, near))
    raise NotFound(
        "unknown_entity",
        f"The graph has no entity named “{shorten(storable(name), 80)}”.",
        f"Did you mean {choices}?" if near else "`chain graph` lists the entities.",
    )


def _suggested(node: Node) -> str:
    return f"“{node.name}”" if node.label == node.name else f"“{node.name}” ({shorten(node.label, 60)})"


def list_nodes(graph: sqlite3.Connection, *, containing: str = "", limit: int = -1, offset: int = 0) -> list[Node]:
    """List entities: the best connected first, and those that stand for notes last."""
    words = entity_key(storable(containing)).strip()
    rows = graph.execute(
        f"{_NODE} WHERE ?1 = '' OR instr(words, ?1) ORDER BY type = 'learning', degree DESC, key LIMIT ?2 OFFSET ?3",
        (words, limit, offset),
    )
    return [Node(*row) for row in rows]


def position_of(graph: sqlite3.Connection, node: Node) -> int:
    """Return how many entities come before this one in the whole of `list_nodes`."""
    sql = "SELECT count(*) FROM nodes WHERE (type = 'learning', -degree, key) < (?, ?, ?)"
    return int(graph.execute(sql, (node.type == LEARNING, -node.degree, node.key)).fetchone()[0])


def count_nodes(graph: sqlite3.Connection, *, containing: str = "") -> int:
    if words := entity_key(storable(containing)).strip():
        return int(graph.execute("SELECT count(*) FROM nodes WHERE instr(words, ?)", (words,)).fetchone()[0])
    return int(graph.execute("SELECT count(*) FROM nodes").fetchone()[0])


def nodes_by_key(graph: sqlite3.Connection, keys: Iterable[str]) -> dict[str, Node]:
    rows = graph.execute(f"{_NODE} WHERE key IN (SELECT value FROM json_each(?))", (json.dumps(list(keys)),))
    return {row[0]: Node(*row) for row in rows}


def neighbourhood(graph: sqlite3.Connection, centre: Node, *, limit: int, offset: int = 0) -> list[Edge]:
    """Return an entity's edges in both directions, for a page of its neighbours, strongest first."""
    neighbours = _neighbours(graph, centre, limit, offset)
    rank = {node.key: position for position, node in enumerate(neighbours)}
    edges = edges_between(graph, centre, neighbours)
    return sorted(edges, key=lambda edge: rank[edge.target.key if edge.source == centre else edge.source.key])


def edges_between(graph: sqlite3.Connection, node: Node, others: list[Node]) -> list[Edge]:
    """Return the edges that join a node to any of the others, in both directions, strongest first."""
    return sorted(_edges(graph, [node], others) + _edges(graph, others, [node]), key=_by_strength)


def notes_behind(graph: sqlite3.Connection, node: Node, *, limit: int, offset: int = 0) -> list[int]:
    """Return the index's numbers for the notes that declare an entity, active ones first."""
    sql = "SELECT file FROM mentions WHERE key = ? AND +file > 0 ORDER BY rank, file LIMIT ? OFFSET ?"
    return [number for (number,) in graph.execute(sql, (node.key, limit, offset))]


def ego_graph(graph: sqlite3.Connection, name: str, *, hops: int = 1, expand: bool = False, tree: bool = False) -> Ego:
    """Return an entity's map. A `tree` has only each node's edges towards the centre; the rest can be 100,000."""
    if hops not in (1, 2):
        raise Invalid("bad_hops", f"A map reaches 1 or 2 hops, not {hops}.", "Ask for 1 or 2.")
    centre = find_node(graph, name)
    first = _neighbours(graph, centre, FIRST_RING_EXPANDED if expand else FIRST_RING)
    room = SECOND_RING_EXPANDED if expand else SECOND_RING
    reached = _second_ring(graph, centre, first, room + 1) if hops == 2 else []
    second = reached[:room]
    if tree:
        edges = edges_between(graph, centre, first)
        for node, parent in second:
            edges += edges_between(graph, parent, [node])
    else:
        shown = [centre, *first, *(node for node, _ in second)]
        edges = _edges(graph, shown, shown)
    return Ego(centre, first, second, edges, more=centre.degree - len(first), second_is_cut=len(reached) > room)


def _neighbours(graph: sqlite3.Connection, node: Node, limit: int, offset: int = 0) -> list[Node]:
    rows = graph.execute(
        "SELECT other FROM links WHERE key = ? ORDER BY strength DESC, other LIMIT ? OFFSET ?",
        (node.key, limit, offset),
    )
    keys = [key for (key,) in rows]
    nodes = nodes_by_key(graph, keys)
    return [nodes[key] for key in keys]


def _second_ring(graph: sqlite3.Connection, centre: Node, first: list[Node], limit: int) -> list[tuple[Node, Node]]:
    """Pick the second ring. The first ring's nodes take turns, so that one hub cannot fill it."""
    # A folded neighbour of the centre is one hop away, however else it can be reached.
    outward = (
        "SELECT other FROM links AS link WHERE key = ?1 AND other != ?2 "
        "AND NOT EXISTS (SELECT 1 FROM links WHERE key = ?2 AND other = link.other) "
        "ORDER BY strength DESC, other LIMIT ?3"
    )
    queues = []
    for parent in first:
        rows = graph.execute(outward, (parent.key, centre.key, limit))
        queues.append([key for (key,) in rows])
    parents: dict[str, Node] = {}
    for turn in zip_longest(*queues):
        for key, parent in zip(turn, first, strict=True):
            if key is not None and len(parents) < limit:
                parents.setdefault(key, parent)
    nodes = nodes_by_key(graph, parents)
    return [(nodes[key], parent) for key, parent in parents.items()]


def _edges(graph: sqlite3.Connection, sources: list[Node], targets: list[Node]) -> list[Edge]:
    nodes = {node.key: node for node in (*sources, *targets)}
    select = (
        "SELECT source, target, type, strength, description FROM edges "
        "WHERE {0} IN (SELECT value FROM json_each(?1)) AND {1} IN (SELECT value FROM json_each(?2)) AND source = {0}"
    )
    sql = f"{select.format('low', 'high')} UNION ALL {select.format('high', 'low')}"
    source_keys = json.dumps([node.key for node in sources])
    target_keys = json.dumps([node.key for node in targets])
    rows = graph.execute(sql, (source_keys, target_keys))
    edges = [Edge(nodes[source], nodes[target], *rest) for source, target, *rest in rows]
    return sorted(edges, key=_by_strength)


def _by_strength(edge: Edge) -> tuple[int, str, str, str]:
    return -edge.strength, folded(edge.source.name), edge.target.key, edge.type
