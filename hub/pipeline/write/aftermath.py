"""What follows any decision: derived state catches up with it."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import col, select

from hub.delivery.table import publish
from hub.errors import HubError
from hub.home.projects import Place
from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.assess.relations import neighbours_of
from hub.pipeline.proposals.records import tell_hooks
from hub.pipeline.proposals.snapshot import snapshot
from hub.pipeline.write.reflections import archive_decided
from hub.store.database import Store, in_chunks
from hub.store.tables import OPEN, Evidence, Proposal


def catch_up(store: Store, proposal_ids: Sequence[str], notes: Sequence[str] = (), place: Place | None = None) -> None:
    """`notes` are the note files that were written or removed."""
    if notes:
        # The decision stands even if the cache cannot be written; the next refresh brings it in.
        with suppress(HubError, OSError, sqlite3.Error):
            publish(store.home, [store.home.path(file) for file in dict.fromkeys(notes)], place=place)
    drafts: set[str] = set()
    with snapshot(store, place) as now, store.writing() as session:
        for ids in in_chunks(proposal_ids):
            drafts.update(session.exec(select(Evidence.draft).where(col(Evidence.proposal_id).in_(ids)).distinct()))
            decided = session.exec(select(Proposal).where(col(Proposal.id).in_(ids))).all()
            affected = list(neighbours_of(session, decided).values())
            if made := {row.asset for row in decided if "--- /dev/null\n" in row.applied_diff[:14]}:
                sharing = select(Proposal).where(col(Proposal.status).in_(OPEN), col(Proposal.asset).in_(made))
                affected += session.exec(sharing.where(Proposal.risk_level == "medium"))
            store_risk(now, session, [row for row in (*decided, *affected) if row.status in OPEN])
    archive_decided(store, drafts)
    tell_hooks(store)
