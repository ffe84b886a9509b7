"""A proposal's life: its statuses, and the transitions between them. No other module sets a status."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hub.errors import Refused
from hub.home.clock import now_utc
from hub.pipeline.proposals.actions import ADD, UPDATE

if TYPE_CHECKING:
    from hub.store.tables import Proposal

PENDING = "draft"
APPROVED = "approved"
REJECTED = "rejected"
APPLIED = "applied"
FAILED = "failed"  # approved, but writing it went wrong
UNDONE = "undone"

STATUSES = (PENDING, APPROVED, REJECTED, APPLIED, FAILED, UNDONE)
OPEN = (PENDING, APPROVED, FAILED)  # still in the queue
BEFORE_ADOPTING = "before"  # in `adopts`: the fields that a lesson had until its reviewer chose to adopt a rule
BEFORE_CHECK = "check"  # in `before_merge`: the fields that it had until an approval gave it a check


@dataclass(frozen=True)
class Transition:
    sources: tuple[str, ...]
    target: str


# What a person does.
APPROVE = Transition((PENDING,), APPROVED)
REJECT = Transition(OPEN, REJECTED)
EDIT = Transition(OPEN, PENDING)
REOPEN = Transition((APPROVED, FAILED, REJECTED, UNDONE), PENDING)
APPLY = Transition((APPROVED, FAILED), APPLIED)
UNDO = Transition((APPLIED,), UNDONE)
MERGE = Transition((PENDING,), REJECTED)  # into another proposal
SPLIT = Transition((*OPEN, REJECTED, UNDONE), REJECTED)  # taken only if that leaves a reinforcement no evidence
PROMOTE = Transition((*OPEN, REJECTED, UNDONE), PENDING)  # Save as memory, which goes on to approve and apply

# What Chain does by itself. None of these leads to an approval.
HOLD_BACK = Transition((PENDING, REJECTED), REJECTED)  # the lesson was turned down before, or is worded elsewhere
WITHDRAW = Transition(OPEN, REJECTED)  # the rule that it is about is gone, or its captures are
WRITE = Transition((*APPLY.sources, APPLIED), APPLIED)  # from applied only if its note went with a worktree
FAIL = Transition(WRITE.sources, FAILED)
OUTDATE = Transition(WRITE.sources, PENDING)  # what it would write is no longer what was approved


def word_for(status: str) -> str:
    """Return what people call a status."""
    return "pending" if status == PENDING else status


def status_named(word: str) -> str:
    """Return the stored status for either of its names."""
    return PENDING if word == word_for(PENDING) else word


def next_command(status: str) -> str:
    """Return the `chain` command that takes a proposal out of this status."""
    return {PENDING: "approve", APPLIED: "undo"}.get(status, "reopen")


def require(proposal: Proposal, transition: Transition) -> None:
    """Refuse a transition that does not start from the proposal's status."""
    if proposal.status not in transition.sources:
        raise already_decided(proposal)


def already_decided(proposal: Proposal) -> Refused:
    state = word_for(proposal.status)
    if proposal.decided_by and proposal.status != UNDONE:
        state += f" by {proposal.decided_by}"
    remedy = f"`chain {next_command(proposal.status)} {proposal.id}` changes that."
    return Refused("already_decided", f"Proposal {proposal.id} is already {state}.", remedy)


def move(proposal: Proposal, transition: Transition, reason: str | None = None) -> None:
    """Take a transition, or refuse it. `reason` says why the proposal was rejected, or why it failed."""
    require(proposal, transition)
    proposal.status = transition.target
    proposal.reason = reason
    if transition is REOPEN:
        _forget_adopting(proposal)
    if transition.target == PENDING or transition is WITHDRAW:
        _forget_decision(proposal)
    elif transition.target == REJECTED:
        proposal.approved_digest = None
    elif transition.target == APPLIED:
        proposal.applied_at = now_utc()
    elif transition.target == UNDONE:
        proposal.applied_at = None
    if transition.target == PENDING:
        _forget_check(proposal, restore=transition is REOPEN)  # an edit goes on from what its author saw


def _forget_adopting(proposal: Proposal) -> None:
    if before := proposal.adopts.get(BEFORE_ADOPTING):
        proposal.adopts = {}
        for name, value in before.items():
            setattr(proposal, name, value)


def _forget_check(proposal: Proposal, *, restore: bool) -> None:
    """Take back the check that came with an approval. One that was suggested is a suggestion again."""
    kept = dict(proposal.before_merge)
    before = kept.pop(BEFORE_CHECK, {})
    proposal.before_merge = kept
    if restore:
        for name, value in before.items():
            setattr(proposal, name, value)


def chose_to_replace(proposal: Proposal) -> bool:
    """Whether it is a lesson of its own, which its reviewer had take a related rule's place."""
    if proposal.action != UPDATE or not proposal.related:
        return False
    if proposal.origin == "manual":  # an edit is never related to the rule that it edits
        return proposal.subject_id is None or any(entry["id"] == proposal.subject_id for entry in proposal.related)
    return proposal.origin in ("capture", "promotion")


def _forget_decision(proposal: Proposal) -> None:
    if chose_to_replace(proposal):
        # Replacing was a part of the approval, and is asked again with it.
        proposal.action = ADD
        proposal.subject_id = proposal.subject_file = proposal.replaced_text = proposal.replaced_file = None
    proposal.archived = False
    proposal.approved_digest = proposal.checkout = None
    proposal.decided_by = proposal.decided_at = None
