"""Merging: a proposal's captures become evidence for a rule that says the same. Only a person asks for it."""

from sqlalchemy import update
from sqlmodel import Session, col

from hub.errors import Refused
from hub.home.projects import Place
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import REINFORCE
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.review.decisions import decide, deciding, mark_approved, related_to, route_as_seen
from hub.pipeline.review.replacing import chosen_rule, own_learning
from hub.pipeline.write.apply import apply
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal

# What stays its own when a proposal becomes a reinforcement.
_KEPT_BY_A_MERGE = {
    "id",
    "number",
    "created_at",
    "origin",
    "found_by",
    "lesson_key",
    "own_words",
    "evidence_count",
    "rank",
    "status",
}


def merge(
    store: Store,
    proposal_id: str,
    into: str | None = None,
    *,
    actor: str,
    digest: str | None = None,
    place: Place | None = None,
) -> str:
    """Make a proposal evidence for a related one, or a reinforcement of a related learning.

    Return the proposal that now holds the evidence. The same act approves and applies a reinforcement.
    """
    with deciding(store, proposal_id, place) as (now, session, proposal):
        lifecycle.require(proposal, lifecycle.MERGE)
        where = route_as_seen(now, proposal, digest)
        related = related_to(now, session, proposal, where)
        mergeable = [rule for rule in related if rule.kind in ("learning", "proposal") and rule.relation != "conflict"]
        target = chosen_rule(proposal, mergeable, into or None)
        if target.upper().startswith("P-"):
            return _merge_proposals(session, proposal, find_proposal(session, target), actor)
        reinforcement = about_learning(now, own_learning(now, target), REINFORCE)
        for name in Proposal.model_fields.keys() - _KEPT_BY_A_MERGE:
            setattr(proposal, name, getattr(reinforcement, name))
        mark_approved(now, session, proposal, actor)
    apply(store, [proposal.id], actor=actor, place=place).raise_first_failure()
    return proposal.id


def _merge_proposals(session: Session, proposal: Proposal, target: Proposal, actor: str) -> str:
    if target.id == proposal.id or target.merged_into or target.status == lifecycle.APPLIED:
        raise Refused("cannot_merge", f"{proposal.id} cannot be merged into {target.id}.", "Choose another.")
    its_evidence = update(Evidence).where(col(Evidence.proposal_id) == proposal.id)
    session.exec(its_evidence.values(proposal_id=target.id))
    target.evidence_count += proposal.evidence_count
    target.rank += max(proposal.rank, 0)
    proposal.evidence_count = 0
    proposal.merged_into = target.id
    decide(session, proposal, lifecycle.MERGE, actor, f"Merged into {target.id}.")
    return target.id
