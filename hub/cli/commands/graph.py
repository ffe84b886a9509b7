"""Show what an entity is connected to: a tool, command, file, symbol, project or learning.

Without ENTITY it lists the entities. Letter case, and dashes for spaces, do not matter.

Examples:
  chain graph
  chain graph pnpm
  chain graph "redis connection pool" --hops 2 --json
  chain graph --communities
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from sqlite3 import Connection
from typing import TypeVar

from hub.cli.display import say_table
from hub.cli.knowledge import late_bar
from hub.cli.output import say, say_json
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted, shorten
from hub.knowledge.graph.communities import Community, list_communities
from hub.knowledge.graph.ego import Edge, Ego, Node, ego_graph, list_nodes
from hub.knowledge.graph.entities import RELATES_TO
from hub.knowledge.graph.map_value import map_value
from hub.knowledge.graph.store import read_graph
from hub.knowledge.index import open_index

_Result = TypeVar("_Result")
_EMPTY = "The graph is empty. It grows as you approve learnings, or with `chain source add`."


def configure(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("entity", nargs="?", metavar="ENTITY")
    subject.add_argument("--communities", action="store_true", help="list the groups of entities instead")
    parser.add_argument("--hops", type=int, choices=(1, 2), default=1, help="how far to reach (default: 1)")
    parser.add_argument("--expand", action="store_true", help="go past the 15 strongest neighbours")


def run(home: Home, args: Namespace) -> None:
    if args.communities:
        _show_communities(_read(home, list_communities), args)
    elif args.entity is None:
        _show_entities(_read(home, list_nodes), args)
    else:
        _show_map(_read(home, lambda graph: ego_graph(graph, args.entity, hops=args.hops, expand=args.expand)), args)


def _read(home: Home, reader: Callable[[Connection], _Result]) -> _Result:
    with late_bar("Reading the graph") as progress, open_index(home, place=locate(home), progress=progress) as index:
        return read_graph(index, reader, progress)


def _show_entities(nodes: list[Node], args: Namespace) -> None:
    if args.json:
        say_json([vars(node) for node in nodes])
    elif nodes:
        rows = ((node.type, node.degree, node.notes, _named(node)) for node in nodes)
        say_table(("Type", "Neighbours", "Notes", "Entity"), rows)
    else:
        say(_EMPTY)


def _show_communities(communities: list[Community], args: Namespace) -> None:
    if args.json:
        say_json([asdict(community) for community in communities])
    elif communities:
        rows = ((each.size, each.rating, each.source or "computed", each.title) for each in communities)
        say_table(("Size", "Rating", "From", "Community"), rows)
    else:
        say("There are no communities yet. They form once notes relate entities to each other.")


def _show_map(ego: Ego, args: Namespace) -> None:
    if args.json:
        say_json(asdict(map_value(ego)))
        return
    centre = ego.centre
    say(f"{_named(centre)}  [{centre.type}]  {counted(centre.degree, 'neighbour')}, {counted(centre.notes, 'note')}")
    between: dict[frozenset[Node], list[Edge]] = {}
    for edge in ego.edges:
        between.setdefault(frozenset((edge.source, edge.target)), []).append(edge)
    for neighbour in ego.first:
        for edge in between[frozenset((centre, neighbour))]:
            say(f"  {_step(edge, neighbour)}")
        for child in (child for child, parent in ego.second if parent == neighbour):
            for edge in between[frozenset((neighbour, child))]:
                say(f"      {_step(edge, child)}")
    if ego.more:
        say(f"  [+{ego.more:,} more]" + ("" if args.expand else "  --expand shows them"))
    if ego.second_is_cut:
        say("  The second ring shows the strongest only.")


def _step(edge: Edge, to: Node) -> str:
    shape = "--{}--" if edge.type == RELATES_TO else "--{}-->" if edge.target == to else "<--{}--"
    return f"{shape.format(edge.type)} {_named(to)}  ({edge.strength})"


def _named(node: Node) -> str:
    return node.name if node.label == node.name else f"{node.name} “{shorten(node.label, 70)}”"
