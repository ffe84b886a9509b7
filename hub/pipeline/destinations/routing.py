"""Chooses a proposal's destination, and asks that destination's module where it would be written."""

from dataclasses import replace

from hub.errors import Refused
from hub.home.destinations import DESTINATIONS, GLOBAL, HUB, IN_PROJECT, LOCAL_ONLY, MEMORY, REPO
from hub.home.files import names_in
from hub.home.paths import repo_notes
from hub.home.projects import Project
from hub.knowledge.learning import Learning
from hub.pipeline.destinations import global_file, hub, memory, repo
from hub.pipeline.destinations.route import Route, Router
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

ROUTERS: dict[str, Router] = {
    HUB.name: hub,
    MEMORY.name: memory,
    REPO.name: repo,
    GLOBAL.name: global_file,
}

# Marks the default that a proposal was first shown with. Unlike a choice, it gives way to the project's setting.
_SHOWN = "default:"


def route(now: Snapshot, proposal: Proposal) -> Route:
    """Return where the proposal would be written now, and why it cannot be if it is blocked."""
    projects = projects_of(now, proposal)
    project = projects[0] if len(projects) == 1 else None
    name = chosen_destination(proposal) or _default_destination(now, proposal, project)
    found = ROUTERS[name].route(now, proposal, project)
    if proposal.adopts:  # its line is the one that a person wrote
        found = replace(found, line_in=None, line_file=None)
    if name in IN_PROJECT and project is None:
        return replace(found, blocked=_unlinked(proposal, projects))
    if name in LOCAL_ONLY and now.store.is_team:
        return replace(found, line_file=None, blocked=not_on_a_team_hub(name))
    return found


def keep_destination(proposal: Proposal, where: Route) -> None:
    """Have a waiting proposal stay on its route, when a note comes to its repository or the last one goes."""
    if proposal.destination is None and where.project:
        proposal.destination = f"{_SHOWN}{where.destination}"


def chosen_destination(proposal: Proposal) -> str | None:
    """Return the destination that a person or a capture asked for, or None if it follows a default."""
    return proposal.destination if proposal.destination in ROUTERS else None


def projects_of(now: Snapshot, proposal: Proposal) -> list[Project]:
    """Return the linked projects that the proposal may belong to: one if all is well."""
    return now.projects_tagged(proposal.project_id, proposal.project_name, proposal.project_key)


def line_file_of(now: Snapshot, note_file: str, learning: Learning) -> str | None:
    """Return the file with the learning's line. A note in a checkout is that repository's, whatever it claims."""
    if learning.line_in is None:
        return None
    name = REPO.name if repo.checkout_of(note_file) else learning.destination
    router = ROUTERS.get(name or "", hub)
    return router.line_file(now, note_file, learning.line_in)


def not_on_a_team_hub(destination: str) -> Refused:
    choices = " or ".join(f"`{name}`" for name in DESTINATIONS if name not in LOCAL_ONLY)
    return Refused("destination_refused", f"A team hub has no {destination} destination.", f"Choose {choices}.")


def _default_destination(now: Snapshot, proposal: Proposal, project: Project | None) -> str:
    if proposal.project_name is None:
        return HUB.name
    if project is None or now.store.is_team:
        return MEMORY.name
    if project.destination and project.destination in IN_PROJECT:
        return project.destination
    shown = (proposal.destination or "").removeprefix(_SHOWN)
    if shown in IN_PROJECT:
        return shown
    checkout = now.checkout(project)
    has_notes = checkout and names_in(repo_notes(checkout), suffix=".md")
    return REPO.name if has_notes else MEMORY.name


def _unlinked(proposal: Proposal, projects: list[Project]) -> Refused:
    name = proposal.project_name
    edit = f"chain edit {proposal.id}"
    if name is None:
        return Refused("no_project", "This destination needs a project.", f"Assign one with `{edit} --repo NAME`.")
    if projects:
        choices = ", ".join(project.id for project in projects)
        cause = f"The tag {name} fits several projects: {choices}."
        return Refused("ambiguous_project", cause, f"Assign one with `{edit} --repo ID`.")
    remedy = (
        f"Run `chain start` or `chain memory init` in it, assign another with `{edit} --repo NAME`, "
        f"or go hub-wide with `{edit} --destination {HUB.name}`."
    )
    return Refused("project_not_linked", f"Project {name} is not linked.", remedy)
