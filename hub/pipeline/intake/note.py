"""A note: a mistake is captured and its proposal made at once, past the inbox."""

from typing import Any

from hub.home.projects import Place
from hub.inbox.batches import archive_at_once
from hub.inbox.capture import make_capture
from hub.pipeline.intake.generate import generate
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store
from hub.store.tables import Evidence


def note(store: Store, text: str, place: Place | None, **fields: Any) -> ProposalView:
    """Returns the proposal that holds it: a new one, or the one that this lesson has had before."""
    given = {"event": "correction", "destination": None if store.is_team else "repo", "story": True}
    capture = make_capture(store.home, given | fields | {"summary": text}, place)
    generate(store, only=archive_at_once(store.home, [capture]), place=place)
    with store.reading() as session:
        proposal_id = session.get_one(Evidence, capture["id"]).proposal_id
    return get_proposal(store, proposal_id, place=place)
