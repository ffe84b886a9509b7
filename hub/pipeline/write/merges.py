"""Moving a proposal's evidence to another, in a way that can be taken back."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session, col, select

from hub.errors import Refused
from hub.home.text import folded
from hub.pipeline.assess.assessment import recount_evidence
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.records import evidence_for, lesson_key, owner_of
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.database import in_chunks
from hub.store.tables import Evidence, Proposal

# Approving and applying set these, after the merge has had its say.
_SET_LATER = ("destination", "project_id", "note_file", "applied_diff", "undo_steps")


def give_evidence(session: Session, proposal: Proposal, target: Proposal) -> None:
    """Move all of a proposal's evidence to the target. The caller takes the proposal out of the queue."""
    rows = evidence_for(session, [proposal])[proposal.id]
    for row in rows:
        row.proposal_id = target.id
    point_to(proposal, target, rows)
    _recount(session, [proposal, target])


def point_to(proposal: Proposal, target: Proposal, given: Sequence[Evidence]) -> None:
    """Record that a proposal now stands for the target, and which captures it gave away."""
    proposal.merged_into = target.id
    proposal.before_merge = proposal.before_merge | {"captures": [row.capture_id for row in given]}


def remember_fields(proposal: Proposal, before: dict[str, Any]) -> None:
    """Record what a proposal was, `before` it became a learning's reinforcement."""
    changed = {name: value for name, value in before.items() if name in _SET_LATER or value != getattr(proposal, name)}
    proposal.before_merge = {"fields": changed}


def take_back_merge(now: Snapshot, session: Session, proposal: Proposal) -> list[Proposal]:
    """Give a merged proposal its evidence and its own fields again. Return the proposals that held the evidence."""
    before = proposal.before_merge
    proposal.before_merge = {}
    holders = _take_evidence(now, session, proposal, before.get("captures", [])) if proposal.merged_into else []
    for name, value in before.get("fields", {}).items():
        setattr(proposal, name, value)
    if holders or before:
        _recount(session, [proposal, *holders])
    return holders


def _take_evidence(now: Snapshot, session: Session, proposal: Proposal, given: list[str]) -> list[Proposal]:
    """Take back the captures that it gave away, and the later ones with its words."""
    target = session.get_one(Proposal, proposal.merged_into)
    while target.merged_into:
        passed_on = [each for each in target.before_merge.get("captures", []) if each not in given]
        target.before_merge = target.before_merge | {"captures": passed_on}  # the rest is no longer its to take back
        target = session.get_one(Proposal, target.merged_into)
    held = evidence_for(session, [target])[target.id]
    rows = [row for row in held if _has_words_of(now, proposal, row) and not _has_words_of(now, target, row)]
    for ids in in_chunks(given):
        rows += session.exec(select(Evidence).where(col(Evidence.capture_id).in_(ids)))
    if not rows and not proposal.evidence_count and proposal.origin == "capture":
        cause = f"The captures of {proposal.id} are now with {target.id}."
        raise Refused("already_decided", cause, "Review that one.")
    holders = [session.get_one(Proposal, held_by) for held_by in {row.proposal_id for row in rows}]
    proposal.merged_into = None
    for holder in holders:
        taken = [row for row in rows if row.proposal_id == holder.id]
        for row in taken:
            row.proposal_id = proposal.id
        _close_if_emptied(session, holder, proposal, taken)
    return holders


def _close_if_emptied(session: Session, holder: Proposal, proposal: Proposal, taken: list[Evidence]) -> None:
    """Close a proposal that was only split off from this one."""
    is_empty = not evidence_for(session, [holder], 1)[holder.id]
    if is_empty and holder.origin == "capture" and holder.status in lifecycle.WITHDRAW.sources:
        lifecycle.move(holder, lifecycle.WITHDRAW, f"Merged into {proposal.id}.")
        point_to(holder, proposal, taken)


def _has_words_of(now: Snapshot, proposal: Proposal, row: Evidence) -> bool:
    words = row.capture["summary"]
    owner = owner_of(route(now, proposal).project, proposal.project_name, proposal.project_key)
    has_its_key = lesson_key(owner, words) == proposal.lesson_key
    return has_its_key or folded(words) in (folded(proposal.summary), folded(proposal.own_words))


def _recount(session: Session, proposals: Sequence[Proposal]) -> None:
    evidence = evidence_for(session, proposals)
    for proposal in proposals:
        recount_evidence(proposal, evidence[proposal.id])
