"""Merging: a proposal's captures become evidence for a rule that says the same. Only a person asks for it."""

from sqlalchemy import update as update_rows
from sqlmodel import Session, col

from hub.errors import Refused
from hub.home.projects import Place
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.assess.relations import current_relations, neighbours_of
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.review.decisions import (
    check_digest,
    chosen_rule,
    deciding,
    expect_status,
    mark_approved,
    own_learning,
    record_decision,
)
from hub.pipeline.write.apply import apply
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal

_KEPT_BY_A_MERGE = {
    *("id", "number", "created_at", "origin", "found_by"),
    *("lesson_key", "own_words", "evidence_count", "rank"),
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

    Returns the proposal that now holds the evidence. The same act approves and applies a reinforcement.
    """
    with deciding(store, proposal_id, place) as (now, session, proposal):
        expect_status(proposal, ("draft",))
        where = route(now, proposal)
        check_digest(proposal, where, digest)
        related = current_relations(now, proposal, where, neighbours_of(session, [proposal]))
        mergeable = [rule for rule in related if rule.kind in ("learning", "proposal") and rule.relation != "conflict"]
        target = chosen_rule(proposal, mergeable, into or True)
        if target.upper().startswith("P-"):
            return _merge_proposals(session, proposal, find_proposal(session, target), actor)
        model = about_learning(now, own_learning(now, target), "reinforce")
        for name in Proposal.model_fields.keys() - _KEPT_BY_A_MERGE:
            setattr(proposal, name, getattr(model, name))
        mark_approved(now, session, proposal, actor)
    apply(store, [proposal.id], actor=actor, place=place).raise_first_failure()
    return proposal.id


def _merge_proposals(session: Session, proposal: Proposal, target: Proposal, actor: str) -> str:
    if target.id == proposal.id or target.merged_into or target.status == "applied":
        raise Refused("cannot_merge", f"{proposal.id} cannot be merged into {target.id}.", "Choose another.")
    session.exec(update_rows(Evidence).where(col(Evidence.proposal_id) == proposal.id).values(proposal_id=target.id))
    target.evidence_count += proposal.evidence_count
    target.rank += max(proposal.rank, 0)
    proposal.evidence_count, proposal.merged_into = 0, target.id
    record_decision(session, proposal, "rejected", actor, f"Merged into {target.id}.")
    return target.id
