"""A person's decisions: approve, reject and reopen. None of them writes a file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from sqlmodel import Session, col, select

from hub.errors import HubError, Refused
from hub.home.clock import now_utc
from hub.home.destinations import DESTINATIONS
from hub.home.projects import Place
from hub.home.text import one_line, shorten, storable
from hub.inbox.redact import redact
from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.assess.rechecking import newly_contradicted, recheck
from hub.pipeline.assess.relations import Related, current_relations, neighbours_of
from hub.pipeline.destinations.digest import digest, outdated, require_seen
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import keep_destination, route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, REINFORCE
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.records import evidence_for, find_proposal
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.adopting import require_sole_adoption
from hub.pipeline.review.choices import Choice, ChoiceNeeded, as_chosen, contested, make_choice, shown_digest
from hub.pipeline.review.unchanged import require_change
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.journal import pipeline_lock
from hub.pipeline.write.plan import MAX_CITATIONS, edited_line, plan_apply, refuse_hand_edit, subject_of
from hub.pipeline.write.reopening import bring_back
from hub.store.database import Store
from hub.store.tables import Proposal

_LONGEST_REASON = 2000


@contextmanager
def changing(store: Store, place: Place | None) -> Iterator[tuple[Snapshot, Session]]:
    """Hold the pipeline's lock and one transaction."""
    with pipeline_lock(store), snapshot(store, place) as now, store.writing() as session:
        yield now, session


@contextmanager
def deciding(store: Store, proposal_id: str, place: Place | None) -> Iterator[tuple[Snapshot, Session, Proposal]]:
    """Change one proposal under the lock, and then have derived state catch up."""
    with changing(store, place) as (now, session):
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
    adopt: bool | str = False,
    append: bool = False,
    confirm_global: bool = False,
    with_check: bool = False,
    force: bool = False,
    place: Place | None = None,
) -> str:
    """Approve a proposal, and return its id.

    `digest` is what the reviewer saw: the proposal's, or that of the choice which the other arguments make.
    `with_check` accepts its suggested check if it has one; the proposal's digest is then `digest_with_check`.
    `force` lets it replace a learning whose line was edited by hand.
    """
    choice = Choice(update=update, adopt=adopt, append=append, with_check=with_check)
    return approve_as(
        store, proposal_id, choice, actor=actor, seen=digest, confirm_global=confirm_global, force=force, place=place
    )


def approve_as(
    store: Store,
    proposal_id: str,
    choice: Choice,
    *,
    actor: str,
    seen: str | None = None,
    confirm_global: bool = False,
    force: bool = False,
    place: Place | None = None,
) -> str:
    compare_again(store, [proposal_id], place)
    with deciding(store, proposal_id, place) as (now, session, proposal):
        mark_chosen(now, session, proposal, actor, choice, seen=seen, confirm_global=confirm_global, force=force)
    return proposal.id


def compare_again(store: Store, proposal_ids: Iterable[str], place: Place | None) -> list[str]:
    """Look for new conflicts and repeats, and return the proposals that have any.

    It has a transaction of its own, since an approval that they stop must leave them on the card.
    """
    with changing(store, place) as (now, session):
        return recheck(now, session, _known(session, proposal_ids))


def reopen_contradicted(store: Store, proposal_ids: Iterable[str], actor: str, place: Place | None) -> list[str]:
    """Take back each approval that a rule has come to contradict before it was applied, and return those ids."""
    with changing(store, place) as (now, session):
        proposals = newly_contradicted(now, session, _known(session, proposal_ids))
        for proposal in proposals:
            bring_back(now, session, proposal, actor)
    reopened = [proposal.id for proposal in proposals]
    if reopened:
        catch_up(store, reopened, place=place)
    return reopened


def _known(session: Session, proposal_ids: Iterable[str]) -> list[Proposal]:
    proposals = []
    for typed in proposal_ids:
        with suppress(HubError):  # the decision reports an unknown id
            proposals.append(find_proposal(session, typed))
    return proposals


def open_choice(now: Snapshot, session: Session, proposal: Proposal) -> ChoiceNeeded | None:
    """Return the refusal for a rule that is written by hand and conflicts with one in force."""
    related = related_to(now, session, proposal, route(now, proposal))
    conflicts = (rule for rule in contested(now, proposal, related) if rule.relation == "conflict")
    return next((ChoiceNeeded(proposal, rule) for rule in conflicts), None)


def mark_approved(
    now: Snapshot,
    session: Session,
    proposal: Proposal,
    actor: str,
    *,
    append: bool = False,
    confirm_global: bool = False,
) -> None:
    """Approve a proposal as it is, for a caller that holds the lock and the transaction."""
    mark_chosen(now, session, proposal, actor, Choice(append=append), confirm_global=confirm_global)


