"""Adding, editing and retiring learnings by hand: proposals that the same act approves and applies."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlmodel import Session, col, select

from hub.errors import HubError, Refused
from hub.home.ids import new_id
from hub.home.projects import Place, find_project
from hub.home.text import folded
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.assess.assessment import judge_wording
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.destinations.digest import digest
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.actions import NEW_WORDING, RETIRE, UPDATE
from hub.pipeline.proposals.lifecycle import APPLIED, APPROVED, PENDING
from hub.pipeline.proposals.records import follow_wording, next_number
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.changes import Changes, change_fields
from hub.pipeline.review.choices import ChoiceNeeded, changes_words
from hub.pipeline.review.decisions import changing, mark_approved, open_choice
from hub.pipeline.review.replacing import own_learning
from hub.pipeline.review.retirements import require_rule_seen
from hub.pipeline.review.suggestions import suggest
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.apply import apply
from hub.pipeline.write.journal import pipeline_lock
from hub.pipeline.write.plan import plan_apply, refuse_hand_edit
from hub.store.database import Store
from hub.store.tables import Proposal


def add_rule(store: Store, rule: Changes, *, actor: str, keep_both: bool = False, place: Place | None = None) -> str:
    """Write a new learning, and return its proposal's id. `rule` names a linked project unless it is hub-wide.

    One that conflicts with a rule in force waits as a proposal, which `ChoiceNeeded` names, unless `keep_both`.
    """
    if rule.repo:
        find_project(store.home, rule.repo)
    with changing(store, place) as (now, session):
        proposal = Proposal(id=new_id("P"), learning_id=new_id("L"), summary="")
        change_fields(now, proposal, Changes(summary=rule.summary or ""))  # refuses a missing summary
        change_fields(now, proposal, rule)
        proposal.own_words = proposal.summary
        enter(now, session, proposal, "manual")
        _refuse_second_copy(now, session, proposal)
        choice = _approve(now, session, proposal, actor, keep_both=keep_both)
    return apply_unless(choice, store, proposal, actor, place)


def edit_rule(
    store: Store,
    learning_id: str,
    changes: Changes,
    *,
    actor: str,
    seen: str | None = None,
    confirm_global: bool = False,
    force: bool = False,
    keep_both: bool = False,
    place: Place | None = None,
) -> str:
    """Replace a learning by a changed one, and return the proposal's id. The old note stays, as superseded.

    New words that conflict with another rule wait, as with `add_rule`. `seen` is as for `retire`.
    """
    with changing(store, place) as (now, session):
        require_rule_seen(now, learning_id, seen)
        proposal = _change(now, session, learning_id, UPDATE, changes, "manual")
        if changes_words(now, proposal) and not keep_both:
            _refuse_second_copy(now, session, proposal)
        choice = _approve(
            now, session, proposal, actor, confirm_global=confirm_global, force=force, keep_both=keep_both
        )
    return apply_unless(choice, store, proposal, actor, place)


def retire(
    store: Store,
    learning_id: str,
    *,
    actor: str,
    seen: str | None = None,
    confirm_global: bool = False,
    force: bool = False,
    place: Place | None = None,
) -> str:
    """Remove a learning's line, and return the proposal's id. Its note stays, as retired.

    A line that was edited by hand is refused, unless `force` says that it may go. An adopted rule's line stays.
    `seen` is the digest that `preview_retirement` gave.
    """
    with changing(store, place) as (now, session):
        require_rule_seen(now, learning_id, seen)
        proposal = _change(now, session, learning_id, RETIRE, Changes(), "manual")
        choice = _approve(now, session, proposal, actor, confirm_global=confirm_global, force=force)
    return apply_unless(choice, store, proposal, actor, place)


@contextmanager
def pending_edit(store: Store, learning_id: str, *, place: Place | None = None) -> Iterator[str]:
    """Yield the id of a pending update of this learning. One made for the purpose is deleted if the block fails."""
    with changing(store, place) as (now, session):
        learning = own_learning(now, learning_id)
        updates = select(Proposal.id).where(Proposal.subject_id == learning.id, Proposal.action == UPDATE)
        waiting = session.exec(updates.where(Proposal.status == PENDING)).first()
        proposal_id = waiting or _change(now, session, learning.id, UPDATE, Changes(), "edit").id
    try:
        yield proposal_id
    except (HubError, KeyboardInterrupt):
        with pipeline_lock(store), store.writing() as session:
            made = session.get_one(Proposal, proposal_id)
            if not waiting and made.status == PENDING and not made.evidence_count:
                session.delete(made)
        raise


def propose_change(
    now: Snapshot,
    learning_id: str,
    action: str,
    changes: Changes,
    *,
    origin: str,
    rationale: str,
    needs_rewording: bool = False,
    suggested_check: list[dict[str, Any]] | None = None,
    proof: dict[str, Any] | None = None,
) -> str | None:
    """Put an `update` or a `retire` before the reviewer, and return its id; None if this `origin` has had its turn."""
    with pipeline_lock(now.store), now.store.writing() as session:
        if session.exec(select(Proposal.id).where(Proposal.origin == origin)).first():
            return None
        proposal = _change(now, session, learning_id, action, changes, origin)
        proposal.rationale = rationale
        proposal.needs_rewording = needs_rewording
        suggest(proposal, suggested_check, proof or {})
        proposal.rank = 4  # that of a single correction
    catch_up(now.store, [proposal.id], place=now.place)
    return proposal.id


def enter(now: Snapshot, session: Session, proposal: Proposal, origin: str) -> None:
    """Store a proposal that no capture led to."""
    proposal.origin = origin
    follow_wording(proposal, route(now, proposal).project)
    proposal.number = next_number(session)
    judge_wording(now, session, [proposal])
    session.add(proposal)


def _change(now: Snapshot, session: Session, learning_id: str, action: str, changes: Changes, origin: str) -> Proposal:
    proposal = about_learning(now, own_learning(now, learning_id), action)
    before = digest(proposal, route(now, proposal))
    change_fields(now, proposal, changes)
    if origin == "manual" and action == UPDATE and digest(proposal, route(now, proposal)) == before:
        raise Refused("nothing_changed", f"That is what {proposal.subject_id} says already.", "Nothing was written.")
    enter(now, session, proposal, origin)
    return proposal


def _refuse_second_copy(now: Snapshot, session: Session, proposal: Proposal) -> None:
    """Refuse words that a rule of the project has, or is about to have: another request may be writing them now."""
    twins = select(Proposal).where(Proposal.wording_key == proposal.wording_key, Proposal.id != proposal.id)
    known = now.index.by_keys([proposal.wording_key])
    project_id = route(now, proposal).project_id
    for entry in proposal.related:  # a note that was reworded by hand still has the key of its old words
        known += [each for each in now.index.with_id(entry["id"]) if _is_own_in(each, project_id)]
    for twin in session.exec(twins.where(col(Proposal.action).in_(NEW_WORDING))).all():
        if twin.status == APPROVED:
            cause = f"Proposal {twin.id} already says this, and is approved."
            raise Refused("already_a_learning", cause, "It takes effect once it is applied.")
        if twin.status == APPLIED and (note := now.note(twin.note_file or "")):
            known.append(note)
    for learning in known:
        if learning.status == "active" and folded(learning.summary) == folded(proposal.summary):
            raise Refused("already_a_learning", f"{learning.id} already says this.", "Edit that one if need be.")


def _is_own_in(learning: Learning, project_id: str | None) -> bool:
    return learning.source == OWN_SOURCE and learning.project_id == project_id


def _approve(
    now: Snapshot,
    session: Session,
    proposal: Proposal,
    actor: str,
    *,
    confirm_global: bool = False,
    force: bool = False,
    keep_both: bool = False,
) -> ChoiceNeeded | None:
    """Approve it, or return the conflict about which its author has yet to choose."""
    where = route(now, proposal)
    plan_apply(now, proposal, where, [])  # a refusal now leaves no proposal behind
    if not force:
        refuse_hand_edit(now, proposal, where)
    _drop_earlier_tries(session, proposal)
    choice = None if keep_both else open_choice(now, session, proposal)
    if choice is None:
        mark_approved(now, session, proposal, actor, append=True, confirm_global=confirm_global)
    return choice


def _drop_earlier_tries(session: Session, proposal: Proposal) -> None:
    """Delete what waits from the last time that these words were typed, so that one card asks about them."""
    same = (Proposal.wording_key == proposal.wording_key, Proposal.subject_id == proposal.subject_id)
    untouched = (Proposal.origin == "manual", Proposal.status == PENDING, Proposal.evidence_count == 0)
    for earlier in session.exec(select(Proposal).where(*same, *untouched, Proposal.id != proposal.id)).all():
        if earlier.action == proposal.action:
            session.delete(earlier)


def apply_unless(choice: ChoiceNeeded | None, store: Store, proposal: Proposal, actor: str, place: Place | None) -> str:
    """Apply what was just approved, and return its id. With a choice to make, it has been stored to wait."""
    if choice:
        catch_up(store, [proposal.id], place=place)
        raise choice
    apply(store, [proposal.id], actor=actor, place=place).raise_first_failure()
    return proposal.id
