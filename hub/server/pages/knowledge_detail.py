"""Knowledge: one learning."""

import os
from functools import cache, partial
from typing import Any

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from hub.curation.record import Record, read_records
from hub.errors import Unavailable
from hub.home.projects import Place
from hub.knowledge.detail import detail
from hub.knowledge.graph.ego import Edge, Node
from hub.knowledge.graph.entities import Fragment, entity_key, is_learning_id
from hub.knowledge.graph.sidecars import fragment_of
from hub.knowledge.index import Index
from hub.knowledge.learning import Learning
from hub.knowledge.queries import note_at
from hub.server.knowledge import note_address, served_index, shown
from hub.server.markdown import render_body
from hub.server.rendering import Page, WebRequest, page
from hub.store.database import Store


@get("/knowledge/learnings/{ref:str}", sync_to_thread=True, opt={"role": "agent"})
def detail_page(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], ref: FromPath[str]
) -> Page:
    return page(request, "knowledge/detail.html", **_context(store, place, ref))


@get("/knowledge/learnings", sync_to_thread=True, opt={"role": "agent"})
def detail_page_by_query(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], id: FromQuery[str]
) -> Page:
    """Show a learning whose id a path cannot hold."""
    return page(request, "knowledge/detail.html", **_context(store, place, id))


def _context(store: Store, place: Place, ref: str) -> dict[str, Any]:
    with served_index(store.home, place) as index:
        found = detail(index, ref)
        learning = found.learning
        fragment = fragment_of(learning)
        entities, edges = _own_graph(index, learning, fragment)
        return {
            "detail": found,
            "note": shown(index, [learning])[0],
            "predecessors": shown(index, found.supersedes),
            "successors": shown(index, found.superseded_by),
            "body": render_body(learning.body, learning.title, cache(partial(_neighbour, index, learning))),
            "records": _records(store, index, ref),
            "can_replay": not store.is_team,
            "entities": entities,
            "edges": edges,
            "inferred": fragment.inferred,
        }


def _records(store: Store, index: Index, ref: str) -> list[Record]:
    try:
        return read_records(store, index, ref)
    except (Unavailable, OSError):
        return []  # the note is in a file, and can be read while the database is down


def _neighbour(index: Index, learning: Learning, relative_path: str) -> str | None:
    """Return the address of the note that a link in this one's body points at."""
    folder = os.path.dirname(learning.file)
    note = note_at(index, os.path.normpath(os.path.join(folder, relative_path)))
    return note_address(index.refs([note])[0]) if note else None


def _own_graph(index: Index, learning: Learning, fragment: Fragment) -> tuple[list[Node], list[Edge]]:
    """Return the entities and edges that this note alone declares, without reading the merged graph."""

    prefix = f"{learning.source}:"

    def is_note(name: str) -> bool:
        return is_learning_id(name) or (fragment.inferred and name.startswith(prefix))

    def node(name: str, kind: str = "", description: str = "") -> Node:
        note_id = name.removeprefix(prefix)
        notes = index.with_id(note_id) if is_note(name) else []
        titles = [each.title for each in notes if note_id == name or each.source == learning.source]
        label = name
        if titles:
            label = "This learning" if note_id == learning.id else titles[0]
        return Node(entity_key(name), name, label, kind, description, degree=0, notes=1)

    entities = [node(*vars(each).values()) for each in fragment.entities if not is_note(each.name)]
    edges = [
        Edge(node(each.source), node(each.target), each.type, each.strength, each.description)
        for each in fragment.relationships
    ]
    return entities, edges


routes = [detail_page, detail_page_by_query]
