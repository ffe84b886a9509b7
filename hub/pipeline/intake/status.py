"""What waits for a person."""

import os
from dataclasses import dataclass

from sqlmodel import col, func, select

from hub.home import layout
from hub.home.files import names_in
from hub.home.git import ask_git
from hub.home.paths import repo_notes
from hub.home.projects import Project, linked_checkout, list_projects
from hub.inbox.backups import can_restore
from hub.pipeline.destinations.routing import agents_file
from hub.pipeline.intake.generate import unprocessed_drafts
from hub.pipeline.intake.noise import InboxCounts, inbox_counts
from hub.pipeline.proposals import lifecycle
from hub.pipeline.review.queue import list_groups
from hub.pipeline.write.apply import has_vanished
from hub.pipeline.write.journal import finish_interrupted
from hub.store.database import Store
from hub.store.tables import Proposal


@dataclass(frozen=True)
class PipelineStatus:
    pending: int  # proposals to decide on
    approved: int  # and to apply, or to try again
    inbox: InboxCounts
    can_restore: bool


@dataclass(frozen=True)
class LooseEnds:
    unprocessed_drafts: int
    unlinked_projects: list[str]
    quarantined: list[str]  # files of unreadable inbox lines
    uncommitted: list[str]  # files that apply wrote in a repository
    vanished: list[str]  # proposals whose note went before it was committed


def pipeline_status(store: Store) -> PipelineStatus:
    counting = (
        select(Proposal.status, func.count()).where(col(Proposal.status).in_(lifecycle.OPEN)).group_by(Proposal.status)
    )
    with store.reading() as session:
        counts = dict(session.exec(counting).all())
    pending = counts.pop(lifecycle.PENDING, 0)
    return PipelineStatus(pending, sum(counts.values()), inbox_counts(store.home), can_restore(store.home))


def loose_ends(store: Store) -> LooseEnds:
    finish_interrupted(store)
    projects = {project.id: project for project in list_projects(store.home)}
    with store.reading() as session:
        in_repos = select(Proposal).where(Proposal.status == lifecycle.APPLIED, col(Proposal.checkout).is_not(None))
        applied = [row for row in session.exec(in_repos) if row.project_id in projects]
    vanished = [row for row in applied if has_vanished(store, row)]
    folder = layout.QUARANTINE.path(store.home)
    return LooseEnds(
        unprocessed_drafts=len(unprocessed_drafts(store)),
        unlinked_projects=[group.name for group in list_groups(store) if group.name and not group.linked],
        quarantined=[os.path.join(folder, name) for name in names_in(folder, suffix=".jsonl")],
        uncommitted=_uncommitted(applied, projects),
        vanished=_never_committed(store, vanished, projects),
    )


def _uncommitted(applied: list[Proposal], projects: dict[str, Project]) -> list[str]:
    checkouts = {(row.checkout or "", row.project_id or "") for row in applied}
    files = []
    for checkout, project_id in sorted(checkouts):
        ours = (repo_notes(checkout), agents_file(projects[project_id], checkout))
        changed = ask_git(checkout, "status", "--porcelain", "-z", "--no-renames", "-uall", "--", *ours) or ""
        for entry in changed.split("\0")[:-1]:
            files.append(os.path.join(checkout, entry[3:]))  # after two letters of status and a space
    return files


def _never_committed(store: Store, proposals: list[Proposal], projects: dict[str, Project]) -> list[str]:
    """Return the ids of the proposals whose note is in no commit."""
    ids = []
    for proposal in proposals:
        checkout = linked_checkout(store.home, projects[proposal.project_id or ""]) or ""
        note = os.path.join(repo_notes(checkout), f"{proposal.learning_id}.md")
        if not checkout or not ask_git(checkout, "log", "--all", "-1", "--format=%h", "--", note):
            ids.append(proposal.id)
    return ids
