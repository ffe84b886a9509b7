"""Groups of entities that belong together: a source's own reports, and seeded Louvain for everything else."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from hub.errors import HubError, NotFound
from hub.home.text import shorten, storable
from hub.knowledge.graph.ego import nodes_by_key
from hub.knowledge.graph.entities import LEARNING, entity_key
from hub.knowledge.graph.graph_cache import REPORTS, read_reports
from hub.knowledge.graph.labels import told_apart

MOST_LINKS = 20_000  # Louvain is pure Python: past this, only the strongest links take part
_MEMBERS_LISTED = 40
_SEED = 0


@dataclass(frozen=True)
class Member:
    name: str
    label: str
    in_graph: bool  # a report may name an entity that no note or cache has any more


@dataclass(frozen=True)
class Community:
    title: str
    size: int
    rating: float | None  # a report's impact rating; else the mean strength of its links. Both run to 10
    summary: str
    source: str | None  # whose report it is; None if Chain computed it
    members: list[Member]  # the best connected first
    id: str = ""  # its first member's key, which outlasts most changes to the graph


def list_communities(graph: sqlite3.Connection) -> list[Community]:
    """List the reported ones by rating, then the computed ones by size, each with its first members."""
    return [replace(each, members=each.members[:_MEMBERS_LISTED]) for each in all_communities(graph)]


def find_community(graph: sqlite3.Connection, name: str) -> Community:
    """Return the community with this id, else the first that has this entity, with all its members."""
    communities = all_communities(graph)
    key = entity_key(storable(name))
    found = next((each for each in communities if each.id == key), None) or community_of(communities, name)
    if found is None:
        cause = f"No community has “{shorten(storable(name), 80)}”."
        raise NotFound("unknown_community", cause, "Choose one from the list of communities.")
    return found


def community_of(communities: list[Community], entity: str) -> Community | None:
    key = entity_key(storable(entity))
    for community in communities:
        if any(entity_key(member.name) == key for member in community.members):
            return community
    return None


def notes_of(graph: sqlite3.Connection, community: Community) -> list[int]:
    """Return the index's numbers for the notes behind its members, those that name the most of them first."""
    keys = [entity_key(member.name) for member in community.members]
    rows = graph.execute(
        "SELECT file FROM mentions WHERE key IN (SELECT value FROM json_each(?)) AND +file > 0"
        " GROUP BY file ORDER BY count(*) DESC, file",
        (json.dumps(keys),),
    )
    return [number for (number,) in rows]


def all_communities(graph: sqlite3.Connection) -> list[Community]:
    """Return them with all their members. They are kept until the graph changes."""
    if kept := graph.execute("SELECT value FROM memo WHERE name = 'communities'").fetchone():
        return [_from_row(row) for row in json.loads(kept[0])]
    reported = sorted(_reported(graph), key=lambda group: (-(group.rating or 0), -group.size, group.title))
    computed = _computed(graph, {group.source for group in reported})
    by_size = sorted(computed, key=lambda group: (-group.size, -(group.rating or 0), group.title))
    communities = _with_ids(reported + by_size)
    try:
        graph.execute("INSERT OR REPLACE INTO memo VALUES ('communities', ?)", [json.dumps(communities, default=vars)])
    except sqlite3.OperationalError:
        pass  # the graph changed meanwhile, so they are not worth keeping
    return communities


def _with_ids(communities: list[Community]) -> list[Community]:
    """Give each its id. Reports may overlap, so a first member that comes again is numbered."""
    seen: Counter[str] = Counter()
    named = []
    for community in communities:
        key = entity_key(community.members[0].name) if community.members else "~"
        seen[key] += 1
        named.append(replace(community, id=key if seen[key] == 1 else f"{key}~{seen[key]}"))
    return named


def _from_row(row: dict[str, Any]) -> Community:
    members = [Member(**member) for member in row.pop("members")]
    return Community(**row, members=members)


def _reported(graph: sqlite3.Connection) -> Iterator[Community]:
    for path, source in graph.execute("SELECT path, source FROM files WHERE id < 0 ORDER BY path").fetchall():
        if not path.endswith(REPORTS.encode()):
            continue
        try:
            reports = list(read_reports(os.fsdecode(path)))
        except (HubError, OSError):
            continue  # `validate` names it; meanwhile its communities are computed
        titles = Counter(report.title for report in reports)
        for report in reports:
            names = {entity_key(name): name for name in report.members}
            members = _members(graph, names)
            # reflect gives every report the same placeholder title and summary.
            if report.title and titles[report.title] == 1:
                title = report.title
                summary = report.summary
            else:
                title = _title(members) or report.title
                summary = ""
            yield Community(title, len(names), report.rating, summary, source, members)


def _computed(graph: sqlite3.Connection, reported_sources: set[str | None]) -> Iterator[Community]:
    import networkx

    links = graph.execute(
        "SELECT low, high, max(strength) FROM claims JOIN files ON id = file "
        "WHERE files.source NOT IN (SELECT value FROM json_each(?)) GROUP BY low, high ORDER BY 3 DESC, 1, 2 LIMIT ?",
        (json.dumps(list(reported_sources)), MOST_LINKS),
    ).fetchall()
    # Numbers for nodes: sets of strings iterate in another order in each process, which would undo the seed.
    keys = sorted({key for link in links for key in link[:2]})
    number = {key: position for position, key in enumerate(keys)}
    network: networkx.Graph[int] = networkx.Graph()
    network.add_weighted_edges_from((number[low], number[high], strength) for low, high, strength in links)
    for group in networkx.community.louvain_communities(network, seed=_SEED):
        strengths = [link["weight"] for _, other, link in network.edges(group, data=True) if other in group]
        if strengths:
            members = _members(graph, {keys[node]: keys[node] for node in group})
            yield Community(_title(members), len(group), round(fmean(strengths), 1), "", None, members)


def _members(graph: sqlite3.Connection, names: dict[str, str]) -> list[Member]:
    nodes = nodes_by_key(graph, names)
    # Learnings come last, so that a group is named for what it is about.
    known = sorted(nodes.values(), key=lambda node: (node.type == LEARNING, -node.degree, node.key))
    members = [Member(node.name, node.label, in_graph=True) for node in known]
    members += (Member(name, name, in_graph=False) for key, name in names.items() if key not in nodes)
    return members


def _title(members: list[Member]) -> str:
    return ", ".join(told_apart([member.label for member in members[:3]], 39).values())
