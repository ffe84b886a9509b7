"""Merging: a proposal's captures become evidence for a rule that says the same. Only a person asks for it."""

from sqlmodel import Session

from hub.errors import Refused
from hub.home.projects import Place
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.review.decisions import decide, deciding, mark_approved, related_to, route_as_seen
from hub.pipeline.review.replacing import chosen_rule, make_reinforcement
from hub.pipeline.write.apply import apply
from hub.pipeline.write.merges import give_evidence, remember_fields
from hub.store.database import Store
from hub.store.tables import Proposal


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
    Reopening the proposal takes the merge back.
    """
    with deciding(store, proposal_id, place) as (now, session, proposal):
        lifecycle.require(proposal, lifecycle.MERGE)
        where = route_as_seen(now, proposal, digest)
        related = related_to(now, session, proposal, where)
        mergeable = [rule for rule in related if rule.kind in ("learning", "proposal") and rule.relation != "conflict"]
        target = chosen_rule(proposal, mergeable, into or None)
        if target.upper().startswith("P-"):
            return _merge_proposals(session, proposal, find_proposal(session, target), actor)
        before = proposal.model_dump()
        make_reinforcement(now, proposal, target)
        remember_fields(proposal, before)
        mark_approved(now, session, proposal, actor)
    apply(store, [proposal.id], actor=actor, place=place).raise_first_failure()
    return proposal.id


def _merge_proposals(session: Session, proposal: Proposal, target: Proposal, actor: str) -> str:
    if target.id == proposal.id or target.merged_into or target.status == lifecycle.APPLIED:
        raise Refused("cannot_merge", f"{proposal.id} cannot be merged into {target.id}.", "Choose another.")
    give_evidence(session, proposal, target)
    decide(session, proposal, lifecycle.MERGE, actor, f"Merged into {target.id}.")
    return target.id
