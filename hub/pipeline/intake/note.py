"""A note: a mistake is captured and its proposal made at once, past the inbox."""

from typing import Any

from hub.home import destinations
from hub.home.projects import Place
from hub.inbox.batches import archive_at_once
from hub.inbox.capture import make_capture
from hub.pipeline.intake.check_trial import suggest_checks
from hub.pipeline.intake.generate import generate
from hub.pipeline.review.rewording import reword_if_configured
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store
from hub.store.tables import Evidence


def reworded_note(
    store: Store, text: str, place: Place, fields: dict[str, Any], *, drafter: str, hub_wide: bool = False
) -> ProposalView:
    """Capture a mistake, propose it, and have a model reword it if one is set.

    `fields` go into the capture, and `drafter` is who the activity log says asked the model.
    Return the proposal that holds the lesson, which may be one that it has had before.
    """
    proposal_id = _propose(store, text, None if hub_wide else place, fields)
    reword_if_configured(store, proposal_id, actor=drafter, place=place)
    suggest_checks(store, [proposal_id], place)
    return get_proposal(store, proposal_id, place=place)


def _propose(store: Store, text: str, place: Place | None, fields: dict[str, Any]) -> str:
    given = {"event": "correction", "destination": _destination(store, place), "story": True}
    capture = make_capture(store.home, given | fields | {"summary": text}, place)
    generate(store, only=archive_at_once(store.home, [capture]), place=place)
    with store.reading() as session:
        return session.get_one(Evidence, capture["id"]).proposal_id


def _destination(store: Store, place: Place | None) -> str | None:
    """Return the repository, unless a person has said that the project's rules stay private."""
    is_private = place is not None and place.project and place.project.destination == destinations.MEMORY.name
    return None if store.is_team or is_private else destinations.REPO.name
