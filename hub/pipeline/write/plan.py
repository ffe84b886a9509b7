"""What applying a proposal would do to the files as they are now. Plans; never writes."""

import os
from collections.abc import Sequence
from dataclasses import replace

from hub.errors import Refused
from hub.home.destinations import DESTINATIONS, REPO
from hub.home.in_place import is_same_file
from hub.home.text import one_line
from hub.knowledge import bullets
from hub.knowledge.events import events_file
from hub.knowledge.graph.sidecar_text import render_sidecar
from hub.knowledge.invisible import visible
from hub.knowledge.learning import Learning
from hub.knowledge.note_text import citation_row, field_text, read_field, render_note
from hub.pipeline.destinations.repo import checkout_of
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import line_file_of
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, NEW_WORDING, REINFORCE, UPDATE
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write import steps
from hub.pipeline.write.attributes import plan_attributes
from hub.pipeline.write.exports import plan_exports
from hub.pipeline.write.hand_written import plan_hand_written_replacement, stays_hand_written
from hub.pipeline.write.inheritance import plan_inherited_events, with_inheritance
from hub.pipeline.write.lines import plan_line, plan_swap, rule_changed
from hub.pipeline.write.places import Surroundings
from hub.pipeline.write.steps import Step
from hub.pipeline.write.targets import check_target, edited_by_hand
from hub.pipeline.write.to_learning import citation, learning_for
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Evidence, Proposal

MAX_CITATIONS = 200  # keeps a note small however often its lesson was captured


def plan_apply(now: Snapshot, proposal: Proposal, where: Route, evidence: Sequence[Evidence]) -> WritePlan:
    """Plan the proposal's writes. Refuse, naming the file, if it cannot be applied as things stand."""
    plan = plan_without_exports(now, proposal, where, evidence)
    plan_exports(plan)
    return plan


def plan_without_exports(now: Snapshot, proposal: Proposal, where: Route, evidence: Sequence[Evidence]) -> WritePlan:
    """Plan its notes and lines. Exports only follow from the notes, and planning them reads every one."""
    if where.blocked:
        raise where.blocked
    plan = WritePlan(now, where.checkout)
    evidence = evidence[:MAX_CITATIONS]
    subject = None
    if proposal.action == ADD:
        plan_line(plan, proposal, where)
    elif proposal.subject_id is None:
        plan_hand_written_replacement(plan, proposal, where)
    else:
        plan.note_file, subject = subject_of(now, proposal, where)
        if proposal.action == REINFORCE:
            _plan_reinforce(plan, plan.note_file, where, evidence)
        else:
            _plan_end_of(plan, plan.note_file, subject, proposal, where)
    if proposal.action in NEW_WORDING and not stays_hand_written(proposal):
        learning = learning_for(proposal, where, evidence, subject)
        _plan_note(plan, with_inheritance(now, learning, proposal, where, subject), where)
        plan_inherited_events(plan, proposal, where, subject)
    return plan


def subject_of(now: Snapshot, proposal: Proposal, where: Route) -> tuple[str, Learning]:
    """Return the note that the proposal changes. A repository's note is the one in the checkout being written."""
    file = proposal.subject_file or ""
    if where.checkout and not where.blocked and os.path.isabs(file):
        file = os.path.join(where.folder, os.path.basename(file))
    subject = now.note(file)
    if subject is None or subject.status != "active":
        raise _not_active(proposal, subject, now.home.path(file))
    return file, subject


def _not_active(proposal: Proposal, subject: Learning | None, path: str) -> Refused:
    if subject is None:
        remedy = "Switch to the branch that has it, restore the file, or reject this proposal."
        return Refused("learning_not_active", f"Learning {proposal.subject_id} has no note at {path}.", remedy)
    remedy = f"Reject this proposal with `chain reject {proposal.id}`, or bring the learning back."
    return Refused("learning_not_active", f"Learning {proposal.subject_id} is {subject.status}.", remedy)


def edited_line(now: Snapshot, note_file: str, learning: Learning) -> str | None:
    """Return the learning's line if a person has changed its words."""
    file = line_file_of(now, note_file, learning)
    if file is None:
        return None
    found = bullets.find_line(now.text(file) or "", learning.id)
    if found is None or bullets.says(found.text, learning.summary):
        return None
    return found.text


def refuse_hand_edit(now: Snapshot, proposal: Proposal, where: Route) -> None:
    """Refuse to remove words that a person added to a learning's line, for a caller that has not shown the diff."""
    if edited := edit_at_stake(now, proposal, where):
        raise edited_by_hand(f"The line of {proposal.subject_id} now reads: {one_line(edited)}")


