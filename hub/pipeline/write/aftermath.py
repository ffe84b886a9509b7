"""What follows any decision: derived state catches up with it."""

import os
from collections.abc import Sequence

from sqlmodel import Session, col, select

from hub.home.projects import Place
from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.assess.relations import neighbours_of
from hub.pipeline.assess.risk import MEDIUM
from hub.pipeline.proposals.lifecycle import OPEN
from hub.pipeline.proposals.records import tell_hooks
from hub.pipeline.proposals.settled import share_decisions
from hub.pipeline.proposals.snapshot import snapshot
from hub.pipeline.write.diffs import starts_with_new_file
from hub.pipeline.write.journal import bring_into_force
from hub.pipeline.write.reflections import archive_decided
from hub.pipeline.write.subjects import follow_subjects
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence, Proposal


def catch_up(store: Store, proposal_ids: Sequence[str], notes: Sequence[str] = (), place: Place | None = None) -> None:
    """Update delivery, waiting proposals, reflections and the hooks' count. `notes` were written or removed."""
    bring_into_force(store.home, notes, place)
    if notes:
        follow_subjects(store, place, only=[os.path.splitext(os.path.basename(note))[0] for note in notes])
    reflections: set[str] = set()
    with snapshot(store, place) as now, store.writing() as session:
        for ids in in_chunks(proposal_ids):
            sources = select(Evidence.draft).where(col(Evidence.proposal_id).in_(ids))
            reflections.update(session.exec(sources.distinct()))
            decided = session.exec(select(Proposal).where(col(Proposal.id).in_(ids))).all()
            store_risk(now, session, _affected_by(session, decided))
    share_decisions(store, proposal_ids)
    archive_decided(store, reflections)
    tell_hooks(store)


def _affected_by(session: Session, decided: Sequence[Proposal]) -> list[Proposal]:
    """Return the open proposals whose risk may have changed with these."""
    affected = [*decided, *neighbours_of(session, decided).values()]
    new_assets = {row.asset for row in decided if starts_with_new_file(row.applied_diff)}
    if new_assets:
        sharing = select(Proposal).where(col(Proposal.status).in_(OPEN), col(Proposal.asset).in_(new_assets))
        affected += session.exec(sharing.where(Proposal.risk_level == MEDIUM))
    return [row for row in affected if row.status in OPEN]
