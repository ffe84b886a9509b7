"""Keeps what is stored about a proposal's wording (noise, dangers, neighbours, risk, rank) in step with it."""

from collections.abc import Sequence

from sqlmodel import Session

from hub.home.progress import Progress, silently
from hub.inbox.finders import MODEL
from hub.judge.noise import noise_reasons
from hub.judge.risk import dangers
from hub.pipeline.assess.comparison import find_relations
from hub.pipeline.assess.relations import current_relations, neighbours_of
from hub.pipeline.assess.risk import assess
from hub.pipeline.destinations.routing import keep_destination, route
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Evidence, Proposal

_NOISE_PENALTY = 1_000_000  # below every real lesson, however often it is repeated
_WEIGHTS = {"correction": 4, "failure": 3}
_OTHER_WEIGHT = 2
_REPEAT_WEIGHT = 3


def judge_wording(
    now: Snapshot, session: Session, proposals: Sequence[Proposal], progress: Progress = silently
) -> list[Proposal]:
    """Judge new or reworded proposals in a reading session. Return all that changed, for the caller to save."""
    worded = [proposal for proposal in proposals if proposal.action in NEW_WORDING]
    noises = noise_reasons(now.home, [proposal.summary for proposal in worded])
    for proposal, noise in zip(worded, noises, strict=True):
        # A model that found a lesson has judged it for noise already, and in any language.
        is_a_rule = proposal.found_by == MODEL or bool(proposal.adopts)
        _set_noise(proposal, None if is_a_rule else noise)
        proposal.dangers = dangers(proposal.summary)
    changed = {proposal.id: proposal for proposal in proposals}
    with session.no_autoflush:
        for proposal_id, related in find_relations(now, session, worded, progress).items():
            if proposal_id not in changed:
                changed[proposal_id] = session.get_one(Proposal, proposal_id)
            changed[proposal_id].related = related
        store_risk(now, session, list(changed.values()))
    return list(changed.values())


def store_risk(now: Snapshot, session: Session, proposals: Sequence[Proposal]) -> None:
    """Store each one's risk, and the destination that it was assessed for."""
    others = neighbours_of(session, proposals) | {proposal.id: proposal for proposal in proposals}
    for proposal in proposals:
        where = route(now, proposal)
        keep_destination(proposal, where)
        related = current_relations(now, proposal, where, others)
        proposal.risk_level = assess(now, proposal, where, related).level


def count_evidence(proposal: Proposal, event: str) -> None:
    """Count one more capture, and raise the rank: repeated corrections come first, and single notes last."""
    proposal.evidence_count += 1
    proposal.rank += _WEIGHTS.get(event, _OTHER_WEIGHT)
    if proposal.evidence_count > 1:
        proposal.rank += _REPEAT_WEIGHT


def recount_evidence(proposal: Proposal, evidence: Sequence[Evidence]) -> None:
    """Set the count and the rank afresh, after evidence has moved."""
    proposal.evidence_count = 0
    proposal.rank = -_NOISE_PENALTY if proposal.noise else 0
    for row in evidence:
        count_evidence(proposal, row.event)


def _set_noise(proposal: Proposal, noise: str | None) -> None:
    if proposal.noise:
        proposal.rank += _NOISE_PENALTY
    if noise:
        proposal.rank -= _NOISE_PENALTY
    proposal.noise = noise
