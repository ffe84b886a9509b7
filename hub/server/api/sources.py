"""Other tools' knowledge bases, which Chain reads and never writes."""

from dataclasses import dataclass
from typing import Any

from litestar import delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from hub.home.paths import Home
from hub.home.projects import Place
from hub.knowledge.sources import Source, list_sources
from hub.server.bodies import Count
from hub.server.knowledge import served_index, start_reading, stop_reading


@dataclass(frozen=True)
class SourceList:
    sources: list[dict[str, Any]]
    total: int


@dataclass(frozen=True)
class NewSource:
    path: str
    name: str | None = None
    project: str | None = None
    push: bool | None = None


@get("/api/sources", tags=["Knowledge"], sync_to_thread=True)
def get_sources(
    home: NamedDependency[Home], place: NamedDependency[Place], limit: Count = 200, offset: Count = 0
) -> SourceList:
    """Each source, with how many notes it has."""
    with served_index(home, place) as index:
        sizes = index.sizes()
    rows = [vars(source) | {"notes": sizes.get(source.name, 0)} for source in list_sources(home)]
    return SourceList(rows[offset : offset + limit], len(rows))


@post("/api/sources", tags=["Knowledge"], opt={"role": "admin"}, sync_to_thread=True)
def create_source(home: NamedDependency[Home], place: NamedDependency[Place], data: JSONBody[NewSource]) -> Source:
    """Read a folder on the hub's machine, given by its full path. With `push`, agents are given its notes.

    For a folder that is a source already, what is left out is kept. The project `(none)` takes its project away.
    """
    return start_reading(home, place, data.path, data.name, data.project, data.push).source


@delete("/api/sources/{name:str}", tags=["Knowledge"], opt={"role": "admin"}, status_code=200, sync_to_thread=True)
def delete_source(home: NamedDependency[Home], place: NamedDependency[Place], name: FromPath[str]) -> Source:
    """Stop reading a source. Its files stay as they are."""
    return stop_reading(home, place, name)


routes = [get_sources, create_source, delete_source]
