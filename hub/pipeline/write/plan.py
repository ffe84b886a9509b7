"""What applying a proposal would do to the files as they are now. Plans; never writes."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq

from hub.errors import Invalid, Refused
from hub.home.assets import SKILLS_REGISTRY, Asset
from hub.home.paths import with_tilde
from hub.knowledge import bullets
from hub.knowledge.events import GIT_ATTRIBUTES, attributes_file, events_file
from hub.knowledge.graph.sidecar_text import render_sidecar
from hub.knowledge.learning import Learning
from hub.knowledge.note_text import citation_row, field_text, read_field, render_note
from hub.pipeline.destinations.routing import (
    AGENT_HEADING,
    ASSET_HEADING,
    Route,
    allowed_global,
    check_target,
    not_allowed_global,
)
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write import steps as s
from hub.pipeline.write.to_learning import citation, learning_for
from hub.store.tables import Evidence, Lead, Proposal

MAX_CITATIONS = 200  # keeps a note small however often its lesson was captured


@dataclass
class WritePlan:
    now: Snapshot
    checkout: str | None
    steps: list[s.Step] = field(default_factory=list)
    undo: list[s.Step] = field(default_factory=list)  # last first
    after: dict[str, str | None] = field(default_factory=dict)
    lead: Lead | None = None
    note_file: str | None = None

    def text(self, file: str) -> str | None:
        return self.after[file] if file in self.after else self.now.text(file)

    def add(self, step: s.Step, undo: s.Step | None = None) -> None:
        if step.file not in self.after:
            check_target(self.now, step.file, self.checkout)
        before, path = self.text(step.file), self.now.home.path(step.file)
        if before and bullets.in_mid_merge(before):
            raise Refused("mid_merge", f"{path} is in the middle of a merge.", "Resolve the conflict and try again.")
        try:
            self.after[step.file] = step.take(before)
        except Invalid as error:
            raise Refused("broken_file", f"{path}: {error.cause}", error.remedy) from None
        self.steps.append(step)
        if undo:
            self.undo.insert(0, undo)

    def diff(self) -> str:
        return "".join(_diff(self.label(file), self.now.text(file), after) for file, after in self.after.items())

    def label(self, file: str) -> str:
        return with_tilde(file.removeprefix(self.checkout + os.sep) if self.checkout else file)


def plan_apply(now: Snapshot, proposal: Proposal, where: Route, evidence: Sequence[Evidence]) -> WritePlan:
    """Raises Refused, naming the file, if the proposal cannot be applied as things stand."""
    if where.blocked:
        raise where.blocked
    plan = WritePlan(now, where.checkout)
    evidence, subject = evidence[:MAX_CITATIONS], None
    if proposal.action == "add":
        _plan_line(plan, proposal, where)
    elif proposal.subject_id is None:
        _plan_hand_written_replacement(plan, proposal, where)
    else:
        file, subject = subject_of(now, proposal, where)
        plan.note_file = file
        if proposal.action != "reinforce" and proposal.status in ("approved", "failed"):
            _refuse_unseen_edit(proposal, edited_line(now, file, subject))
        if proposal.action == "reinforce":
            _plan_reinforce(plan, file, where, evidence)
        elif proposal.action == "retire":
            _plan_old_line(plan, file, subject)
            _plan_field(plan, file, "status", "retired")
        else:
            if not _plan_old_line(plan, file, subject, (proposal, where)):
                _plan_line(plan, proposal, where)
            _plan_field(plan, file, "status", "superseded")
            _plan_field(plan, file, "superseded_by", proposal.learning_id)
    if proposal.action in ("add", "update"):
        _plan_note(plan, learning_for(proposal, where, evidence, subject), where)
    return plan


def subject_of(now: Snapshot, proposal: Proposal, where: Route) -> tuple[str, Learning]:
    """The note that the proposal changes. A repository's note is the one in the checkout being written."""
    file = proposal.subject_file or ""
    if where.destination == "repo" and where.folder and os.path.isabs(file):
        file = os.path.join(where.folder, os.path.basename(file))
    subject = now.note(file)
    if subject is None or subject.status != "active":
        state = f"is {subject.status}" if subject else f"has no note at {now.home.path(file)}"
        remedy = f"Reject this proposal with `chain reject {proposal.id}`, or bring the learning back."
        raise Refused("learning_not_active", f"Learning {proposal.subject_id} {state}.", remedy)
    return file, subject


