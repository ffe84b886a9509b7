"""Undo: takes back a proposal's own lines, from the files as they are now."""

import os
from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from hub.errors import HubError, Refused
from hub.home import layout
from hub.home.clock import iso
from hub.home.ids import pick_id
from hub.home.projects import Place
from hub.knowledge import bullets
from hub.knowledge.events import EVENTS_ENDING, OWN_ATTRIBUTES, attributes_file, events_file
from hub.knowledge.note_text import read_field
from hub.pipeline.destinations.digest import require_seen
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import NEW_WORDING, REINFORCE
from hub.pipeline.proposals.records import find_proposal, find_run, normal_id
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write import steps
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.attributes import needs_attributes
from hub.pipeline.write.exports import plan_exports
from hub.pipeline.write.journal import pipeline_lock, write
from hub.pipeline.write.lines import with_lead
from hub.pipeline.write.moves import checkout_gone, follow_move, has_lost_its_checkout
from hub.pipeline.write.reopening import bring_back
from hub.pipeline.write.steps import Step
from hub.pipeline.write.subjects import is_on_another_branch
from hub.pipeline.write.targets import edited_by_hand, is_note
from hub.pipeline.write.write_plan import WritePlan
from hub.store.database import Store
from hub.store.tables import Proposal, Run


@dataclass(frozen=True)
class RolledBack:
    ok: bool
    restored: int
    failed: int


def undo(
    store: Store,
    typed_id: str,
    *,
    actor: str,
    digest: str | None = None,
    force: bool = False,
    place: Place | None = None,
) -> str:
    """Undo the proposal with this id, or with this learning's id, and return the proposal's id.

    `digest` is what the reviewer saw. A proposal that was merged into another gets its evidence back, and is pending.
    A line or note that was edited by hand is refused as `edited_by_hand`, unless `force` says that it may go.
    """
    notes: list[str] = []
    with pipeline_lock(store), snapshot(store, place) as now:
        with store.reading() as session:
            proposal = _find_applied(session, typed_id)
        if proposal.merged_into:
            _undo_merge(now, proposal.id, actor, digest)
        else:
            notes = _undo_writing(now, proposal.id, actor, digest, force)
    catch_up(store, [proposal.id], notes, place)
    return proposal.id


def _undo_merge(now: Snapshot, proposal_id: str, actor: str, seen: str | None) -> None:
    with now.store.writing() as session:
        proposal = session.get_one(Proposal, proposal_id)
        require_seen(proposal, route(now, proposal), seen)
        bring_back(now, session, proposal, actor)


def _undo_writing(now: Snapshot, proposal_id: str, actor: str, seen: str | None, force: bool) -> list[str]:
    """Take back what it wrote, and return the notes that this concerns."""
    store = now.store
    follow_move(store, proposal_id)
    with store.reading() as session:
        proposal = session.get_one(Proposal, proposal_id)
        require_seen(proposal, route(now, proposal), seen)
        plan = _plan_undo(now, session, proposal, force)
    write(store, proposal, plan, lifecycle.UNDO, actor)
    if proposal.action in NEW_WORDING:
        _undo_reinforcements(store, proposal)
    return plan.notes()


def roll_back(store: Store, run_id: str, *, actor: str) -> RolledBack:
    """Undo what is still applied of one apply run. A proposal that a later run applied again is that run's."""
    with store.reading() as session:
        run = find_run(session, run_id)
        later = select(Run).where(Run.applied_count > 0, Run.started_at > run.started_at)
        its_own = _applied_in(run)
        for other in session.exec(later):
            again = set(_applied_in(other))
            its_own = [proposal_id for proposal_id in its_own if proposal_id not in again]
    restored = failed = 0
    for proposal_id in reversed(its_own):
        try:
            undo(store, proposal_id, actor=actor)
            restored += 1
        except HubError as error:
            if error.code != "not_applied":
                failed += 1
    if restored:
        with store.writing() as session:
            find_run(session, run_id).notes += f" [Rolled back at {iso()}]"
    return RolledBack(run.kind == "apply" and not failed, restored, failed)


def _applied_in(run: Run) -> list[str]:
    return [entry["proposal_id"] for entry in run.applied_proposals]


def _find_applied(session: Session, typed: str) -> Proposal:
    if not typed.upper().startswith("L-"):
        proposal = find_proposal(session, typed)
        if proposal.status not in lifecycle.UNDO.sources and not proposal.merged_into:
            cause = f"Proposal {proposal.id} is {lifecycle.word_for(proposal.status)}."
            raise Refused("not_applied", cause, "There is nothing to undo.")
        return proposal
    return _last_applied_to(session, normal_id(typed, "L"))


