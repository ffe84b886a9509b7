"""The digest of what a reviewer was shown: the proposal, and every line that its plan adds or removes."""

import hashlib
import json
from dataclasses import asdict

from hub.knowledge.events import attributes_file
from hub.pipeline.destinations.digest import digest
from hub.pipeline.destinations.route import Route
from hub.pipeline.write.steps import ListSkill, Put, Step
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal

_SURROUNDINGS = ("above", "below", "before_id")


def plan_digest(proposal: Proposal, where: Route, plan: WritePlan) -> str:
    """Return a digest that changes with anything that the plan writes or removes.

    The lines around a change are left out, and so is what only follows from the notes, such as an export. Else
    approving one card would outdate every other that goes to the same file.
    """
    steps = [_described(step) for step in plan.steps if not _only_follows(step)]
    return short_hash([digest(proposal, where), steps])


def short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _described(step: Step) -> list[object]:
    fields = {name: value for name, value in asdict(step).items() if name not in _SURROUNDINGS}
    return [type(step).__name__, fields]


def _only_follows(step: Step) -> bool:
    return isinstance(step, Put | ListSkill) or step.file == attributes_file(step.file)