def mark_chosen(
    now: Snapshot,
    session: Session,
    proposal: Proposal,
    actor: str,
    choice: Choice,
    *,
    seen: str | None = None,
    confirm_global: bool = False,
    force: bool = False,
) -> None:
    """Approve a proposal with a reviewer's choice, for a caller that holds the lock and the transaction."""
    lifecycle.require(proposal, lifecycle.APPROVE)
    related = related_to(now, session, proposal, route(now, proposal))
    saw_diff = seen is not None and seen == _digest_of_choice(now, session, proposal, related, choice)
    if seen is not None and not saw_diff:
        _require_seen(now, proposal, related, choice, seen)
    beside = contested(now, proposal, related)
    if beside and not (choice.append or choice.adopt or choice.update):
        raise ChoiceNeeded(proposal, beside[0])
    proposed = proposal.action
    make_choice(now, proposal, related, choice)
    where = route(now, proposal)
    require_change(now, proposal, where)
    if proposal.action != proposed and not (force or saw_diff):  # the choice made it replace a rule
        refuse_hand_edit(now, proposal, where)
    if proposal.action == ADD and proposal.adopts:
        require_sole_adoption(now, session, proposal, where)
    if needs_global_confirmation(now, proposal, where) and not confirm_global:
        cause = f"Proposal {proposal.id} changes a file that agents read in every project."
        raise Refused("global_not_confirmed", cause, "Approve it by itself, with --confirm-global.")
    if choice.with_check or choice.adopt:
        store_risk(now, session, [proposal])
    _bind_approval(now, proposal, where)
    if where.checkout:
        _keep_destinations_beside(now, session, proposal)
    decide(session, proposal, lifecycle.APPROVE, actor)


def reject(store: Store, proposal_id: str, reason: str | None = None, *, actor: str, digest: str | None = None) -> str:
    """Reject a proposal, and return its id. The lesson does not come back: later captures of it join this one."""
    reason = shorten(redact(one_line(storable(reason or ""))), _LONGEST_REASON)
    with deciding(store, proposal_id, None) as (now, session, proposal):
        lifecycle.require(proposal, lifecycle.REJECT)
        if proposal.decided_by not in (None, actor):
            # Reviewers may change their own minds. Another's approval is reopened first, so it is not lost unseen.
            raise lifecycle.already_decided(proposal)
        route_as_seen(now, proposal, digest)
        decide(session, proposal, lifecycle.REJECT, actor, reason or None)
    return proposal.id


def reopen(store: Store, proposal_id: str, *, actor: str, digest: str | None = None, place: Place | None = None) -> str:
    """Make a proposal pending again, and return its id."""
    with deciding(store, proposal_id, place) as (now, session, proposal):
        route_as_seen(now, proposal, digest)
        bring_back(now, session, proposal, actor)
    return proposal.id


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


def route_as_seen(now: Snapshot, proposal: Proposal, seen: str | None) -> Route:
    """Return the proposal's route. Refuse if it has changed since the reviewer saw the digest `seen`."""
    where = route(now, proposal)
    require_seen(proposal, where, seen)
    return where


def related_to(now: Snapshot, session: Session, proposal: Proposal, where: Route) -> list[Related]:
    return current_relations(now, proposal, where, neighbours_of(session, [proposal]))


def needs_global_confirmation(now: Snapshot, proposal: Proposal, where: Route) -> bool:
    """Whether it adds a line to a file that every project reads, or takes one away."""
    if proposal.action == REINFORCE:
        return False
    if where.facts.needs_confirmation:
        return True
    subject = now.note(proposal.subject_file) if proposal.subject_file else None
    old_destination = DESTINATIONS.get(subject.destination or "") if subject else None
    return old_destination is not None and old_destination.needs_confirmation


def _digest_of_choice(
    now: Snapshot, session: Session, proposal: Proposal, related: list[Related], choice: Choice
) -> str | None:
    """Return the digest that the option for this choice has now, if it is an option."""
    evidence = evidence_for(session, [proposal], MAX_CITATIONS)[proposal.id]
    try:
        chosen = as_chosen(now, proposal, related, choice)
        where = route(now, chosen)
        plan = plan_apply(now, chosen, where, evidence)
    except HubError:
        return None
    return shown_digest(chosen, where, plan, contested(now, proposal, related))


def _require_seen(now: Snapshot, proposal: Proposal, related: list[Related], choice: Choice, seen: str) -> None:
    """Refuse unless the reviewer saw the proposal with any check that they accept, or the outcome of their choice."""
    shown = as_chosen(now, proposal, related, Choice(with_check=choice.with_check))
    if seen == digest(shown, route(now, shown)):
        return
    if seen == digest(proposal, route(now, proposal)):
        cause = f"That digest of {proposal.id} does not cover its suggested check."
        raise Refused("outdated_digest", cause, "Look at the check, and give the proposal's `digest_with_check`.")
    with suppress(Refused):
        chosen = as_chosen(now, proposal, related, choice)
        if seen == digest(chosen, route(now, chosen)):
            return
    raise outdated(proposal.id)


def _keep_destinations_beside(now: Snapshot, session: Session, proposal: Proposal) -> None:
    """Settle its project's proposals that were made before the project was linked, ahead of the repository's note."""
    unsettled = select(Proposal).where(Proposal.status == lifecycle.PENDING, col(Proposal.destination).is_(None))
    for other in session.exec(unsettled.where(Proposal.project_name == proposal.project_name)).all():
        keep_destination(other, route(now, other))


def _bind_approval(now: Snapshot, proposal: Proposal, where: Route) -> None:
    """Store what was reviewed, so that apply writes that or nothing."""
    proposal.destination = where.destination
    proposal.checkout = where.checkout
    proposal.project_id = where.project_id or proposal.project_id
    if proposal.subject_id and proposal.action != REINFORCE:
        with suppress(Refused):  # apply says what is wrong
            note_file, subject = subject_of(now, proposal, where)
            proposal.replaced_text = edited_line(now, note_file, subject)
    proposal.approved_digest = digest(proposal, where)
