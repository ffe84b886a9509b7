"""What is left of an apply or an undo that was killed. Anything may have happened to its files since."""

from hub.errors import Refused
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.lines import rule_changed
from hub.pipeline.write.moves import checkout_gone, has_lost_its_checkout
from hub.pipeline.write.steps import Put, Step, SwapLine, load_steps
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def check_remaining(now: Snapshot, proposal: Proposal, steps: list[Step], *, is_undo: bool) -> None:
    """Plan the steps that still change something, which refuses whatever a live run would."""
    if has_lost_its_checkout(now.home, proposal):
        raise checkout_gone(proposal, "")
    plan = WritePlan(now, proposal.checkout)
    for step in steps:
        before = plan.text(step.file)
        if step.take(before) == before:
            continue
        if not is_undo and _finds_nothing_to_swap(step, before):
            raise rule_changed(proposal, f"The rule that it replaces is no longer in {plan.label(step.file)}.")
        plan.add(step)
    if plan.steps and not is_undo and (blocked := route(now, proposal).blocked):
        raise blocked


def steps_back(now: Snapshot, proposal: Proposal, steps: list[Step], *, is_undo: bool) -> list[Step]:
    """Return the steps that take these back. Each changes nothing if its own step was never taken."""
    if has_lost_its_checkout(now.home, proposal):
        return []
    if is_undo:
        return [opposite for step in reversed(steps) if (opposite := step.opposite())]
    derived = [step.opposite() for step in reversed(steps) if isinstance(step, Put)]
    return [*derived, *load_steps(proposal.undo_steps)]


def may_take_back(now: Snapshot, proposal: Proposal, step: Step) -> bool:
    try:
        WritePlan(now, proposal.checkout).add(step)
    except Refused:
        return False
    return not _finds_nothing_to_swap(step, now.text(step.file))


def _finds_nothing_to_swap(step: Step, text: str | None) -> bool:
    return isinstance(step, SwapLine) and step.found_in(text or "") is None
