"""Linked projects."""

from dataclasses import asdict, dataclass

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import JSONBody

from hub.home.paths import Home
from hub.home.projects import Place, Project, linked_checkout, list_projects
from hub.home.text import storable
from hub.pipeline.destinations.linking import join_records, unlink
from hub.server.bodies import Count
from hub.server.linking import link_project


@dataclass(frozen=True)
class ProjectRow:
    id: str
    name: str
    keys: list[str]
    destination: str | None
    checkout: str | None
    ids: list[str]


@dataclass(frozen=True)
class ProjectList:
    projects: list[ProjectRow]
    total: int
    current: str | None


@dataclass(frozen=True)
class Link:
    folder: str | None = None
    name: str | None = None
    key: str | None = None
    destination: str | None = None


@dataclass(frozen=True)
class Join:
    project: str
    other: str


@dataclass(frozen=True)
class Unlink:
    project: str


@get("/api/projects", tags=["Projects"], sync_to_thread=True)
def get_projects(
    home: NamedDependency[Home], place: NamedDependency[Place], limit: Count = 200, offset: Count = 0
) -> ProjectList:
    """The linked projects. `current` names the one that the hub was started in."""
    projects = list_projects(home)
    rows = [_row(home, project) for project in projects[offset : offset + limit]]
    return ProjectList(rows, len(projects), place.name)


@post("/api/projects", tags=["Projects"], opt={"role": "admin"}, sync_to_thread=True)
def link(home: NamedDependency[Home], data: JSONBody[Link]) -> ProjectRow:
    """Link a project by its `folder`, or by the `name` and `key` that its captures carry. Writes only in the home."""
    return _row(home, link_project(home, **asdict(data)))


@post("/api/projects/join", tags=["Projects"], opt={"role": "admin"}, status_code=200, sync_to_thread=True)
def join(home: NamedDependency[Home], data: JSONBody[Join]) -> ProjectRow:
    """Make two linked projects one, under the name and settings of `project`. Every lesson of both is kept."""
    return _row(home, join_records(home, storable(data.project), storable(data.other)))


@post("/api/projects/unlink", tags=["Projects"], opt={"role": "admin"}, status_code=200, sync_to_thread=True)
def unlink_project(home: NamedDependency[Home], data: JSONBody[Unlink]) -> ProjectRow:
    """Stop delivering a project's rules, until it is linked again. No file is removed."""
    return _row(home, unlink(home, storable(data.project)))


def _row(home: Home, project: Project) -> ProjectRow:
    checkout = linked_checkout(home, project)
    return ProjectRow(project.id, project.name, project.keys, project.destination, checkout, project.ids)


routes = [get_projects, link, join, unlink_project]
