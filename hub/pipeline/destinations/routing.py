"""Where a proposal would be written now, or why it cannot be yet."""

import hashlib
import json
import os
from dataclasses import dataclass, replace

from hub.errors import HubError, Refused
from hub.home.assets import Asset
from hub.home.files import names_in, read_json
from hub.home.paths import is_within, repo_notes, with_tilde
from hub.home.projects import Project, matching_projects
from hub.home.settings import load_settings
from hub.home.text import name_key
from hub.matching.scope import Scope
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

DESTINATIONS = ("hub", "memory", "repo", "global")
ASSET_HEADING = "Recent Learnings"
AGENT_HEADING = "Agent Learnings"


@dataclass(frozen=True)
class Route:
    destination: str
    project: Project | None = None
    checkout: str | None = None
    folder: str | None = None  # of its note
    line_in: str | None = None  # as its note will say
    line_file: str | None = None
    opening: str = ""  # of the line's file, if that has to be made
    blocked: Refused | None = None

    @property
    def heading(self) -> str:
        return ASSET_HEADING if self.destination == "hub" else AGENT_HEADING


def route(now: Snapshot, proposal: Proposal) -> Route:
    projects = projects_of(now, proposal)
    project = projects[0] if len(projects) == 1 else None
    destination = proposal.destination or _default_destination(now, proposal, project)
    notes = now.home.relative(now.home.notes)
    if destination == "hub":
        asset = Asset.parse(proposal.asset)
        file = now.assets.lesson_file(asset)
        return Route(destination, None, None, notes, file, file, now.assets.opening(asset))
    if destination == "global":
        return _global_route(now, proposal, notes)
    has_line = destination == "repo" and not scope_of(proposal)
    if project is None:
        return Route(destination, line_in="AGENTS.md" if has_line else None, blocked=_unlinked(proposal, projects))
    if destination == "memory":
        return Route(destination, project, folder=now.home.relative(project.folder(now.home)))
    return _repo_route(now, proposal, project, has_line)


def projects_of(now: Snapshot, proposal: Proposal) -> list[Project]:
    """The linked projects that it may belong to: one if all is well."""
    by_id = [project for project in now.projects if project.id == proposal.project_id]
    return by_id or matching_projects(now.projects, proposal.project_name, proposal.project_key)


def scope_of(proposal: Proposal) -> Scope:
    return Scope(tuple(proposal.paths), tuple(proposal.commands), tuple(proposal.symbols))


def digest(proposal: Proposal, where: Route) -> str:
    """What an approval is bound to. Linking the project does not change it."""
    reviewed = [
        *(proposal.summary, proposal.action, name_key(proposal.project_name or ""), proposal.project_key),
        *(where.destination, where.line_in if proposal.action in ("add", "update") else None),
        *(proposal.paths, proposal.commands, proposal.symbols, proposal.tags, proposal.enforce, proposal.priority),
        proposal.subject_id,
        None if proposal.subject_id else proposal.replaced_text,
    ]
    return hashlib.sha256(json.dumps(reviewed).encode()).hexdigest()[:16]


def agents_file(project: Project, checkout: str | None) -> str:
    """The repository's instruction file, relative to its root."""
    if project.agents_file or checkout is None:
        return project.agents_file or "AGENTS.md"
    try:
        named = read_json(os.path.join(checkout, ".pi", "learnings.json"), {}).get("repoAgentsPath")
    except (HubError, OSError):
        named = None
    # A repository may point at its own Markdown, but not at `.git/config` or a script.
    if isinstance(named, str) and named.isprintable() and named.lower().endswith((".md", ".mdc", ".markdown", ".txt")):
        relative = os.path.relpath(os.path.join(checkout, named), checkout)
        if relative.split(os.sep)[0] not in (os.pardir, ".git", "~"):
            return relative
    return "AGENTS.md"


def allowed_global(now: Snapshot, file: str) -> str | None:
    """The entry of `globalFiles` that names this file, as `~/…`."""
    wanted = os.path.abspath(os.path.expanduser(file))
    allowed = (os.path.normpath(os.path.expanduser(entry)) for entry in now.settings["globalFiles"])
    return with_tilde(wanted) if wanted in allowed else None


