"""Finding proposals and their evidence, and the bookkeeping that every change to them shares."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session, col, func, select

from hub.home.files import write_json
from hub.home.ids import pick_id
from hub.home.projects import Project
from hub.home.text import folded, name_key, storable
from hub.store.database import Store, in_chunks
from hub.store.tables import OPEN, Evidence, Proposal


def find_proposal(session: Session, typed: str) -> Proposal:
    """The proposal with this id, or with the only id that starts so."""
    typed = normal_id(typed, "P")
    if found := session.get(Proposal, typed):
        return found
    starting = select(Proposal.id).where(col(Proposal.id).startswith(typed, autoescape=True)).limit(11)
    return session.get_one(Proposal, pick_id("proposal", typed, list(session.exec(starting))))


def normal_id(typed: str, kind: str) -> str:
    """An id as people type it, in any letter case and with or without its kind."""
    typed = storable(typed).strip().lower()
    return f"{kind}-{typed.removeprefix(f'{kind.lower()}-')}" if typed else ""


def evidence_for(session: Session, proposals: Sequence[Proposal], most: int | None = None) -> dict[str, list[Evidence]]:
    """Each proposal's evidence, oldest first; with `most`, no more than that of each."""
    found: defaultdict[str, list[Evidence]] = defaultdict(list)
    ordered = select(Evidence).order_by(col(Evidence.at), col(Evidence.capture_id))
    many = {proposal.id for proposal in proposals if most is not None and proposal.evidence_count > most}
    for proposal_id in many:
        found[proposal_id] = list(session.exec(ordered.where(Evidence.proposal_id == proposal_id).limit(most)))
    for ids in in_chunks([proposal.id for proposal in proposals if proposal.id not in many]):
        for row in session.exec(ordered.where(col(Evidence.proposal_id).in_(ids))):
            found[row.proposal_id].append(row)
    return found


def next_number(session: Session) -> int:
    return (session.exec(select(func.max(Proposal.number))).one() or 0) + 1


def count_open(session: Session) -> int:
    return session.exec(select(func.count()).select_from(Proposal).where(col(Proposal.status).in_(OPEN))).one()


def tell_hooks(store: Store) -> None:
    """Hooks cannot afford the database, so the number that waits is left where they can read it."""
    with store.reading() as session:
        waiting = count_open(session)
    write_json(os.path.join(store.home.state, "waiting.json"), {"proposals": waiting})


def lesson_key(owner: str, text: str) -> str:
    return hashlib.sha256(f"{owner}\n{folded(text)}".encode()).hexdigest()[:16]


def owner_of(project: Project | None, name: str | None, key: str | None) -> str:
    """What stands for the project in a lesson's key: by preference something that every clone agrees on."""
    if project:
        return project.keys[-1] if project.keys else name_key(project.name)
    return key or name_key(name or "")


def summaries(store: Store, statuses: Sequence[str]) -> Sequence[tuple[str, str]]:
    """The id and summary of each proposal with one of these statuses."""
    with store.reading() as session:
        return session.exec(select(Proposal.id, Proposal.summary).where(col(Proposal.status).in_(statuses))).all()
