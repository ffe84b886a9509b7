"""What a reviewer asks of checks: proof for one that they wrote, and a suggestion for a rule that has none."""

from dataclasses import replace
from typing import Any, cast

from sqlmodel import col, select

from hub.errors import Refused
from hub.home.projects import Place
from hub.inbox.record import Capture
from hub.knowledge.learning import Learning
from hub.pipeline.intake.check_trial import prove, suggest_for_learning
from hub.pipeline.proposals.snapshot import snapshot
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.edit import edit
from hub.pipeline.review.replacing import own_learning
from hub.pipeline.review.rules import pending_edit
from hub.pipeline.review.suggestions import set_suggestion
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence


def edit_and_prove(
    store: Store, proposal_id: str, changes: Changes, *, actor: str, digest: str | None, place: Place
) -> ProposalView:
    """Change a proposal, and try any check that it was given on the project's history."""
    edited = edit(store, proposal_id, changes, actor=actor, digest=digest, place=place)
    return proved(store, edited, changes, place)


def proved(store: Store, proposal_id: str, changes: Changes, place: Place) -> ProposalView:
    """Return a proposal that was just changed, with the proof of its new check. The check stays whatever that says."""
    view = get_proposal(store, proposal_id, place=place)
    if not changes.check or not view.check or view.suggested_check or view.check_proof.get("clauses") == view.check:
        return view
    proof = prove(store, view.id, view.check, "person")
    set_suggestion(store, view.id, None, proof)
    return replace(view, check_proof=proof)


def rule_in_force(store: Store, learning_id: str, place: Place) -> Learning:
    with snapshot(store, place) as now:
        return own_learning(now, learning_id)


def suggestion_for(store: Store, learning: Learning) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Return a tested check for a rule in force, and its proof. Refuse if there is none."""
    cited = [citation.capture for citation in learning.evidence if citation.capture]
    captures: list[Capture] = []
    with store.reading() as session:
        for chunk in in_chunks(cited):
            rows = session.exec(select(Evidence).where(col(Evidence.capture_id).in_(chunk)))
            captures += [cast(Capture, row.capture) for row in rows]
    found = suggest_for_learning(store, learning, captures)
    if found is None or found[0] == list(learning.check):
        cause = f"Chain has no {'other ' if learning.check else ''}check to suggest for {learning.id}."
        raise Refused("no_suggestion", cause, f"Write one in the form, or with `chain edit {learning.id} --check`.")
    return found


def propose_check(store: Store, learning_id: str, place: Place) -> ProposalView:
    """Return a pending update of a rule in force, with a check suggested for it."""
    learning = rule_in_force(store, learning_id, place)
    clauses, proof = suggestion_for(store, learning)
    with pending_edit(store, learning.id, place=place) as proposal_id:
        set_suggestion(store, proposal_id, clauses, proof)
    return get_proposal(store, proposal_id, place=place)