def edited_line(now: Snapshot, note_file: str, learning: Learning) -> str | None:
    """The learning's line, if a person has changed its words."""
    file = line_file_of(now, note_file, learning)
    found = bullets.find_line(now.text(file) or "", learning.id) if file else None
    return found.text if found and found.text.strip() != bullets.bullet_for(learning.summary, learning.id) else None


def _refuse_unseen_edit(proposal: Proposal, edited: str | None) -> None:
    if edited not in (None, proposal.replaced_text):
        cause = f"Since this was approved, the line of {proposal.subject_id} was edited by hand. It now reads: {edited}"
        raise Refused("rule_changed", cause, f"Run `chain reopen {proposal.id}` and review it again.")


def line_file_of(now: Snapshot, note_file: str, learning: Learning) -> str | None:
    """The file with the learning's line. A note can come from anyone's commit, so what it says is checked."""
    if learning.line_in is None:
        return None
    if checkout := checkout_of(note_file):
        return os.path.join(checkout, learning.line_in.lstrip(os.sep))
    if learning.destination == "global":
        if not allowed_global(now, learning.line_in):
            raise not_allowed_global(now, learning.line_in)
        return os.path.expanduser(learning.line_in)
    file = os.path.normpath(learning.line_in)
    return None if os.path.isabs(file) or file.startswith(os.pardir) else file


def checkout_of(note_file: str) -> str | None:
    root, found, name = note_file.rpartition(os.path.join(os.sep, ".chain-hub", "learnings", ""))
    return root if found and not name.startswith("notes/") else None  # the home itself may be called .chain-hub


def _plan_note(plan: WritePlan, learning: Learning, where: Route) -> None:
    stem = os.path.join(where.folder or "", learning.id)
    plan.note_file, note = f"{stem}.md", render_note(learning)
    plan.add(s.Create(plan.note_file, note), s.Delete(plan.note_file, note))
    sidecar_file, sidecar = f"{stem}.entities.yaml", render_sidecar(learning)
    plan.add(s.Create(sidecar_file, sidecar), s.Delete(sidecar_file, sidecar))


def _plan_line(plan: WritePlan, proposal: Proposal, where: Route) -> None:
    if (file := where.line_file) is None:
        return
    text, line = plan.text(file), bullets.bullet_for(proposal.summary, proposal.learning_id)
    if text is None or not bullets.find_line(text, proposal.learning_id):
        if text and bullets.find_text(text, bullets.without_marker(line)):
            return  # the same words are there already, without an id
        _, lead = bullets.insertion(where.opening if text is None else text, where.heading)
        if lead:
            plan.lead = Lead(file=file, text=lead, opening=where.opening if text is None else None)
    add = s.AddLine(file, line, proposal.learning_id, where.heading, where.opening)
    plan.add(add, s.RemoveLine(file, line, proposal.learning_id))
    if text is None and where.destination == "hub" and file.startswith("skills/"):
        plan.add(s.ListSkill(SKILLS_REGISTRY, Asset.parse(proposal.asset).slug, listed=True))


