"""Drafting on demand: a proposal is reworded, and the check that comes with the wording is tested."""

from hub.home.projects import Place
from hub.llm.models import configured_model
from hub.pipeline.intake.check_trial import suggest_checks
from hub.pipeline.review.rewording import reword_proposal
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store


def draft_proposal(store: Store, proposal_id: str, *, actor: str, place: Place | None = None) -> ProposalView:
    view = reword_proposal(store, proposal_id, actor=actor, place=place)
    asked_model = None if view.drafting.get("fallback") else configured_model(store.home, "draftRule")
    suggest_checks(store, [view.id], place, asked_model=asked_model)
    return get_proposal(store, view.id, place=place)
