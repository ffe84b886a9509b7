"""What a reviewer may choose in approving. A choice only changes the proposal, so a copy shows what it would write."""

from collections.abc import Sequence
from dataclasses import dataclass

from hub.errors import Invalid, Refused
from hub.home.text import one_line, shorten
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.actions import ADD, UPDATE
from hub.pipeline.proposals.lifecycle import BEFORE_CHECK, PENDING
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.adopting import make_adoption
from hub.pipeline.review.replacing import make_update
from hub.pipeline.review.suggestions import accept_suggestion
from hub.pipeline.write.shown import plan_digest, short_hash
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal

# A reinforcement becomes an update to gain a check, which changes the last three.
_CHANGED_WITH_A_CHECK = ("check", "suggested_check", "enforce", "action", "origin", "learning_id")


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


class ChoiceNeeded(Refused):
    """A rule in force repeats or contradicts the proposal, which waits with its options."""

    def __init__(self, proposal: Proposal, rule: Related) -> None:
        verb = "conflicts with" if rule.relation == "conflict" else "says the same as"
        cause = f"Proposal {proposal.id} {verb} {rule.id}: “{shorten(rule.summary, 200)}”."
        remedy = "Give --append to keep both, or --update to replace that rule."
        if proposal.action != ADD:
            remedy = "Give --append to keep both."
        elif rule.kind == "bullet" and rule.relation == "same" and proposal.project_name:
            remedy = f"Give --adopt to keep just the rule that is written. {remedy}"
        super().__init__("choice_needed", cause, remedy)
        self.proposal_id = proposal.id


def contested(now: Snapshot, proposal: Proposal, related: list[Related]) -> list[Related]:
    """Return the rules about which approving the proposal has to choose."""
    if proposal.status != PENDING:
        return []
    in_force = [rule for rule in related if rule.needs_choice]
    if proposal.action == ADD:
        return in_force
    if proposal.subject_id and changes_words(now, proposal):
        return [rule for rule in in_force if rule.relation == "conflict"]
    return []


def changes_words(now: Snapshot, proposal: Proposal) -> bool:
    """Whether it puts other words in a rule's place, and does not only give it a check or a scope."""
    if proposal.action != UPDATE:
        return False
    subject = now.note(proposal.subject_file) if proposal.subject_file else None
    return subject is None or one_line(subject.summary) != proposal.summary


def shown_digest(chosen: Proposal, where: Route, plan: WritePlan, beside: Sequence[Related]) -> str:
    """Return the digest of a choice: what it writes, and then the rules that it was made beside."""
    written = plan_digest(chosen, where, plan)
    if not beside:
        return written
    return f"{written}-{short_hash(sorted(rule.summary for rule in beside))}"


def digest_of_plan(shown: str) -> str:
    """Return the part of a choice's digest that still holds once the choice is made."""
    return shown.partition("-")[0]


def make_choice(now: Snapshot, proposal: Proposal, related: list[Related], choice: Choice) -> None:
    before = {name: getattr(proposal, name) for name in _CHANGED_WITH_A_CHECK}
    if choice.with_check and proposal.suggested_check:
        accept_suggestion(now, proposal)
    if choice.update:
        make_update(now, proposal, route(now, proposal), related, _named(choice.update))
    elif choice.adopt:
        make_adoption(now, proposal, route(now, proposal), related, _named(choice.adopt))
    if proposal.check != before["check"]:  # accepted, or taken over from the rule that it replaces
        proposal.before_merge = proposal.before_merge | {BEFORE_CHECK: before}


def as_chosen(now: Snapshot, proposal: Proposal, related: list[Related], choice: Choice) -> Proposal:
    """Return a copy that has taken the choice, and is never stored."""
    copy = copy_of(proposal)
    make_choice(now, copy, related, choice)
    return copy


def copy_of(proposal: Proposal) -> Proposal:
    return Proposal(**{name: getattr(proposal, name) for name in Proposal.model_fields})


def _named(given: bool | str) -> str | None:
    return given if isinstance(given, str) else None
