"""Having the model read transcripts from a page: first who would get what, then one bounded run."""

import hashlib
from dataclasses import dataclass

from hub.errors import Refused
from hub.home.paths import Home
from hub.home.text import counted
from hub.llm.models import Model, configured_model, describe
from hub.pipeline.intake.extract.run import Extracted, extract
from hub.pipeline.intake.extract.unread import Unread, unread_turns
from hub.pipeline.intake.scan import Selection
from hub.pipeline.proposals.activity import record
from hub.server.remedies import without_commands
from hub.store.database import Store

_MOST_CALLS = 3  # the browser waits for them


@dataclass(frozen=True)
class Offer:
    model: Model
    recipient: str
    unread: Unread

    @property
    def account(self) -> str:
        return self.unread.account(self.recipient)

    @property
    def digest(self) -> str:
        """What consent is bound to, so that a reload or a changed setting sends nothing that was not shown."""
        shown = [self.recipient, *sorted(turn.id for turn in self.unread.turns)]
        return hashlib.sha256("\n".join(shown).encode()).hexdigest()[:16]


def offer_turns(home: Home) -> Offer:
    model = configured_model(home, "findLessons")
    if model is None:
        raise Refused("no_model", "No model is set to find lessons.", "Name one in Settings, under Models.")
    recipient = describe(model)
    return Offer(model, recipient, unread_turns(Selection(home, linked_only=True), most_calls=_MOST_CALLS))


def send_turns(store: Store, offer: Offer, actor: str) -> Extracted:
    """Run the model, and tell Activity who sent what where."""
    try:
        result = extract(store, offer.model, offer.unread, wait=False)
    except BlockingIOError:
        raise Refused("scan_under_way", "A model is reading already.", "Try again when it has finished.") from None
    read = counted(result.read, "turn")
    outcome = f"Asked {offer.recipient}. It read {read} and found {counted(len(result.findings), 'rule')}."
    causes = dict.fromkeys(failure.cause for failure in result.failures)
    remarks = without_commands(" ".join(result.remarks()))
    record(store, "failure" if causes else "scan", actor, " ".join([outcome, *causes, remarks]).strip())
    return result
