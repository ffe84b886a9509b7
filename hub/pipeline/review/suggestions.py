"""A proposal's suggested check. It binds nobody until a reviewer accepts it."""

from typing import Any

from hub.checks.clauses import parse_clauses
from hub.checks.levels import FOR_ACCEPTED_CHECK, stops
from hub.home.ids import derived_id
from hub.pipeline.assess.lessons import restate
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import REINFORCE, RETIRE, UPDATE
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.journal import pipeline_lock
from hub.pipeline.write.plan import subject_of
from hub.store.database import Store
from hub.store.tables import Proposal


def set_suggestion(store: Store, proposal_id: str, clauses: list[dict[str, Any]] | None, proof: dict[str, Any]) -> None:
    """Store a tested suggestion, or with None only the outcome of a test.

    It changes neither the digest nor the status. A proposal that was decided during the test is left alone.
    """
    with pipeline_lock(store), store.writing() as session:
        proposal = find_proposal(session, proposal_id)
        if proposal.status == lifecycle.PENDING:
            suggest(proposal, clauses, proof)


def suggest(proposal: Proposal, clauses: list[dict[str, Any]] | None, proof: dict[str, Any]) -> None:
    """Set the suggestion, for a caller that holds the lock and the transaction."""
    if proposal.action == RETIRE:
        return
    suggested = parse_clauses(clauses)
    is_news = bool(suggested) and suggested != proposal.check
    proposal.suggested_check = suggested if is_news else None
    proposal.check_proof = proof


def forget_suggestion(proposal: Proposal) -> None:
    proposal.suggested_check = None
    proposal.check_proof = {}


def accept_suggestion(now: Snapshot, proposal: Proposal) -> None:
    """Make the suggestion the proposal's check, at a level that stops a breach."""
    if proposal.action == REINFORCE:
        _turn_into_update(now, proposal)
    proposal.check = proposal.suggested_check
    proposal.suggested_check = None
    if not stops(proposal.enforce):
        proposal.enforce = FOR_ACCEPTED_CHECK.name


def _turn_into_update(now: Snapshot, proposal: Proposal) -> None:
    """Have a reinforcement replace its learning, as the note reads now, since only a new note can gain a check."""
    _, learning = subject_of(now, proposal, route(now, proposal))
    restate(proposal, learning)
    proposal.action = UPDATE
    proposal.origin = "reinforcement"  # so that editing it does not make it an addition
    proposal.learning_id = derived_id("L", proposal.id.encode())  # the same id as in the diff that was shown
