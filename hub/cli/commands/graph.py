"""Show what an entity is connected to: a tool, command, file, symbol, project or learning.

Without ENTITY it lists the entities. Letter case, and dashes for spaces, do not matter.

Examples:
  chain graph
  chain graph pnpm
  chain graph "redis connection pool" --hops 2 --json
  chain graph --communities
  chain graph --community redis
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
from hub.knowledge.graph.communities import Community, Member, find_community, list_communities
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
    subject.add_argument("--community", metavar="ENTITY", help="list all the members of that entity's group")
    parser.add_argument("--hops", type=int, choices=(1, 2), default=1, help="how far to reach (default: 1)")
    parser.add_argument("--expand", action="store_true", help="go past the 15 strongest neighbours")


def run(home: Home, args: Namespace) -> None:
    if args.communities:
        _show_communities(_read(home, list_communities), args)
    elif args.community is not None:
        _show_community(_read(home, lambda graph: find_community(graph, args.community)), args)
    elif args.entity is None:
        _show_entities(_read(home, list_nodes), args)
    else:
        ego = _read(home, lambda graph: ego_graph(graph, args.entity, hops=args.hops, expand=args.expand))
        _show_map(ego, args)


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


def _show_community(community: Community, args: Namespace) -> None:
    if args.json:
        say_json(asdict(community))
        return
    say(f"{community.title}  {counted(community.size, 'member')}")
    for member in community.members:
        say(f"  {_named(member)}")


def _show_map(ego: Ego, args: Namespace) -> None:
    if args.json:
        say_json(asdict(map_value(ego)))
        return
    centre = ego.centre
    say(f"{_named(centre)}  [{centre.type}]  {counted(centre.degree, 'neighbour')}, {counted(centre.notes, 'note')}")
    _say_rings(ego)
    if ego.more:
        hint = "" if args.expand else "  --expand shows them"
        say(f"  [+{ego.more:,} more]{hint}")
    if ego.second_is_cut:
        say("  The second ring shows the strongest only.")


def _say_rings(ego: Ego) -> None:
    """Print each neighbour of the centre, with its own neighbours indented below it."""
    between: dict[frozenset[Node], list[Edge]] = {}
    for edge in ego.edges:
        between.setdefault(frozenset((edge.source, edge.target)), []).append(edge)

    def say_edges(start: Node, end: Node, indent: str) -> None:
        for edge in between[frozenset((start, end))]:
            say(f"{indent}{_arrow(edge, end)} {_named(end)}  ({edge.strength})")

    for neighbour in ego.first:
        say_edges(ego.centre, neighbour, "  ")
        for child, parent in ego.second:
            if parent == neighbour:
                say_edges(neighbour, child, "      ")


def _arrow(edge: Edge, end: Node) -> str:
    line = f"--{edge.type}--"
    if edge.type == RELATES_TO:
        return line
    return f"{line}>" if edge.target == end else f"<{line}"


def _named(node: Node | Member) -> str:
    return node.name if node.label == node.name else f"{node.name} “{shorten(node.label, 70)}”"