def _default_destination(now: Snapshot, proposal: Proposal, project: Project | None) -> str:
    if proposal.project_name is None:
        return "hub"
    if project is None or now.store.is_team:
        return "memory"
    if project.destination in ("memory", "repo"):
        return project.destination
    checkout = now.checkout(project)
    return "repo" if checkout and names_in(repo_notes(checkout), suffix=".md") else "memory"


def _unlinked(proposal: Proposal, projects: list[Project]) -> Refused:
    name, edit = proposal.project_name, f"chain edit {proposal.id}"
    if name is None:
        return Refused("no_project", "This destination needs a project.", f"Assign one with `{edit} --repo NAME`.")
    if projects:
        choices = ", ".join(project.id for project in projects)
        cause = f"The tag {name} fits several projects: {choices}."
        return Refused("ambiguous_project", cause, f"Assign one with `{edit} --repo ID`.")
    remedy = f"Run `chain memory init` in it, assign another with `{edit} --repo NAME`, or go hub-wide with "
    return Refused("project_not_linked", f"Project {name} is not linked.", f"{remedy}`{edit} --destination hub`.")


def _global_route(now: Snapshot, proposal: Proposal, notes: str) -> Route:
    line_in = allowed_global(now, proposal.global_file or "")
    file = os.path.expanduser(line_in) if line_in else None
    found = Route("global", None, None, notes, proposal.global_file, file, "# Instructions\n")
    if now.store.is_team:
        return replace(found, blocked=not_on_a_team_hub("global"))
    return found if line_in else replace(found, blocked=not_allowed_global(now, proposal.global_file))


def _repo_route(now: Snapshot, proposal: Proposal, project: Project, has_line: bool) -> Route:
    checkout = proposal.checkout or now.checkout(project)
    found = Route("repo", project, checkout, line_in=agents_file(project, checkout) if has_line else None)
    if now.store.is_team:
        return replace(found, blocked=not_on_a_team_hub("repo"))
    if checkout is None:
        cause = f"No checkout of {project.name} is known on this machine."
        return replace(found, blocked=Refused("no_checkout", cause, "Run `chain memory init` in one."))
    if not os.path.isdir(checkout):
        remedy = f"Run `chain reopen {proposal.id}` and approve it again in another."
        return replace(found, blocked=Refused("checkout_gone", f"The checkout {checkout} is gone.", remedy))
    line_file = os.path.join(checkout, found.line_in) if found.line_in else None
    return replace(found, folder=repo_notes(checkout), line_file=line_file, opening="# Instructions\n")


def not_allowed_global(now: Snapshot, file: str | None) -> Refused:
    try:
        load_settings(now.home)
    except Refused as broken:
        return broken
    cause = f"{file} is not in the setting globalFiles." if file else "The global destination needs a file."
    allowed = ", ".join(now.settings["globalFiles"]) or "those listed there"
    return Refused("global_file_not_allowed", cause, f"Give --global-file one of: {allowed}.")


def not_on_a_team_hub(destination: str) -> Refused:
    cause = f"A team hub has no {destination} destination."
    return Refused("destination_refused", cause, "Choose `hub` or `memory`.")


def check_target(now: Snapshot, file: str, checkout: str | None) -> None:
    """Refuses a file that apply and undo must not write, wherever links lead."""
    path = now.home.path(file)
    real = os.path.realpath(path)
    if checkout and path.startswith(checkout + os.sep):
        if not is_within(real, checkout) or is_within(real, os.path.join(checkout, ".git")):
            remedy = "Make it a file in the repository, or choose another destination."
            raise Refused("outside_repository", f"{path} leads out of the repository, to {real}.", remedy)
    elif is_within(real, now.home.path("core")) or (real != path and real in now.assets.protected_paths):
        raise Refused("protected_asset", f"{path} leads to the protected {real}.", "Choose another asset.")
    # Root may write anything, so the mode is asked as well.
    if os.path.exists(real) and not (os.stat(real).st_mode & 0o200 and os.access(real, os.W_OK)):
        raise Refused("read_only_file", f"{path} is read-only.", "Make it writable and try again.")