def _plan_old_line(plan: WritePlan, note_file: str, old: Learning, new: tuple[Proposal, Route] | None = None) -> bool:
    """Removes the old learning's line, or puts the new one's in its place. Returns whether it did the latter."""
    file = line_file_of(plan.now, note_file, old)
    if file is None:
        return False
    check_target(plan.now, file, checkout_of(note_file))
    text = plan.text(file) or ""
    marked = bullets.find_line(text, old.id)
    found = marked or bullets.find_text(text, bullets.without_marker(bullets.bullet_for(old.summary, old.id)))
    if found is None:
        return False
    old_id = old.id if marked else None
    if new and _same_file(plan.now, new[1].line_file, file):
        _plan_swap(plan, file, found.text, old_id, *new)
        return True
    heading = ASSET_HEADING if old.destination == "hub" else AGENT_HEADING
    put_back = s.AddLine(file, found.text, old_id, heading, above=text[max(found.start - 200, 0) : found.start])
    plan.add(s.RemoveLine(file, found.text, old_id), put_back)
    return False


def _plan_hand_written_replacement(plan: WritePlan, proposal: Proposal, where: Route) -> None:
    text = (plan.text(where.line_file) if where.line_file else None) or ""
    old = proposal.replaced_text or ""
    if not where.line_file or not (bullets.find_text(text, old) or bullets.find_line(text, proposal.learning_id)):
        remedy = f"Run `chain reopen {proposal.id}` and review it again."
        raise Refused("rule_changed", f"The rule that it replaces is no longer in {where.line_in}.", remedy)
    _plan_swap(plan, where.line_file, old, None, proposal, where)


def _plan_swap(plan: WritePlan, file: str, old: str, old_id: str | None, proposal: Proposal, where: Route) -> None:
    new_id = proposal.learning_id
    indent = old[: len(old) - len(old.lstrip())]
    new = indent + bullets.bullet_for(proposal.summary, new_id)
    swap = s.SwapLine(file, old, old_id, new, new_id, where.heading)
    plan.add(swap, s.SwapLine(file, new, new_id, old, old_id, where.heading))


def _plan_reinforce(plan: WritePlan, file: str, where: Route, evidence: Sequence[Evidence]) -> None:
    rows = [citation_row(citation(row, where)) for row in evidence]
    ids = [row.capture_id for row in evidence]
    if checkout_of(file) is None:
        plan.add(s.Cite(file, add=rows), s.Cite(file, remove=ids))
        return
    # Two branches may reinforce one note, so that goes in the file which git merges by union.
    plan.add(s.CiteInEvents(events_file(file), add=rows), s.CiteInEvents(events_file(file), remove=ids))
    if plan.text(attributes_file(file)) is None:
        plan.add(s.Create(attributes_file(file), GIT_ATTRIBUTES))


def _plan_field(plan: WritePlan, file: str, key: str, value: str) -> None:
    plan.add(
        s.SetField(file, key, field_text(key, value)), s.SetField(file, key, read_field(plan.text(file) or "", key))
    )


def _same_file(now: Snapshot, one: str | None, other: str) -> bool:
    return one is not None and os.path.realpath(now.home.path(one)) == os.path.realpath(now.home.path(other))


def _diff(label: str, before: str | None, after: str | None) -> str:
    if before == after:
        return ""
    old, new = _lines(before), _lines(after)
    # difflib is slow on a long file, so the common start is skipped and the hunks are renumbered.
    skipped = max(len(list(takewhile(bool, map(eq, old, new)))) - 3, 0)
    names = ("/dev/null" if before is None else f"a/{label}", "/dev/null" if after is None else f"b/{label}")
    lines = difflib.unified_diff(old[skipped:], new[skipped:], *names)
    return "".join(_renumbered(line, skipped) if line.startswith("@@") else line for line in lines)


def _lines(text: str | None) -> list[str]:
    *whole, last = (text or "").split("\n")
    return [f"{line}\n" for line in whole] + ([f"{last}\n\\ No newline at end of file\n"] if last else [])


def _renumbered(header: str, by: int) -> str:
    ranges = (part.partition(",") for part in header.split()[1:3])
    return f"@@ {' '.join(f'{start[0]}{int(start[1:]) + by}{comma}{count}' for start, comma, count in ranges)} @@\n"