def _last_applied_to(session: Session, typed: str) -> Proposal:
    """Return the proposal that last wrote or retired a learning, or failing that, last reinforced it."""
    rows = session.exec(select(Proposal).where(col(Proposal.learning_id).startswith(typed, autoescape=True))).all()
    learning_id = pick_id("learning", typed, list({row.learning_id for row in rows}))
    applied = [row for row in rows if row.learning_id == learning_id and row.status == lifecycle.APPLIED]
    if not applied:
        remedy = f"`chain retire {learning_id}` takes a learning out of use."
        raise Refused("not_applied", f"Nothing that this hub applied to {learning_id} is left to undo.", remedy)
    return max(applied, key=lambda row: (row.action != REINFORCE, row.number))


def _require_undoable(now: Snapshot, proposal: Proposal) -> None:
    if has_lost_its_checkout(now.home, proposal):
        raise checkout_gone(proposal, f"If its note was committed, run `chain retire {proposal.learning_id}`.")
    if proposal.checkout and proposal.note_file and is_on_another_branch(proposal.checkout, proposal.note_file):
        cause = f"The note of {proposal.id} is committed on another branch, so there is nothing to undo here."
        raise Refused("other_branch", cause, f"Switch to that branch in {proposal.checkout}, and undo it there.")
    learning = now.note(proposal.note_file) if proposal.note_file else None
    if learning and learning.status != "active" and proposal.action in NEW_WORDING:
        remedy = f"Undo that first, with `chain undo {learning.superseded_by or learning.id}`."
        raise Refused("learning_not_active", f"Learning {learning.id} has since been {learning.status}.", remedy)


def _plan_undo(now: Snapshot, session: Session, proposal: Proposal, force: bool) -> WritePlan:
    _require_undoable(now, proposal)
    plan = WritePlan(now, proposal.checkout, proposal.note_file)
    for step in steps.load_steps(proposal.undo_steps):
        plan.add(with_lead(session, _fitted(plan, step, force)))
        _tidy_after(plan, step.file)
    plan_exports(plan, force=force)
    return plan


def _fitted(plan: WritePlan, step: Step, force: bool) -> Step:
    """Fit an undo step to the current file. With `force` it takes in the edit by hand, which may then go."""
    text = plan.text(step.file) or ""
    if isinstance(step, steps.RemoveLine | steps.SwapLine):
        return _fitted_line(step, text, plan.label(step.file), force)
    if isinstance(step, steps.SetField):
        return replace(step, was=read_field(text, step.key))
    if isinstance(step, steps.Delete) and text and (force or not step.loses(text)):
        return replace(step, written=text)
    return step


def _fitted_line(step: steps.RemoveLine | steps.SwapLine, text: str, label: str, force: bool) -> Step:
    if step.learning_id is None:
        return step
    if found := step.found_in(text):
        return replace(step, line=found.text) if force and step.loses(text) else step
    bare = bullets.find_text(text, bullets.without_marker(step.line))
    if bare is None:
        return step
    if not force:
        raise edited_by_hand(f"Its line in {label} has lost its id.")
    return replace(step, line=bare.text, learning_id=None)


def _tidy_after(plan: WritePlan, file: str) -> None:
    """If the plan deletes this file, delete what exists only for its sake too."""
    if plan.text(file) is not None or plan.now.text(file) is None:
        return
    if file.startswith(f"{layout.SKILLS.relative()}/"):
        slug = file.split("/")[1]
        plan.add(steps.ListSkill(layout.SKILLS_REGISTRY.relative(), slug, listed=False))
    if is_note(file) and plan.text(events_file(file)) is not None:
        plan.add(steps.Delete(events_file(file), plan.text(events_file(file))))
    attributes = attributes_file(file)
    is_ours = file.endswith((".md", EVENTS_ENDING)) and plan.text(attributes) in OWN_ATTRIBUTES
    if is_ours and not needs_attributes(plan, os.path.dirname(file)):
        plan.add(steps.Delete(attributes, plan.text(attributes)))


def _undo_reinforcements(store: Store, proposal: Proposal) -> None:
    """Mark a learning's reinforcements as undone, since they went with its note."""
    theirs = select(Proposal).where(Proposal.subject_id == proposal.learning_id, Proposal.action == REINFORCE)
    with store.writing() as session:
        for row in session.exec(theirs.where(Proposal.status == lifecycle.APPLIED)):
            lifecycle.move(row, lifecycle.UNDO)
