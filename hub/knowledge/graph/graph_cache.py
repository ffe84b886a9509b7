"""Reads `nano_graphrag_cache/`, where reflect keeps its merged graph and its community reports."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from glob import glob
from xml.etree import ElementTree

from hub.errors import Invalid
from hub.home.diagnosis import Diagnosis
from hub.home.files import read_json
from hub.knowledge.graph.entities import RELATES_TO, Entity, Fragment, Relationship
from hub.knowledge.graph.sidecars import clean, problems_reading, strength_of, type_word

GRAPHML = "graph_chunk_entity_relation.graphml"
REPORTS = "kv_store_community_reports.json"


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    rating: float | None
    members: tuple[str, ...]


def cache_files(source_root: str, name: str) -> list[str]:
    """Return the knowledge base's own file of that name, and those of its shards."""
    paths = []
    for folder in ("", "shards/*/", "shards/*/branches/*/"):
        paths += sorted(glob(f"{folder}nano_graphrag_cache/{name}", root_dir=source_root))
    return [os.path.join(source_root, path) for path in paths]


def read_graphml(path: str) -> Fragment:
    """Read reflect's graph. It is undirected, so a typed edge points the way in which it happens to be stored."""
    # Not networkx's reader: it refuses the whole file for one quoted number, and is slow to import.
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise Invalid("broken_graph", f"The GraphML is not valid: {error}.", "Run `reflect reindex`.") from None
    names = {key.get("id"): key.get("attr.name") for key in root.iterfind("{*}key")}

    def values(element: ElementTree.Element) -> dict[str | None, str]:
        return {names.get(data.get("key")): _first(data.text) for data in element.iterfind("{*}data")}

    entities = []
    for node in root.iterfind("{*}graph/{*}node"):
        if name := _first(node.get("id")):
            data = values(node)
            kind = type_word(data.get("entity_type")) or "concept"
            entities.append(Entity(name, kind, data.get("description", "")))
    relationships = []
    for edge in root.iterfind("{*}graph/{*}edge"):
        source = _first(edge.get("source"))
        target = _first(edge.get("target"))
        if source and target:
            relationships.append(_relationship(source, target, values(edge)))
    return Fragment(tuple(entities), tuple(relationships))


def read_reports(path: str) -> Iterator[Report]:
    for cluster in read_json(path, {}).values():
        if not isinstance(cluster, dict):
            continue
        report = cluster["report_json"] if isinstance(cluster.get("report_json"), dict) else {}
        nodes = cluster["nodes"] if isinstance(cluster.get("nodes"), list) else []
        yield Report(
            title=clean(report.get("title")) or clean(cluster.get("title")),
            summary=clean(report.get("summary")),
            rating=_rating(report.get("rating")),
            members=tuple(filter(None, map(_first, nodes))),
        )


def cache_problems(source_roots: Iterable[str]) -> list[Diagnosis]:
    problems = []
    for root in source_roots:
        problems += problems_reading(cache_files(root, GRAPHML), read_graphml)
        problems += problems_reading(cache_files(root, REPORTS), lambda path: list(read_reports(path)))
    return problems


def _relationship(source: str, target: str, data: dict[str | None, str]) -> Relationship:
    kind = data.get("rel_type")
    description = data.get("description", "")
    if prefix := re.match(r"\[(\w+)\] ?", description):  # the type may lead the description
        kind = kind or prefix[1]
        description = description[prefix.end() :]
    return Relationship(source, target, type_word(kind) or RELATES_TO, description, strength_of(data.get("weight")))


def _first(value: object) -> str:
    """Return the first of the values that the cache joins with <SEP>, without its literal quotes."""
    return clean(value).split("<SEP>")[0].strip('" ')


def _rating(value: object) -> float | None:
    try:
        rating = float(str(value))
    except ValueError:
        return None
    return rating if math.isfinite(rating) else None
