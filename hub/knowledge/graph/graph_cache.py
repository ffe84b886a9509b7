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
from hub.knowledge.graph.sidecars import clean, problem_reading, strength_of, type_word

GRAPHML = "graph_chunk_entity_relation.graphml"
REPORTS = "kv_store_community_reports.json"


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    rating: float | None
    members: tuple[str, ...]


def cache_files(source_root: str, name: str) -> list[str]:
    """The knowledge base's own file of that name, and those of its shards."""
    folders = ("", "shards/*/", "shards/*/branches/*/")
    found = (glob(f"{folder}nano_graphrag_cache/{name}", root_dir=source_root) for folder in folders)
    return [os.path.join(source_root, path) for paths in found for path in sorted(paths)]


def read_graphml(path: str) -> Fragment:
    # Not networkx's reader: it refuses the whole file for one quoted number, and is slow to import.
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise Invalid("broken_graph", f"The GraphML is not valid: {error}.", "Run `reflect reindex`.") from None
    names = {key.get("id"): key.get("attr.name") for key in root.iterfind("{*}key")}

    def values(element: ElementTree.Element) -> dict[str | None, str]:
        return {names.get(data.get("key")): _first(data.text) for data in element.iterfind("{*}data")}

    entities, relationships = [], []
    for node in root.iterfind("{*}graph/{*}node"):
        if name := _first(node.get("id")):
            data = values(node)
            entities.append(Entity(name, type_word(data.get("entity_type")) or "concept", data.get("description", "")))
    for edge in root.iterfind("{*}graph/{*}edge"):
        if (source := _first(edge.get("source"))) and (target := _first(edge.get("target"))):
            data = values(edge)
            description = data.get("description", "")
            prefix = re.match(r"\[(\w+)\] ?", description)
            kind = type_word(data.get("rel_type") or (prefix and prefix[1])) or RELATES_TO
            description = description[prefix.end() :] if prefix else description
            relationships.append(Relationship(source, target, kind, description, strength_of(data.get("weight"))))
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
    readers = {GRAPHML: read_graphml, REPORTS: lambda path: list(read_reports(path))}
    found = (
        problem_reading(path, read)
        for root in source_roots
        for name, read in readers.items()
        for path in cache_files(root, name)
    )
    return list(filter(None, found))


def _first(value: object) -> str:
    """The cache keeps literal quotes around each value, and joins merged values with <SEP>."""
    return clean(value).split("<SEP>")[0].strip('" ')


def _rating(value: object) -> float | None:
    try:
        rating = float(str(value))
    except ValueError:
        return None
    return rating if math.isfinite(rating) else None
