"""What waits for a person."""

import os
from dataclasses import dataclass

from sqlmodel import col, func, select

from hub.home.files import names_in
from hub.home.git import ask_git
from hub.home.paths import repo_notes
from hub.home.projects import linked_checkout, list_projects
from hub.inbox.backups import can_restore
from hub.inbox.batches import quarantine_folder
from hub.pipeline.destinations.routing import agents_file
from hub.pipeline.intake.generate import unprocessed_drafts
from hub.pipeline.intake.noise import InboxCounts, inbox_counts
from hub.pipeline.review.queue import list_groups
from hub.pipeline.write.apply import has_vanished
from hub.pipeline.write.journal import finish_interrupted
from hub.store.database import Store
from hub.store.tables import OPEN, Proposal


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
    counting = select(Proposal.status, func.count()).where(col(Proposal.status).in_(OPEN)).group_by(Proposal.status)
    with store.reading() as session:
        counts = dict(session.exec(counting).all())
    pending = counts.pop("draft", 0)
    return PipelineStatus(pending, sum(counts.values()), inbox_counts(store.home), can_restore(store.home))


def loose_ends(store: Store) -> LooseEnds:
    finish_interrupted(store)
    projects = {project.id: project for project in list_projects(store.home)}
    with store.reading() as session:
        in_repos = select(Proposal).where(Proposal.status == "applied", col(Proposal.checkout).is_not(None))
        applied = [row for row in session.exec(in_repos) if row.project_id in projects]
    uncommitted = []
    for checkout, project_id in sorted({(row.checkout or "", row.project_id or "") for row in applied}):
        ours = (repo_notes(checkout), agents_file(projects[project_id], checkout))
        changed = ask_git(checkout, "status", "--porcelain", "-z", "--no-renames", "-uall", "--", *ours) or ""
        uncommitted += [os.path.join(checkout, entry[3:]) for entry in changed.split("\0")[:-1]]
    vanished = []
    for row in (row for row in applied if has_vanished(store, row)):
        checkout = linked_checkout(store.home, projects[row.project_id or ""]) or ""
        note = os.path.join(repo_notes(checkout), f"{row.learning_id}.md")
        if not checkout or not ask_git(checkout, "log", "--all", "-1", "--format=%h", "--", note):
            vanished.append(row.id)
    folder = quarantine_folder(store.home)
    return LooseEnds(
        len(unprocessed_drafts(store)),
        [group.name for group in list_groups(store) if group.name and not group.linked],
        [os.path.join(folder, name) for name in names_in(folder, suffix=".jsonl")],
        uncommitted,
        vanished,
    )
