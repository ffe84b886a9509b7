"""Pipeline steps that only the pages and the API take: a logged reflect, and rejecting a selection."""

from collections.abc import Mapping

from hub.errors import HubError
from hub.home.text import counted
from hub.inbox.batches import Drained
from hub.inbox.reflect import reflect
from hub.pipeline.activity import record
from hub.pipeline.apply import Outcome
from hub.pipeline.review import reject
from hub.store.database import Store


def distill(store: Store, *, actor: str) -> Drained:
    drained = reflect(store.home)
    if drained.distilled:
        record(store, "reflect", actor, f"Distilled {counted(len(drained.distilled), 'capture')} into a draft.")
    for bad in drained.set_aside[:3]:
        record(store, "failure", actor, f"Set aside line {bad.line} of the inbox. {bad.cause}")
    return drained


def reject_many(store: Store, seen: Mapping[str, str | None], reason: str | None, *, actor: str) -> list[Outcome]:
    """Each id comes with the digest that was shown. It goes on past those that are refused."""
    outcomes = []
    for typed, digest in seen.items():
        try:
            outcomes.append(Outcome(reject(store, typed, reason, actor=actor, digest=digest), True))
        except HubError as error:
            outcomes.append(Outcome(typed, False, error=str(error), code=error.code))
    return outcomes
