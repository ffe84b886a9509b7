"""A note as every door makes it: captured, proposed, and worded by the drafting model if one is set."""

from typing import Any

from hub.home.projects import Place
from hub.pipeline.intake.note import note
from hub.pipeline.review.rewording import draft_if_configured
from hub.pipeline.review.views import ProposalView
from hub.store.database import Store


def drafted_note(
    store: Store, text: str, place: Place, fields: dict[str, Any], *, drafter: str, hub_wide: bool = False
) -> ProposalView:
    """`fields` go into the capture, and `drafter` is who the activity log says asked the model."""
    view = note(store, text, None if hub_wide else place, **fields)
    return draft_if_configured(store, view.id, actor=drafter, place=place)
