"""Searching over HTTP."""

from dataclasses import dataclass
from typing import Any, Literal

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromQuery

from hub.home.paths import Home
from hub.home.projects import Place
from hub.knowledge.search import hit_rows, search
from hub.server.knowledge import served_index


@dataclass(frozen=True)
class SearchResults:
    results: list[dict[str, Any]]
    mode: str
    notice: str | None
    more: bool  # whether a larger `k` would give further hits


@get("/api/search", tags=["Knowledge"], opt={"role": "agent"}, sync_to_thread=True)
def search_learnings(
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    q: FromQuery[str] = "",
    k: FromQuery[int] = 10,
    mode: FromQuery[Literal["bm25", "hybrid"]] = "hybrid",
    project: FromQuery[str | None] = None,
    source: FromQuery[str | None] = None,
) -> SearchResults:
    """The best `k` active learnings. The reply's `mode` is the one that really ran, and `notice` says why."""
    with served_index(home, place) as index:
        found = search(index, q, k=k, mode=mode, project=project, source=source)
        return SearchResults(hit_rows(index, found.hits), found.mode, found.notice, found.more)


routes = [search_learnings]
