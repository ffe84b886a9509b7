"""A project's memory: a note in the project's folder in the home, and no line."""

from hub.home import layout
from hub.home.destinations import MEMORY
from hub.home.projects import Project
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal


def route(now: Snapshot, proposal: Proposal, project: Project | None) -> Route:
    if project is None:
        return Route(MEMORY.name, f"{layout.WORKSPACES.relative()}/<id>")
    return Route(MEMORY.name, now.home.relative(project.folder(now.home)), project)


def line_file(now: Snapshot, note_file: str, line_in: str) -> str | None:
    return None
