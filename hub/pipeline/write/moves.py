"""A proposal names files in its checkout by their whole paths, and the checkout may have moved since."""

import os
from typing import Any

from sqlmodel import col, select

from hub.errors import Refused
from hub.home.paths import Home
from hub.home.projects import is_checkout_of
from hub.home.sightings import present_path
from hub.store.database import Store
from hub.store.tables import Journal, Lead, Proposal


def follow_move(store: Store, proposal_id: str) -> None:
    """Bring all that is stored about a proposal's files to where its checkout lies now."""
    with store.reading() as session:
        proposal = session.get_one(Proposal, proposal_id)
    old = proposal.checkout
    if old is None:
        return
    new = present_path(store.home, old, proposal.project_id)
    if new == old:
        return
    with store.writing() as session:
        proposal = session.get_one(Proposal, proposal_id)
        proposal.checkout = new
        proposal.note_file = proposal.note_file and _moved(proposal.note_file, old, new)
        proposal.subject_file = proposal.subject_file and _moved(proposal.subject_file, old, new)
        proposal.undo_steps = _moved_steps(proposal.undo_steps, old, new)
        if entry := session.get(Journal, proposal_id):
            entry.steps = _moved_steps(entry.steps, old, new)
        for lead in session.exec(select(Lead).where(col(Lead.file).startswith(old + os.sep, autoescape=True))).all():
            session.merge(Lead(file=_moved(lead.file, old, new), text=lead.text, opening=lead.opening))
            session.delete(lead)


def has_lost_its_checkout(home: Home, proposal: Proposal) -> bool:
    """Whether its folder is gone, or now holds a repository that is not its project's."""
    if proposal.checkout is None:
        return False
    if proposal.project_id is None:
        return not os.path.isdir(proposal.checkout)
    return not is_checkout_of(home, proposal.checkout, proposal.project_id)


def checkout_gone(proposal: Proposal, remedy: str) -> Refused:
    cause = f"The checkout {proposal.checkout} of {proposal.id} is gone, or is no longer linked to its project."
    return Refused("checkout_gone", cause, f"If it has moved, run this where it lies now. {remedy}")


def _moved(file: str, old: str, new: str) -> str:
    return new + file.removeprefix(old) if file.startswith(old + os.sep) else file


def _moved_steps(rows: list[dict[str, Any]], old: str, new: str) -> list[dict[str, Any]]:
    return [row | {"file": _moved(row["file"], old, new)} for row in rows]
