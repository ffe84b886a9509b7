"""What a reviewer may choose in approving. A choice only changes the proposal, so a copy shows what it would write."""

from dataclasses import dataclass

from hub.errors import Invalid
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.adopting import make_adoption
from hub.pipeline.review.replacing import make_update
from hub.pipeline.review.suggestions import accept_suggestion
from hub.store.tables import Proposal


@dataclass(frozen=True)
class Choice:
    """`update` and `adopt` name a related rule, or with True take the closest."""

    update: bool | str = False  # replace it
    adopt: bool | str = False  # adopt a hand-written one, in place of a second copy
    append: bool = False  # keep both
    with_check: bool = False  # accept the suggested check

    def __post_init__(self) -> None:
        if self.update and self.append:
            raise Invalid("update_and_append", "A rule cannot be both replaced and kept.", "Give `update` or `append`.")
        if self.adopt and (self.update or self.append):
            raise Invalid("adopt_and_other", "Adopting a rule writes no other.", "Give `adopt` by itself.")


def make_choice(now: Snapshot, proposal: Proposal, related: list[Related], choice: Choice) -> None:
    if choice.with_check and proposal.suggested_check:
        accept_suggestion(now, proposal)
    if choice.update:
        make_update(now, proposal, route(now, proposal), related, _named(choice.update))
    elif choice.adopt:
        make_adoption(now, proposal, route(now, proposal), related, _named(choice.adopt))


def as_chosen(now: Snapshot, proposal: Proposal, related: list[Related], choice: Choice) -> Proposal:
    """Return a copy that has taken the choice, and is never stored."""
    copy = Proposal(**{name: getattr(proposal, name) for name in Proposal.model_fields})
    make_choice(now, copy, related, choice)
    return copy


def _named(given: bool | str) -> str | None:
    return given if isinstance(given, str) else None
