"""Bringing a proposal back to review, whatever was decided on it and whatever has happened since."""

import os
from collections.abc import Iterator
from contextlib import suppress

from sqlmodel import Session

from hub.errors import HubError
from hub.knowledge.events import events_file
from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.assess.rechecking import recheck
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.records import evidence_for
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.journal import write_from_notes
from hub.pipeline.write.merges import take_back_merge
from hub.pipeline.write.steps import Cite, CiteInEvents
from hub.pipeline.write.subjects import outlive_subject
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Proposal


def bring_back(now: Snapshot, session: Session, proposal: Proposal, actor: str) -> None:
    """Make it pending, for a caller that holds the lock and the transaction. That takes back a merge too."""
    lifecycle.move(proposal, lifecycle.REOPEN)
    holders = take_back_merge(now, session, proposal)
    outlive_subject(now, session, proposal)
    recheck(now, session, [proposal])
    store_risk(now, session, holders)
    log(session, "reopen", actor, proposal.summary, proposal)
    for holder in holders:
        if holder.status == lifecycle.APPLIED:
            _withdraw_citations(now, session, proposal, holder)


def _withdraw_citations(now: Snapshot, session: Session, proposal: Proposal, holder: Proposal) -> None:
    """Have the holder's rule no longer cite the captures that it gave back.

    It is safe to take twice, so it needs no journal. A note that is out of reach is no reason to keep the merge.
    """
    captures = [row.capture_id for row in evidence_for(session, [proposal])[proposal.id]]
    with suppress(HubError):
        plan = WritePlan(now, holder.checkout)
        for file in _versions(now, holder.note_file):
            plan.add(Cite(file, remove=captures))
            if plan.text(events_file(file)):
                plan.add(CiteInEvents(events_file(file), remove=captures))
        write_from_notes(now.home, plan)


def _versions(now: Snapshot, file: str | None) -> Iterator[str]:
    """Yield the note, and those beside it that have replaced it and so took its citations along."""
    seen = set()
    while file and file not in seen and (note := now.note(file)):
        seen.add(file)
        yield file
        file = os.path.join(os.path.dirname(file), f"{note.superseded_by}.md") if note.superseded_by else None
