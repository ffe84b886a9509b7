"""What would go with a rule in force. A page shows that before the rule is edited or retired, and sends its digest."""

from collections.abc import Iterable
from dataclasses import dataclass

from hub.errors import Refused
from hub.home.projects import Place
from hub.knowledge.learning import Learning
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.destinations.digest import digest
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.actions import RETIRE
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.replacing import own_learning
from hub.pipeline.write.exports import plan_own_exports_to_go
from hub.pipeline.write.plan import plan_without_exports
from hub.pipeline.write.shown import plan_digest
from hub.store.database import Store


@dataclass(frozen=True)
class Retirement:
    diff: str  # empty if its files cannot be written, which the attempt explains
    digest: str  # of the rule, and of its line as that now reads


def preview_retirement(store: Store, learning: Learning, place: Place | None) -> Retirement:
    with snapshot(store, place) as now:
        return _preview(now, learning)


def preview_retirements(store: Store, learning_ids: Iterable[str], place: Place | None) -> dict[str, Retirement]:
    with snapshot(store, place) as now:
        return {each: _preview(now, now.index.get(each)) for each in learning_ids}


def require_rule_seen(now: Snapshot, learning_id: str, seen: str | None) -> None:
    """Refuse if the rule or its line has changed since the digest `seen` was shown. None says that none was."""
    if seen and seen != _preview(now, own_learning(now, learning_id)).digest:
        cause = "This rule changed after the page showed it, so nothing was done."
        raise Refused("outdated_digest", cause, "Look at it again.")


def _preview(now: Snapshot, learning: Learning) -> Retirement:
    proposal = about_learning(now, learning, RETIRE)
    where = route(now, proposal)
    try:
        plan = plan_without_exports(now, proposal, where, [])
        plan_own_exports_to_go(plan, learning.id)
    except Refused:
        return Retirement("", digest(proposal, where))
    return Retirement(plan.diff(), plan_digest(proposal, where, plan))
