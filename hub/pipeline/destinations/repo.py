"""A project's repository: a note in the checkout and, unless it is scoped, a line in the instruction file."""

import os
from dataclasses import replace

from hub.clients.registry import SHARED_INSTRUCTIONS
from hub.clients.stand_ins import stand_in_names
from hub.errors import HubError, Refused
from hub.home.destinations import REPO
from hub.home.files import read_json
from hub.home.paths import repo_notes
from hub.home.projects import Project
from hub.home.sightings import present_path
from hub.pipeline.destinations.route import INSTRUCTIONS_OPENING, Route
from hub.pipeline.proposals.records import scope_of
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

NOTES = ".chain-hub/learnings"
TEXT_ENDINGS = (".md", ".mdc", ".markdown", ".txt")


def route(now: Snapshot, proposal: Proposal, project: Project | None) -> Route:
    has_line = not scope_of(proposal)
    if project is None:
        return Route(REPO.name, NOTES, line_in=SHARED_INSTRUCTIONS if has_line else None)
    checkout = present_path(now.home, proposal.checkout, project.id) if proposal.checkout else now.checkout(project)
    line_in = agents_file(project, checkout) if has_line else None
    found = Route(REPO.name, NOTES, project, checkout, line_in)
    if checkout is None:
        cause = f"No checkout of {project.name} is known on this machine."
        return replace(found, blocked=Refused("no_checkout", cause, "Run `chain memory init` in one."))
    if not os.path.isdir(checkout):
        remedy = f"Run `chain reopen {proposal.id}` and approve it again in another."
        return replace(found, blocked=Refused("checkout_gone", f"The checkout {checkout} is gone.", remedy))
    file = os.path.join(checkout, line_in) if line_in else None
    return replace(found, folder=repo_notes(checkout), line_file=file, opening=INSTRUCTIONS_OPENING)


def line_file(now: Snapshot, note_file: str, line_in: str) -> str | None:
    checkout = checkout_of(note_file)
    return os.path.join(checkout, line_in.lstrip(os.sep)) if checkout else None


def checkout_of(note_file: str) -> str | None:
    """Return the root of the checkout that holds this note, or None for a note in the home."""
    root, found, name = note_file.rpartition(f"/{NOTES}/")
    is_in_home = name.startswith("notes/")  # the home itself may be called .chain-hub
    return root if found and not is_in_home else None


def agents_file(project: Project | None, checkout: str | None) -> str:
    """Return the repository's instruction file, relative to its root."""
    if project and project.agents_file:
        return project.agents_file
    if checkout is None:
        return SHARED_INSTRUCTIONS
    return _file_of_pi_learnings(checkout) or stand_in(checkout) or SHARED_INSTRUCTIONS


def stand_in(folder: str) -> str | None:
    """Return the file that clients read for want of an AGENTS.md. Making one would hide all its rules from them."""
    if os.path.exists(os.path.join(folder, SHARED_INSTRUCTIONS)):
        return None
    names = [name for name in stand_in_names(folder) if name.lower().endswith(TEXT_ENDINGS)]
    return next((name for name in names if os.path.isfile(os.path.join(folder, name))), None)


def _file_of_pi_learnings(checkout: str) -> str | None:
    try:
        named = read_json(os.path.join(checkout, ".pi", "learnings.json"), {}).get("repoAgentsPath")
    except (HubError, OSError):
        return None
    if not isinstance(named, str) or not named.isprintable():
        return None
    # A repository may point at its own Markdown, but not at `.git/config` or a script.
    if not named.lower().endswith(TEXT_ENDINGS):
        return None
    relative = os.path.relpath(os.path.join(checkout, named), checkout)
    return None if relative.split(os.sep)[0] in (os.pardir, ".git", "~") else relative
