"""Knowledge: Browse, Search and Sources."""

from typing import Any

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.home.paths import Home
from hub.home.projects import Place, list_projects
from hub.knowledge.browse import FACETS, browse
from hub.knowledge.chips import chips_of, in_any_status
from hub.knowledge.problems import find_problems
from hub.knowledge.search import MAX_HITS, search
from hub.knowledge.sources import NO_PROJECT, list_sources
from hub.server.bodies import Count
from hub.server.forms import Form
from hub.server.knowledge import served_index, shown, start_reading, stop_reading
from hub.server.rendering import Page, WebRequest, page, redirect

_PAGE_SIZE = 50
_HITS = 20


@get("/knowledge", sync_to_thread=True, opt={"role": "agent"})
def browse_page(
    request: WebRequest, home: NamedDependency[Home], place: NamedDependency[Place], offset: Count = 0
) -> Page:
    filters = {name: request.query_params.get(name) for name in (*FACETS, "status")}
    with served_index(home, place) as index:
        found = browse(index, filters, limit=_PAGE_SIZE, offset=offset)
        notes = shown(index, found.learnings)
    chips = chips_of(found)
    return page(
        request,
        "knowledge/browse.html",
        notes=notes,
        chips=chips,
        next_scope=chips[0].next_value,
        filtered=any(chip.chosen for chip in chips),
        hidden=in_any_status(found) - found.total,
        total=found.total,
        offset=offset,
        limit=_PAGE_SIZE,
    )


@get("/knowledge/search", sync_to_thread=True, opt={"role": "agent"})
def search_page(
    request: WebRequest, home: NamedDependency[Home], place: NamedDependency[Place], k: FromQuery[int] = _HITS
) -> Page:
    return page(request, "knowledge/search.html", **_search(request, home, place, k))


@get("/knowledge/search/hits", sync_to_thread=True, opt={"role": "agent"})
def search_hits(
    request: WebRequest, home: NamedDependency[Home], place: NamedDependency[Place], k: FromQuery[int] = _HITS
) -> Page:
    """Answer with just the list, which the page's script asks for once in each mode."""
    return page(request, "knowledge/hits.html", **_search(request, home, place, k))


def _search(request: WebRequest, home: Home, place: Place, k: int) -> dict[str, Any]:
    query, source, mode = (request.query_params.get(name, "").strip() for name in ("q", "source", "mode"))
    with served_index(home, place) as index:
        found = search(index, query, k=k, mode=mode or "bm25", source=source)
        notes = shown(index, [hit.learning for hit in found.hits])
        sources = sorted(index.sizes())
    return {
        "query": query,
        "source": source,
        "sources": sources,
        "hits": list(zip(notes, found.hits, strict=True)),
        "results": found,
        "next_k": min(2 * k, MAX_HITS),
    }


@get("/knowledge/sources", sync_to_thread=True)
def sources_page(request: WebRequest, home: NamedDependency[Home], place: NamedDependency[Place]) -> Page:
    with served_index(home, place) as index:
        sizes = index.sizes()
        problems = find_problems(index, unreadable_only=True)
    return page(
        request,
        "knowledge/sources.html",
        sizes=sizes,
        problems=problems,
        sources=list_sources(home),
        projects=list_projects(home),
    )


@post("/knowledge/sources", opt={"role": "admin"}, sync_to_thread=True)
def add_source_form(
    home: NamedDependency[Home], place: NamedDependency[Place], form: NamedDependency[Form]
) -> Redirect:
    """Add a folder. A source's own form shows all its options, so only there does an empty field mean "none"."""
    name = form.text("name") or None
    if "change" in form:
        added = start_reading(home, place, form.text("path"), name, form.text("project") or NO_PROJECT, "push" in form)
    else:
        added = start_reading(
            home, place, form.text("path"), name, form.text("project") or None, "push" in form or None
        )
    reach = f" Agents are given its notes {added.source.reach}." if added.source.push else ""
    return redirect("/knowledge/sources", f"{added.headline}.{reach}")


@post("/knowledge/sources/remove", opt={"role": "admin"}, sync_to_thread=True)
def remove_source_form(
    home: NamedDependency[Home], place: NamedDependency[Place], form: NamedDependency[Form]
) -> Redirect:
    source = stop_reading(home, place, form.text("name"))
    return redirect("/knowledge/sources", f"Removed {source.name}. Its files are as they were.")


routes = [browse_page, search_page, search_hits, sources_page, add_source_form, remove_source_form]
