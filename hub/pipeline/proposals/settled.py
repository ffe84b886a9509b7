"""The decisions that travel with the archive, so that another copy of the home does not ask for them again.

The database stays on one machine. So a settled capture gets an empty file, `<capture id>.<status>`: it tells no words,
name or reason, and two branches of the home cannot conflict over it.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlmodel import Session, col, select

from hub.home import layout
from hub.home.files import names_in, remove
from hub.home.paths import Home
from hub.pipeline.proposals.lifecycle import APPLIED, REJECTED, UNDONE
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence, Proposal

_SETTLED = (REJECTED, UNDONE, APPLIED)


def settled_captures(home: Home) -> dict[str, str]:
    """Return the status in which each settled capture's proposal ended, by the capture's id."""
    statuses = {}
    for name in names_in(layout.DECISIONS.path(home)):
        capture_id, _, status = name.rpartition(".")
        if status in _SETTLED:
            statuses[capture_id] = status
    return statuses


def share_decisions(store: Store, proposal_ids: Sequence[str]) -> None:
    """Make the files agree with these proposals, which a person has just decided on or reopened."""
    folder = layout.DECISIONS.path(store.home)
    present = set(names_in(folder))
    with store.reading() as session:
        statuses = _statuses(session, proposal_ids)
        if not present and not any(statuses.values()):
            return
        evidence = _evidence(session, list(statuses))
    wanted = _names(evidence, statuses)
    for name in wanted - present:
        os.makedirs(folder, exist_ok=True)
        Path(folder, name).touch()
    possible = {f"{row.capture_id}.{status}" for row in evidence for status in _SETTLED}
    for name in (possible & present) - wanted:
        remove(os.path.join(folder, name))


def share_earlier_decisions(store: Store) -> None:
    """Share what was decided before the home had a folder for it."""
    if os.path.isdir(layout.DECISIONS.path(store.home)):
        return
    settled = select(Proposal.id).where(col(Proposal.status).in_(_SETTLED), col(Proposal.decided_by).is_not(None))
    with store.reading() as session:
        ids = session.exec(settled).all()
    if ids:
        share_decisions(store, ids)
        os.makedirs(layout.DECISIONS.path(store.home), exist_ok=True)


def _statuses(session: Session, proposal_ids: Sequence[str]) -> dict[str, str | None]:
    """Return the status to share for each proposal, or None. What Chain held back by itself is left out."""
    statuses: dict[str, str | None] = {}
    for ids in in_chunks(proposal_ids):
        for proposal in session.exec(select(Proposal).where(col(Proposal.id).in_(ids))):
            if proposal.status == APPLIED:
                # A note in the home speaks for itself; one in a repository is unknown until that is linked.
                statuses[proposal.id] = APPLIED if os.path.isabs(proposal.note_file or "") else None
            elif proposal.status not in _SETTLED:
                statuses[proposal.id] = None
            elif proposal.decided_by or proposal.status == UNDONE:
                statuses[proposal.id] = proposal.status
    return statuses


def _evidence(session: Session, proposal_ids: Sequence[str]) -> list[Evidence]:
    rows: list[Evidence] = []
    for ids in in_chunks(proposal_ids):
        query = select(Evidence).where(col(Evidence.proposal_id).in_(ids))
        rows += session.exec(query.order_by(col(Evidence.at), col(Evidence.capture_id)))
    return rows


def _names(evidence: Iterable[Evidence], statuses: dict[str, str | None]) -> set[str]:
    """Name a file for the first capture of each wording. Its repeats join it wherever it is read."""
    names: dict[tuple[str, str], str] = {}
    for row in evidence:
        if status := statuses[row.proposal_id]:
            names.setdefault((row.proposal_id, row.capture["summary"]), f"{row.capture_id}.{status}")
    return set(names.values())
