"""A person's decisions: approve, reject and reopen. None of them writes a file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlmodel import Session

from hub.errors import Invalid, Refused
from hub.home.clock import now_utc
from hub.home.projects import Place
from hub.home.text import one_line, shorten, storable
from hub.inbox.redact import redact
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.assess.relations import Related, current_relations, neighbours_of
from hub.pipeline.destinations.routing import Route, digest, route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.views import touches_global
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.journal import pipeline_lock
from hub.pipeline.write.plan import edited_line, subject_of
from hub.store.database import Store
from hub.store.tables import OPEN, Proposal


@contextmanager
def deciding(store: Store, proposal_id: str, place: Place | None) -> Iterator[tuple[Snapshot, Session, Proposal]]:
    with pipeline_lock(store), snapshot(store, place) as now, store.writing() as session:
        proposal = find_proposal(session, proposal_id)
        yield now, session, proposal
    catch_up(store, [proposal.id], place=place)


def approve(
    store: Store,
    proposal_id: str,
    *,
    actor: str,
    digest: str | None = None,
    update: bool | str = False,
    append: bool = False,
    confirm_global: bool = False,
    place: Place | None = None,
) -> str:
    """Returns its id. `digest` is what the reviewer saw; `update` is True for the best related rule, or an id."""
    with deciding(store, proposal_id, place) as (now, session, proposal):
        mark_approved(now, session, proposal, actor, digest, update, append, confirm_global)
    return proposal.id


def mark_approved(
    now: Snapshot,
    session: Session,
    proposal: Proposal,
    actor: str,
    seen: str | None = None,
    update: bool | str = False,
    append: bool = False,
    confirm_global: bool = False,
) -> None:
    """For a caller that holds the lock and the transaction."""
    if update and append:
        raise Invalid("update_and_append", "A rule cannot be both replaced and kept.", "Give `update` or `append`.")
    expect_status(proposal, ("draft",))
    where = route(now, proposal)
    check_digest(proposal, where, seen)
    related = current_relations(now, proposal, where, neighbours_of(session, [proposal]))
    if update:
        _make_update(now, proposal, where, related, update)
    elif not append and proposal.action == "add" and (rule := next((r for r in related if r.needs_choice), None)):
        verb = "conflicts with" if rule.relation == "conflict" else "says the same as"
        cause = f"Proposal {proposal.id} {verb} {rule.id}: “{shorten(rule.summary, 200)}”."
        raise Refused("choice_needed", cause, "Give --update to replace that rule, or --append to keep both.")
    if touches_global(now, proposal, where) and not confirm_global:
        cause = f"Proposal {proposal.id} changes a file that agents read in every project."
        raise Refused("global_not_confirmed", cause, "Approve it by itself, with --confirm-global.")
    proposal.destination, proposal.checkout = where.destination, where.checkout
    proposal.project_id = where.project.id if where.project else proposal.project_id
    if proposal.subject_id and proposal.action != "reinforce":
        with suppress(Refused):  # apply says what is wrong
            proposal.replaced_text = edited_line(now, *subject_of(now, proposal, where))
    proposal.approved_digest = digest(proposal, where)
    record_decision(session, proposal, "approved", actor)


def reject(store: Store, proposal_id: str, reason: str | None = None, *, actor: str, digest: str | None = None) -> str:
    """The lesson does not come back: later captures of it join this proposal."""
    with deciding(store, proposal_id, None) as (now, session, proposal):
        # Reviewers may change their own minds; another's approval is reopened first, so that it is not lost unseen.
        expect_status(proposal, OPEN if proposal.decided_by in (None, actor) else ("draft",))
        check_digest(proposal, route(now, proposal), digest)
        proposal.approved_digest = None
        record_decision(
            session, proposal, "rejected", actor, shorten(redact(one_line(storable(reason or ""))), 2000) or None
        )
    return proposal.id


def reopen(store: Store, proposal_id: str, *, actor: str) -> str:
    with deciding(store, proposal_id, None) as (_, session, proposal):
        expect_status(proposal, ("rejected", "undone", "approved", "failed"))
        if proposal.merged_into:
            cause = f"Proposal {proposal.id} was merged into {proposal.merged_into}."
            raise Refused("already_decided", cause, "Review that one.")
        back_to_draft(proposal)
        log(session, "reopen", actor, proposal.summary, proposal)
    return proposal.id


def back_to_draft(proposal: Proposal) -> None:
    if proposal.action == "update" and proposal.related and proposal.origin in ("capture", "promotion"):
        # Replacing was a part of the approval, and is asked again with it.
        proposal.action, proposal.subject_id, proposal.subject_file, proposal.replaced_text = "add", None, None, None
    proposal.status, proposal.archived = "draft", False
    proposal.approved_digest = proposal.checkout = proposal.decided_by = proposal.decided_at = proposal.reason = None


def check_digest(proposal: Proposal, where: Route, seen: str | None) -> None:
    if seen is not None and seen != digest(proposal, where):
        cause = f"Proposal {proposal.id} has changed since it was shown."
        raise Refused("outdated_digest", cause, "Look at it again, then decide.")


def expect_status(proposal: Proposal, statuses: tuple[str, ...]) -> None:
    if proposal.status not in statuses:
        by = f" by {proposal.decided_by}" if proposal.decided_by and proposal.status != "undone" else ""
        step = {"applied": "undo", "draft": "approve"}.get(proposal.status, "reopen")
        cause = f"Proposal {proposal.id} is already {proposal.status}{by}."
        raise Refused("already_decided", cause, f"`chain {step} {proposal.id}` changes that.")


def record_decision(session: Session, proposal: Proposal, status: str, actor: str, reason: str | None = None) -> None:
    proposal.status, proposal.decided_by, proposal.decided_at, proposal.reason = status, actor, now_utc(), reason
    kind = "approve" if status == "approved" else "reject"
    log(session, kind, actor, f"{proposal.summary} ({reason})" if reason else proposal.summary, proposal)


def decide(
    session: Session, proposal: Proposal, transition: lifecycle.Transition, actor: str, reason: str | None = None
) -> None:
    """Take a transition that approves or rejects, and log who decided so."""
    lifecycle.move(proposal, transition, reason)
    proposal.decided_by = actor
    proposal.decided_at = now_utc()
    kind = "approve" if transition is lifecycle.APPROVE else "reject"
    summary = f"{proposal.summary} ({reason})" if reason else proposal.summary
    log(session, kind, actor, summary, proposal)


def chosen_rule(proposal: Proposal, candidates: list[Related], choice: bool | str) -> str:
    if isinstance(choice, str):
        return next((rule.id for rule in candidates if choice in (rule.id, rule.proposal_id)), choice)
    if not candidates:
        raise Refused("nothing_related", f"Proposal {proposal.id} has no such related rule.", "Name one by its id.")
    return candidates[0].id


def _make_update(now: Snapshot, proposal: Proposal, where: Route, related: list[Related], choice: bool | str) -> None:
    if proposal.action == "update" and choice is True:
        return
    if proposal.action != "add":
        raise Refused("not_an_addition", f"A proposal to {proposal.action} replaces nothing.", "Approve it as it is.")
    replaceable = [rule for rule in related if rule.kind in ("learning", "bullet")]
    if choice is True and (contested := [rule for rule in related if rule.needs_choice]):
        # Never a rule that is merely related, in place of the one that the choice is about.
        replaceable = [rule for rule in contested if rule in replaceable]
        if not replaceable:
            raise _cannot_replace(contested[0])
    target = chosen_rule(proposal, replaceable, choice)
    if bullet := next((entry for entry in proposal.related if entry["id"] == target and "text" in entry), None):
        proposal.action, proposal.replaced_text = "update", bullet["text"]
        return
    old = own_learning(now, target)
    if old.project_id != (where.project.id if where.project else None) and proposal.project_name:
        cause = f"{old.id} is {'in another project' if old.project_id else 'hub-wide'}, and this proposal is not."
        raise Refused("other_project", cause, "Keep both with --append, or move the proposal there first.")
    proposal.action, proposal.subject_id, proposal.subject_file = "update", old.id, now.home.relative(old.file)


def _cannot_replace(rule: Related) -> Refused:
    if rule.kind == "source":
        cause = f"{rule.id} belongs to a source, which Chain never writes."
        return Refused("read_only_source", cause, "Keep both with --append, and lift that one with `chain mute`.")
    remedy = f"Run `chain reject {rule.id}` to drop it, or `chain apply {rule.id}` first."
    return Refused("not_applied", f"{rule.id} is approved but not written yet, so it cannot be replaced.", remedy)


def own_learning(now: Snapshot, learning_id: str) -> Learning:
    learning = now.index.get(storable(learning_id))
    if learning.source != OWN_SOURCE:
        cause = f"{learning.id} belongs to the source {learning.source}, which Chain never writes."
        raise Refused("read_only_source", cause, "Change it there, or lift it here with `chain mute`.")
    if learning.status not in ("active", "stale"):
        raise Refused("learning_not_active", f"Learning {learning.id} is {learning.status}.", "Choose an active one.")
    return learning
