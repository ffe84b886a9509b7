"""Bringing a proposal back to review, whatever was decided on it and whatever has happened since."""

from sqlmodel import Session

from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.assess.rechecking import recheck
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.merges import take_back_merge
from hub.pipeline.write.subjects import outlive_subject
from hub.store.tables import Proposal


def bring_back(now: Snapshot, session: Session, proposal: Proposal, actor: str) -> None:
    """Make it pending, for a caller that holds the lock and the transaction. That takes back a merge too."""
    lifecycle.move(proposal, lifecycle.REOPEN)
    holders = take_back_merge(now, session, proposal)
    outlive_subject(now, session, proposal)
    recheck(now, session, [proposal])
    store_risk(now, session, holders)
    log(session, "reopen", actor, proposal.summary, proposal)
