"""An update that changes nothing is not approved. It would only restart the rule's record, and so hide a finding."""

from hub.errors import Refused
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.destinations.digest import digest
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.actions import UPDATE
from hub.pipeline.proposals.lifecycle import PENDING
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.plan import edited_line
from hub.store.tables import Proposal


def changes_nothing(now: Snapshot, proposal: Proposal, where: Route) -> bool:
    """Whether a pending update would write the rule, its line and its evidence as they are."""
    if proposal.status != PENDING or proposal.action != UPDATE or proposal.evidence_count or not proposal.subject_file:
        return False
    if proposal.origin.startswith("audit:stale:"):
        return False  # it drops the evidence that is gone
    for subject in now.index.with_id(proposal.subject_id or ""):
        as_it_is = about_learning(now, subject, UPDATE)
        if digest(as_it_is, route(now, as_it_is)) == digest(proposal, where):
            return edited_line(now, proposal.subject_file, subject) is None
    return False


def require_change(now: Snapshot, proposal: Proposal, where: Route) -> None:
    if changes_nothing(now, proposal, where):
        cause = f"Proposal {proposal.id} says what {proposal.subject_id} says already."
        raise Refused("nothing_changed", cause, "Edit it first, or reject it.")
