"""Undo: takes back a proposal's own lines, from the files as they are now."""

import os
from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from hub.errors import HubError, Refused
from hub.home.assets import SKILLS_REGISTRY
from hub.home.clock import iso
from hub.home.files import names_in
from hub.home.git import ask_git
from hub.home.ids import pick_id
from hub.home.projects import Place
from hub.knowledge import bullets
from hub.knowledge.events import GIT_ATTRIBUTES, attributes_file, events_file
from hub.knowledge.note_text import with_field
from hub.pipeline.proposals.records import find_proposal, find_run, normal_id
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write import steps as s
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.apply import is_note
from hub.pipeline.write.journal import pipeline_lock, write
from hub.pipeline.write.plan import WritePlan
from hub.store.database import Store
from hub.store.tables import Lead, Proposal, Run


@dataclass(frozen=True)
class RolledBack:
    ok: bool
    restored: int
    failed: int


def undo(store: Store, typed_id: str, *, actor: str, force: bool = False, place: Place | None = None) -> str:
    """Takes a proposal's or a learning's id, and returns the proposal's.

    A line or note that was edited by hand is refused as `edited_by_hand`, unless `force` says that it may go.
    """
    with pipeline_lock(store), snapshot(store, place) as now:
        with store.reading() as session:
            proposal = _find_applied(session, typed_id)
            plan = _plan_undo(now, session, proposal, force)
        write(store, proposal, plan, "undone", actor)
        if proposal.action in ("add", "update"):
            _undo_reinforcements(store, proposal)
    notes = [file for file in (proposal.note_file, *plan.after) if file and is_note(file)]
    catch_up(store, [proposal.id], notes, place)
    return proposal.id


def roll_back(store: Store, run_id: str, *, actor: str) -> RolledBack:
    """Undo what is still applied of one apply run. A proposal that a later run applied again is that run's."""
    with store.reading() as session:
        run = find_run(session, run_id)
        later = select(Run).where(Run.applied_count > 0, Run.started_at > run.started_at)
        again = {entry["proposal_id"] for other in session.exec(later) for entry in other.applied_proposals}
    restored = failed = 0
    for entry in reversed([entry for entry in run.applied_proposals if entry["proposal_id"] not in again]):
        try:
            undo(store, entry["proposal_id"], actor=actor)
            restored += 1
        except HubError as error:
            failed += error.code != "not_applied"
    if restored:
        with store.writing() as session:
            find_run(session, run_id).notes += f" [Rolled back at {iso()}]"
    return RolledBack(run.kind == "apply" and not failed, restored, failed)


def _find_applied(session: Session, typed: str) -> Proposal:
    if not typed.upper().startswith("L-"):
        proposal = find_proposal(session, typed)
        if proposal.status != "applied":
            raise Refused("not_applied", f"Proposal {proposal.id} is {proposal.status}.", "There is nothing to undo.")
        return proposal
    typed = normal_id(typed, "L")
    rows = session.exec(select(Proposal).where(col(Proposal.learning_id).startswith(typed, autoescape=True))).all()
    learning_id = pick_id("learning", typed, list({row.learning_id for row in rows}))
    applied = [row for row in rows if row.learning_id == learning_id and row.status == "applied"]
    if not applied:
        remedy = f"`chain retire {learning_id}` takes a learning out of use."
        raise Refused("not_applied", f"Nothing that this hub applied to {learning_id} is left to undo.", remedy)
    return max(applied, key=lambda row: (row.action != "reinforce", row.number))


def _plan_undo(now: Snapshot, session: Session, proposal: Proposal, force: bool) -> WritePlan:
    if proposal.checkout and not os.path.isdir(proposal.checkout):
        cause = f"The checkout {proposal.checkout}, where {proposal.id} was applied, is gone."
        raise Refused("checkout_gone", cause, f"If its note was committed, run `chain retire {proposal.learning_id}`.")
    if _is_on_another_branch(proposal):
        cause = f"The note of {proposal.id} is committed on another branch, so there is nothing to undo here."
        raise Refused("other_branch", cause, f"Switch to that branch in {proposal.checkout}, and undo it there.")
    learning = now.note(proposal.note_file) if proposal.note_file else None
    if learning and learning.status != "active" and proposal.action in ("add", "update"):
        remedy = f"Undo that first, with `chain undo {learning.superseded_by or learning.id}`."
        raise Refused("learning_not_active", f"Learning {learning.id} has since been {learning.status}.", remedy)
    plan = WritePlan(now, proposal.checkout)
    for step in s.load_steps(proposal.undo_steps):
        step = _checked(plan, step, force)
        if isinstance(step, s.RemoveLine) and (lead := session.get(Lead, step.file)):
            step = replace(step, lead=lead.text, opening=lead.opening)
        plan.add(step)
        _tidy_after(plan, step)
    return plan


def _is_on_another_branch(proposal: Proposal) -> bool:
    checkout, note = proposal.checkout, proposal.note_file
    if not checkout or not note or os.path.exists(note):
        return False
    here, anywhere = (
        ask_git(checkout, "log", commits, "-1", "--format=%h", "--", note) for commits in ("HEAD", "--all")
    )
    return bool(anywhere and not here)


def _checked(plan: WritePlan, step: s.Step, force: bool) -> s.Step:
    """The step for the file as it is now, unless that would lose a person's edit unasked."""
    text, edited = plan.text(step.file) or "", None
    if isinstance(step, s.RemoveLine | s.SwapLine) and step.learning_id:
        found = bullets.find_line(text, step.learning_id)
        if found and found.text.strip() != step.line.strip():
            edited = f"Its line in {plan.label(step.file)} now reads: {found.text}"
        elif not found and (bare := bullets.find_text(text, bullets.without_marker(step.line))):
            edited = f"Its line in {plan.label(step.file)} has lost its id."
            step = replace(step, line=bare.text, learning_id=None)
    elif isinstance(step, s.Delete) and step.written and text and _essence(text) != _essence(step.written):
        edited = f"{plan.label(step.file)} has been changed."
    if edited and not force:
        raise Refused("edited_by_hand", f"This was edited by hand. {edited}", "Undo with --force to remove it anyway.")
    return step


def _essence(note: str) -> str:
    """A note, apart from what reinforcing it or checking it out on another system changes."""
    return with_field(note.removeprefix("\ufeff").replace("\r\n", "\n"), "evidence", "").strip()


def _tidy_after(plan: WritePlan, step: s.Step) -> None:
    """What exists only for the sake of a file goes with it."""
    if plan.text(step.file) is not None or plan.now.text(step.file) is None:
        return
    if step.file.startswith("skills/"):
        plan.add(s.ListSkill(SKILLS_REGISTRY, step.file.split("/")[1], listed=False))
    if is_note(step.file) and plan.text(events_file(step.file)) is not None:
        plan.add(s.Delete(events_file(step.file)))
    attributes, folder = attributes_file(step.file), os.path.dirname(step.file)
    if step.file.endswith((".md", ".events.jsonl")) and plan.text(attributes) == GIT_ATTRIBUTES:
        events = (os.path.join(folder, name) for name in names_in(plan.now.home.path(folder), suffix=".events.jsonl"))
        if all(plan.text(file) is None for file in events):
            plan.add(s.Delete(attributes))


def _undo_reinforcements(store: Store, proposal: Proposal) -> None:
    """They went with the note that they were written in."""
    theirs = select(Proposal).where(Proposal.subject_id == proposal.learning_id, Proposal.action == "reinforce")
    with store.writing() as session:
        for row in session.exec(theirs.where(Proposal.status == "applied")):
            row.status, row.applied_at = "undone", None
