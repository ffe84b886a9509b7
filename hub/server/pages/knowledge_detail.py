"""Knowledge: one learning."""

import re
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery
from litestar.response import Redirect

from hub.curation.origins import UNKNOWN, read_origins
from hub.curation.record import Record, read_records
from hub.errors import Unavailable
from hub.home.projects import Place
from hub.home.text import storable
from hub.knowledge.detail import detail, linked_note
from hub.knowledge.graph.of_note import note_graph
from hub.knowledge.index import Index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.review.outcomes import conflict_after_undo
from hub.pipeline.review.retirements import preview_retirement
from hub.pipeline.review.views import get_proposal
from hub.pipeline.write.undo import undo
from hub.server.forms import Form
from hub.server.knowledge import note_address, served_index, shown
from hub.server.markdown import render_body
from hub.server.rendering import Page, WebRequest, back, page
from hub.store.database import Store

_MOST_SUGGESTIONS = 20
_LISTS = ("/knowledge", "/knowledge/search", "/knowledge/graph", "/knowledge/graph/community", "/knowledge/graph/notes")


@get("/knowledge/learnings/{ref:str}", sync_to_thread=True, opt={"role": "agent"})
def detail_page(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], ref: FromPath[str]
) -> Page:
    return _learning_page(request, store, place, ref)


@get("/knowledge/learnings", sync_to_thread=True, opt={"role": "agent"})
def detail_page_by_query(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], id: FromQuery[str]
) -> Page:
    """Show a learning whose id a path cannot hold."""
    return _learning_page(request, store, place, id)


@post("/knowledge/bring-back", sync_to_thread=True)
def bring_back(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
) -> Redirect:
    """Undo the proposal that retired a learning."""
    undone = undo(store, form.text("proposal"), actor=actor, place=place)
    conflict = conflict_after_undo(store, get_proposal(store, undone, place=place), place)
    return back(request, f"It is in force again. {conflict}".strip())


def _learning_page(request: WebRequest, store: Store, place: Place, ref: str) -> Page:
    """Open only the note that the address names: what a prefix means would change as notes come and go."""
    ref = storable(ref).strip()
    with served_index(store.home, place) as index:
        named = index.named(ref)
        if len(named) == 1:
            return page(request, "knowledge/detail.html", **_context(request, store, index, ref))
        near = list((named or index.starting_with(ref)).values())
        notes = shown(index, near[:_MOST_SUGGESTIONS])
    status = 400 if named else 404
    return page(request, "knowledge/which.html", status_code=status, ref=ref, notes=notes, is_shared=bool(named))


def _context(request: WebRequest, store: Store, index: Index, ref: str) -> dict[str, Any]:
    found = detail(index, ref)
    learning = found.learning
    graph = note_graph(index, learning, found.ref)
    is_reviewer = request.state.caller.may("reviewer")  # captures and proposals are not for an agent's token
    is_editable = is_reviewer and learning.source == OWN_SOURCE and learning.status == "active"
    return {
        "detail": found,
        "note": shown(index, [learning])[0],
        "rule": asdict(learning) | index.rows([learning])[0] if is_editable else None,
        "retirement": preview_retirement(store, learning, index.place) if is_editable else None,
        "origins": read_origins(store, learning, found.evidence) if is_reviewer else UNKNOWN,
        "left_list": _list_just_left(request),
        "predecessors": shown(index, found.supersedes),
        "successors": shown(index, found.superseded_by),
        "body": render_body(learning.explanation, learning.title, cache(partial(_neighbour, index, learning))),
        "records": _records(store, index, ref),
        "can_replay": not store.is_team,
        "entities": graph.entities,
        "edges": graph.edges,
        "inferred": graph.inferred,
    }


def _list_just_left(request: WebRequest) -> str | None:
    """Return the address of the list from which this page was opened, with its filters and page."""
    path, mark, query = re.sub(r"^https?://[^/]*", "", request.headers.get("referer", "")).partition("?")
    return path + mark + query if path in _LISTS else None


def _records(store: Store, index: Index, ref: str) -> list[Record]:
    try:
        return read_records(store, index, ref)
    except (Unavailable, OSError):
        return []  # the note is in a file, and can be read while the database is down


def _neighbour(index: Index, learning: Learning, relative_path: str) -> str | None:
    """Return the address of the note that a link in this one's body points at."""
    note = linked_note(index, learning, relative_path)
    return note_address(index.refs([note])[0]) if note else None


routes = [detail_page, detail_page_by_query, bring_back]