def edit_at_stake(now: Snapshot, proposal: Proposal, where: Route) -> str | None:
    """Return the edited line that the proposal would remove, unless it takes over those words."""
    if proposal.subject_id is None or proposal.action == REINFORCE:
        return None
    edited = edited_line(now, *subject_of(now, proposal, where))
    if edited and proposal.action == UPDATE and bullets.says(edited, proposal.summary):
        return None
    return edited


def _plan_note(plan: WritePlan, learning: Learning, where: Route) -> None:
    # Agents are given these words, so the value itself is spelled out, and not only its form in the file.
    learning = replace(learning, title=visible(learning.title), summary=visible(learning.summary))
    stem = os.path.join(where.folder, learning.id)
    plan.note_file = f"{stem}.md"
    texts = {plan.note_file: render_note(learning), f"{stem}.entities.yaml": render_sidecar(learning)}
    for file, text in texts.items():
        plan.add(steps.Create(file, text), steps.Delete(file, text))
    if where.checkout:
        plan_attributes(plan, plan.note_file)


def _plan_end_of(plan: WritePlan, note_file: str, old: Learning, proposal: Proposal, where: Route) -> None:
    """Plan to retire a learning, or to supersede it."""
    edited = edited_line(plan.now, note_file, old)
    if proposal.status in lifecycle.APPLY.sources:
        _refuse_unseen_edit(proposal, edited)
    if edited:
        _plan_field(plan, note_file, "edited_line", bullets.words_of(edited))
    removal, put_back = _removal_of_line(plan, note_file, old)
    is_update = proposal.action == UPDATE
    if removal and is_update and _same_file(plan.now, where.line_file, removal.file):
        plan_swap(plan, removal, proposal, where)
    else:
        if removal:
            plan.add(removal, put_back)
        if is_update:
            plan_line(plan, proposal, where)
    if is_update:
        _plan_field(plan, note_file, "status", "superseded")
        _plan_field(plan, note_file, "superseded_by", proposal.learning_id)
    else:
        _plan_field(plan, note_file, "status", "retired")


def _refuse_unseen_edit(proposal: Proposal, edited: str | None) -> None:
    if edited and not bullets.same_words(edited, proposal.replaced_text or ""):
        cause = f"Since this was approved, the line of {proposal.subject_id} was edited by hand. It now reads: {edited}"
        raise rule_changed(proposal, cause)


def _removal_of_line(plan: WritePlan, note_file: str, old: Learning) -> tuple[steps.RemoveLine | None, Step | None]:
    """Return the steps that remove a learning's line and put it back, if it has one."""
    file = line_file_of(plan.now, note_file, old)
    if file is None:
        return None, None
    check_target(plan.now, file, checkout_of(note_file))
    text = plan.text(file) or ""
    marked = bullets.find_line(text, old.id)
    unmarked = bullets.without_marker(bullets.bullet_for(old.summary, old.id))
    found = marked or bullets.find_text(text, unmarked)
    if found is None:
        return None, None
    old_id = old.id if marked else None
    heading = DESTINATIONS.get(old.destination or "", REPO).heading
    around = Surroundings.of(text, found.start, found.end)
    put_back = steps.AddLine(file, found.text, old_id, heading, above=around.above, below=around.below)
    return put_back.opposite(), put_back


def _plan_reinforce(plan: WritePlan, file: str, where: Route, evidence: Sequence[Evidence]) -> None:
    rows = [citation_row(citation(row, where)) for row in evidence]
    ids = [row.capture_id for row in evidence]
    if checkout_of(file) is None:
        plan.add(steps.Cite(file, add=rows), steps.Cite(file, remove=ids))
        return
    # Two branches may reinforce one note, so that goes in the file which git merges by union.
    events = events_file(file)
    plan.add(steps.CiteInEvents(events, add=rows), steps.CiteInEvents(events, remove=ids))
    plan_attributes(plan, file)


def _plan_field(plan: WritePlan, file: str, key: str, value: str) -> None:
    before = read_field(plan.text(file) or "", key)
    step = steps.SetField(file, key, field_text(key, value), before)
    plan.add(step, step.opposite())


def _same_file(now: Snapshot, one: str | None, other: str) -> bool:
    if one is None:
        return False
    return is_same_file(now.home.path(one), now.home.path(other))
