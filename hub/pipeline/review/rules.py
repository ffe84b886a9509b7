"""Adding, editing and retiring learnings by hand: proposals that the same act approves and applies."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import Session, select

from hub.errors import HubError, Refused
from hub.home.ids import new_id
from hub.home.projects import Place, find_project
from hub.pipeline.assess.assessment import judge_wording
from hub.pipeline.assess.lessons import about_learning
from hub.pipeline.destinations.routing import digest, route
from hub.pipeline.proposals.records import lesson_key, next_number, owner_of
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.decisions import mark_approved, own_learning
from hub.pipeline.review.edit import Changes, change_fields
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.apply import apply
from hub.pipeline.write.journal import pipeline_lock
from hub.pipeline.write.plan import plan_apply
from hub.store.database import Store
from hub.store.tables import Proposal


def add_rule(store: Store, rule: Changes, *, actor: str, place: Place | None = None) -> str:
    """`rule` has a summary, and a linked `repo` unless it is hub-wide. Returns the proposal's id."""
    if rule.repo:
        find_project(store.home, rule.repo)
    with pipeline_lock(store), snapshot(store, place) as now, store.writing() as session:
        proposal = Proposal(id=new_id("P"), learning_id=new_id("L"), summary="")
        change_fields(now, proposal, Changes(summary=rule.summary or ""))
        change_fields(now, proposal, rule)
        proposal.own_words = proposal.summary
        enter(now, session, proposal, "manual")
        if same := [known for known in now.index.by_keys([proposal.lesson_key]) if known.status == "active"]:
            raise Refused("already_a_learning", f"{same[0].id} already says this.", "Edit that one if need be.")
        _approve(now, session, proposal, actor)
    return _apply(store, proposal, actor, place)


def edit_rule(
    store: Store,
    learning_id: str,
    changes: Changes,
    *,
    actor: str,
    confirm_global: bool = False,
    place: Place | None = None,
) -> str:
    """A new learning takes its place, and the old note stays as superseded. Returns the proposal's id."""
    with pipeline_lock(store), snapshot(store, place) as now, store.writing() as session:
        proposal = _change(now, session, learning_id, "update", changes, "manual")
        _approve(now, session, proposal, actor, confirm_global)
    return _apply(store, proposal, actor, place)


def retire(
    store: Store, learning_id: str, *, actor: str, confirm_global: bool = False, place: Place | None = None
) -> str:
    """Its line goes, and its note stays as retired. Returns the proposal's id."""
    with pipeline_lock(store), snapshot(store, place) as now, store.writing() as session:
        proposal = _change(now, session, learning_id, "retire", Changes(), "manual")
        _approve(now, session, proposal, actor, confirm_global)
    return _apply(store, proposal, actor, place)


@contextmanager
def drafting_edit(store: Store, learning_id: str, *, place: Place | None = None) -> Iterator[str]:
    """The draft that updates this learning: the one that waits already, else a new one that goes on failure."""
    with pipeline_lock(store), snapshot(store, place) as now, store.writing() as session:
        learning = own_learning(now, learning_id)
        updating = select(Proposal.id).where(Proposal.subject_id == learning.id, Proposal.action == "update")
        waiting = session.exec(updating.where(Proposal.status == "draft")).first()
        proposal_id = waiting or _change(now, session, learning.id, "update", Changes(), "edit").id
    try:
        yield proposal_id
    except (HubError, KeyboardInterrupt):
        with pipeline_lock(store), store.writing() as session:
            made = session.get_one(Proposal, proposal_id)
            if not waiting and made.status == "draft" and not made.evidence_count:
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
) -> str | None:
    """Put an `update` or a `retire` before the reviewer, once for each `origin`. None if it was proposed before."""
    with pipeline_lock(now.store), now.store.writing() as session:
        if session.exec(select(Proposal.id).where(Proposal.origin == origin)).first():
            return None
        proposal = _change(now, session, learning_id, action, changes, origin)
        proposal.rationale, proposal.needs_rewording, proposal.rank = rationale, needs_rewording, 4
    catch_up(now.store, [proposal.id], place=now.place)
    return proposal.id


def enter(now: Snapshot, session: Session, proposal: Proposal, origin: str) -> None:
    """Store a proposal that no capture led to."""
    owner = owner_of(route(now, proposal).project, proposal.project_name, proposal.project_key)
    proposal.wording_key = lesson_key(owner, proposal.summary)
    proposal.lesson_key = proposal.lesson_key or proposal.wording_key
    proposal.origin, proposal.number = origin, next_number(session)
    judge_wording(now, session, [proposal])
    session.add(proposal)


def _change(now: Snapshot, session: Session, learning_id: str, action: str, changes: Changes, origin: str) -> Proposal:
    proposal = about_learning(now, own_learning(now, learning_id), action)
    before = digest(proposal, route(now, proposal))
    change_fields(now, proposal, changes)
    if origin == "manual" and action == "update" and digest(proposal, route(now, proposal)) == before:
        raise Refused("nothing_changed", f"That is what {proposal.subject_id} says already.", "Nothing was written.")
    enter(now, session, proposal, origin)
    return proposal


def _approve(now: Snapshot, session: Session, proposal: Proposal, actor: str, confirm_global: bool = False) -> None:
    plan_apply(now, proposal, route(now, proposal), [])  # a refusal now leaves no proposal behind
    mark_approved(now, session, proposal, actor, append=True, confirm_global=confirm_global)


def _apply(store: Store, proposal: Proposal, actor: str, place: Place | None) -> str:
    apply(store, [proposal.id], actor=actor, place=place).raise_first_failure()
    return proposal.id
