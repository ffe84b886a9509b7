"""What is left of an apply or an undo that was killed. Anything may have happened to its files since."""

import os

from hub.errors import Refused
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.steps import Put, Step, load_steps
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def check_remaining(now: Snapshot, proposal: Proposal, steps: list[Step], *, is_undo: bool) -> None:
    """Plan the steps that still change something, which refuses whatever a live run would."""
    if _has_lost_its_checkout(proposal):
        raise Refused("checkout_gone", f"The checkout {proposal.checkout} is gone.", "")
    plan = WritePlan(now, proposal.checkout)
    for step in steps:
        before = plan.text(step.file)
        if step.take(before) != before:
            plan.add(step)
    if plan.steps and not is_undo and (blocked := route(now, proposal).blocked):
        raise blocked


def steps_back(proposal: Proposal, steps: list[Step], *, is_undo: bool) -> list[Step]:
    """Return the steps that take these back. Each changes nothing if its own step was never taken."""
    if _has_lost_its_checkout(proposal):
        return []
    if is_undo:
        return [opposite for step in reversed(steps) if (opposite := step.opposite())]
    derived = [step.opposite() for step in reversed(steps) if isinstance(step, Put)]
    return [*derived, *load_steps(proposal.undo_steps)]


def _has_lost_its_checkout(proposal: Proposal) -> bool:
    return proposal.checkout is not None and not os.path.isdir(proposal.checkout)
