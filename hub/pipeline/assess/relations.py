"""The rules that a proposal repeats, contradicts or resembles, as they now stand."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import Session, col, select

from hub.language.words import tokens
from hub.pipeline.assess.written import find_again, line_for, written_rules
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.lifecycle import APPLIED, APPROVED, REJECTED, UNDONE
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.database import in_chunks
from hub.store.tables import Proposal

MOST_RELATED = 5

Entry = dict[str, Any]  # one of a proposal's `related`, as comparison.py stored it


@dataclass(frozen=True)
class Related:
    id: str
    summary: str
    relation: str  # same, conflict or related
    kind: str  # learning, source (read-only), bullet (hand-written) or proposal
    status: str  # `active`, or a proposal's status
    proposal_id: str | None = None  # of a learning that was a proposal when the two were compared
    # The rest are of a hand-written rule, adopted or not, as it stands now.
    file: str | None = None
    line: int | None = None
    text: str | None = None  # its lines, as they are written
    paths: tuple[str, ...] = ()
    private: bool = False
    is_whole: bool = True

    @property
    def needs_choice(self) -> bool:
        """Whether approval has to say `update` or `append`: only for a rule that is in force, or about to be."""
        return self.relation != "related" and self.status in ("active", APPROVED)


def neighbours_of(session: Session, proposals: Sequence[Proposal]) -> dict[str, Proposal]:
    """Return the proposals that these are related to, by id."""
    ids: set[str] = set()
    for proposal in proposals:
        ids.update(entry["id"] for entry in proposal.related if entry["kind"] == "proposal")
    found = {}
    for chunk in in_chunks(list(ids)):
        for row in session.exec(select(Proposal).where(col(Proposal.id).in_(chunk))):
            found[row.id] = row
    return found


def current_relations(
    now: Snapshot, proposal: Proposal, where: Route, others: dict[str, Proposal], most: int | None = MOST_RELATED
) -> list[Related]:
    """Return those in its own project or hub-wide, less any that have since been changed, undone or retired."""
    found: dict[str, Related] = {}
    for entry in proposal.related:
        related = None if "elsewhere" in entry else _current(now, entry, proposal, where, others)
        if related is None or related.id in (proposal.subject_id, proposal.learning_id):
            continue
        if related.id not in found or (related.relation != "related" and found[related.id].relation == "related"):
            found[related.id] = related
    return sorted(found.values(), key=lambda rule: not rule.needs_choice)[:most]


def also_in(now: Snapshot, proposal: Proposal) -> list[str]:
    """Return the other projects that have the same lesson, which is a reason to make it hub-wide."""
    names = set()
    for entry in proposal.related:
        if "elsewhere" in entry:
            project = now.project(entry["elsewhere"])
            names.add(project.name if project else entry["elsewhere"].partition(" ")[0])
    return sorted(names)


def _current(
    now: Snapshot, entry: Entry, proposal: Proposal, where: Route, others: dict[str, Proposal]
) -> Related | None:
    kind = entry["kind"]
    if kind == "learning":
        return _current_learning(now, entry["file"], entry["relation"])
    if kind == "proposal":
        return _current_proposal(now, entry, others.get(entry["id"]))
    if kind == "bullet":
        return _current_line(now, entry, proposal, where)
    return Related(entry["id"], entry["summary"], entry["relation"], kind, "active")


def _current_line(now: Snapshot, entry: Entry, proposal: Proposal, where: Route) -> Related | None:
    file, _, was_at = entry["id"].rpartition(":")
    rule = find_again(written_rules(now, proposal, where), file, int(was_at), entry["summary"], entry["text"])
    if rule is None:
        return None
    is_edited = rule.source != entry["text"] and _words(rule.text) != _words(entry["summary"])
    line = line_for(proposal.summary, rule)
    related = Related(
        id=f"{rule.file}:{line}",
        summary=rule.text,
        relation="related" if is_edited else entry["relation"],  # what was said of it need not hold any more
        kind="bullet",
        status="active",
        file=rule.file,
        line=line,
        text=rule.source,
        paths=rule.paths,
        private=rule.is_private,
        is_whole=rule.is_whole,
    )
    for learning in now.adopted(where.project.id) if where.project else ():
        if (learning.adopted_from, learning.adopted_text) == (rule.file, rule.text):
            return replace(related, id=learning.id, summary=learning.summary, kind="learning")
    return related


def _words(text: str) -> list[str]:
    return [token for token in tokens(text) if token[0].isalnum()]


def _current_proposal(now: Snapshot, entry: Entry, other: Proposal | None) -> Related | None:
    relation = entry["relation"]
    if other is None or other.merged_into or other.summary != entry["summary"] or other.status == UNDONE:
        return None
    if other.status == APPLIED:
        return _current_learning(now, other.note_file or "", relation, other.id)
    if other.status == REJECTED and relation == "conflict":
        return None
    return Related(other.id, other.summary, relation, "proposal", other.status)


def _current_learning(now: Snapshot, file: str, relation: str, proposal_id: str | None = None) -> Related | None:
    learning = now.note(file)
    if learning and learning.superseded_by and learning.status == "superseded":
        name = os.path.basename(learning.superseded_by)
        successor = now.note(os.path.join(os.path.dirname(file), f"{name}.md"))
        if successor is None or successor.supersedes != learning.id:
            return None
        learning = successor
        relation = "related"  # what was said of a rule need not hold for its successor
    if learning is None or learning.status != "active":
        return None
    return Related(learning.id, learning.summary, relation, "learning", "active", proposal_id)
