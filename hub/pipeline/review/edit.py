"""Editing a proposal. Any change makes it pending again, because approval is bound to what was reviewed."""

from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from hub.errors import Refused
from hub.home.destinations import HUB
from hub.home.projects import Place
from hub.pipeline.assess.assessment import judge_wording, store_risk
from hub.pipeline.destinations.digest import digest
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.records import follow_wording
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.changes import Changes, change_fields
from hub.pipeline.review.check_fit import still_fits
from hub.pipeline.review.decisions import deciding, related_to, route_as_seen
from hub.pipeline.review.suggestions import forget_suggestion
from hub.pipeline.review.views import ProposalView
from hub.store.database import Store
from hub.store.tables import Proposal


@dataclass(frozen=True)
class Reworded:
    """What a model made of a proposal. It may word it, and never place it."""

    record: dict[str, Any]  # kept as `drafting`: a suggested scope, or why it fell back
    model: str | None = None  # set if the summary is the model's
    rationale: str | None = None
    category: str | None = None
    needs_rewording: bool = False


def edit(
    store: Store,
    proposal_id: str,
    changes: Changes,
    *,
    actor: str,
    digest: str | None = None,
    reworded: Reworded | None = None,
    place: Place | None = None,
) -> str:
    """Change a proposal, and return its id. `digest` is what the reviewer saw."""
    with deciding(store, proposal_id, place) as (now, session, proposal):
        require_editable(proposal)
        where = route_as_seen(now, proposal, digest)
        dangers_before = _dangers(now, session, proposal, where)
        revise(now, session, proposal, changes)
        if reworded:
            _keep_rewording(proposal, reworded, dangers_before)
            store_risk(now, session, [proposal])
    return proposal.id


def require_editable(proposal: Proposal | ProposalView) -> None:
    if proposal.status not in lifecycle.EDIT.sources:
        remedy = f"`chain {lifecycle.next_command(proposal.status)} {proposal.id}` comes first."
        raise Refused("already_decided", f"Proposal {proposal.id} is already {proposal.status}.", remedy)


def suggested_changes(view: ProposalView) -> Changes | None:
    """Return the edit that accepts a proposal's suggested reach, if it has one."""
    if view.suggests_everywhere:
        return Changes(destination=HUB.name)
    if view.suggested_scope:
        return Changes(scope=view.suggested_scope.lists())
    return None


def revise(now: Snapshot, session: Session, proposal: Proposal, changes: Changes) -> None:
    """Change a proposal and judge it again, for a caller that holds the lock and the transaction."""
    old_summary = proposal.summary
    old_digest = digest(proposal, route(now, proposal))
    change_fields(now, proposal, changes)
    where = route(now, proposal)
    if digest(proposal, where) == old_digest:
        return
    if proposal.action not in NEW_WORDING:
        remedy = f"To change the learning itself, run `chain edit {proposal.subject_id}`."
        raise Refused("not_editable", f"A proposal to {proposal.action} has nothing to edit.", remedy)
    lifecycle.move(proposal, lifecycle.EDIT)
    is_reworded = proposal.summary != old_summary
    if is_reworded:
        proposal.needs_rewording = False
        if not still_fits(proposal.suggested_check or [], old_summary, proposal.summary):
            forget_suggestion(proposal)
    if proposal.extraction and (is_reworded or changes.repo or changes.destination == HUB.name):
        # The model compared other words, or with another project's rules.
        proposal.extraction = proposal.extraction | {"compared": False}
    follow_wording(proposal, where.project)
    judge_wording(now, session, [proposal])


def _dangers(now: Snapshot, session: Session, proposal: Proposal, where: Route) -> list[str]:
    dangers = list(proposal.dangers)
    for rule in related_to(now, session, proposal, where):
        if rule.relation == "conflict":
            dangers.append(f"As it was first worded, it conflicts with {rule.id}.")
    return dangers


def _keep_rewording(proposal: Proposal, reworded: Reworded, dangers_before: list[str]) -> None:
    proposal.drafting = reworded.record
    proposal.needs_rewording = reworded.needs_rewording
    proposal.rationale = reworded.rationale or proposal.rationale
    proposal.category = reworded.category or proposal.category
    if reworded.model:
        proposal.reworded_by = reworded.model
        proposal.dangers = list(dict.fromkeys(dangers_before + proposal.dangers))  # a model cannot lower the risk
