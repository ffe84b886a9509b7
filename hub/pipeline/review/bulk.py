"""Decisions on many proposals at once. A global destination is never among them."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlmodel import col, select

from hub.errors import HubError
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.pipeline.assess.risk import LOW
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.records import find_proposal
from hub.pipeline.review.choices import Choice, digest_of_plan
from hub.pipeline.review.decisions import changing, compare_again, mark_chosen, reject, reopen_contradicted
from hub.pipeline.review.queue import list_proposals
from hub.pipeline.review.views import ProposalView
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.apply import Outcome, apply
from hub.store.database import Store
from hub.store.tables import Proposal


@dataclass(frozen=True)
class LowRisk:
    ready: list[ProposalView]
    waiting: list[ProposalView]  # low in risk but blocked, as by an unlinked project


@dataclass(frozen=True)
class BulkApplied:
    run_id: str
    applied: int
    failed: int
    skipped: int


def approve_many(
    store: Store,
    seen: Mapping[str, str | None],
    *,
    actor: str,
    choice: Choice | None = None,
    force: bool = False,
    place: Place | None = None,
) -> list[Outcome]:
    """Approve each id, given with the digest that was shown or None, going on past those that are refused."""
    compare_again(store, seen, place)
    return _approve_each(store, seen, actor, choice or Choice(), force, place)


def apply_many(
    store: Store,
    seen: Mapping[str, str | None],
    *,
    actor: str,
    place: Place | None = None,
) -> list[Outcome]:
    """Approve and apply each id as it was shown, going on past those that are refused."""
    reopen_contradicted(store, seen, actor, place)
    with store.reading() as session:
        due = select(Proposal.id).where(col(Proposal.status).in_(lifecycle.APPLY.sources))
        approved = set(session.exec(due))
    pending = {key: digest for key, digest in seen.items() if key not in approved}
    refused = [outcome for outcome in approve_many(store, pending, actor=actor, place=place) if not outcome.ok]
    left_out = {outcome.id for outcome in refused}
    ready = [key for key in seen if key not in left_out]
    return refused + apply(store, ready, actor=actor, seen=_of_plans(seen), place=place).outcomes


def _of_plans(seen: Mapping[str, str | None]) -> dict[str, str]:
    return {key: digest_of_plan(digest) for key, digest in seen.items() if digest}


def _approve_each(
    store: Store, seen: Mapping[str, str | None], actor: str, choice: Choice, force: bool, place: Place | None
) -> list[Outcome]:
    outcomes = []
    with changing(store, place) as (now, session):
        for typed, digest in seen.items():
            try:
                with session.begin_nested():
                    proposal = find_proposal(session, typed)
                    mark_chosen(now, session, proposal, actor, choice, seen=digest, force=force)
                outcomes.append(Outcome(proposal.id, True, proposal.learning_id))
            except HubError as error:
                outcomes.append(Outcome.refused(typed, error))
    catch_up(store, [outcome.id for outcome in outcomes if outcome.ok], place=place)
    return outcomes


def reject_many(store: Store, seen: Mapping[str, str | None], reason: str | None, *, actor: str) -> list[Outcome]:
    """Reject each id, given with the digest that was shown or None, going on past those that are refused."""
    outcomes = []
    for typed, digest in seen.items():
        try:
            outcomes.append(Outcome(reject(store, typed, reason, actor=actor, digest=digest), True))
        except HubError as error:
            outcomes.append(Outcome.refused(typed, error))
    return outcomes


def low_risk(store: Store, *, project: str | None = None, place: Place | None = None) -> LowRisk:
    """Return what Approve all low-risk would write now."""
    pending, _ = list_proposals(store, status=lifecycle.PENDING, project=project, most_evidence=1, place=place)
    # An adoption is proposed for the sake of its check, which no bulk action accepts.
    low = [view for view in pending if view.risk_level == LOW and not (view.adopts and view.suggested_check)]
    ready = [view for view in low if not view.blocked]
    waiting = [view for view in low if view.blocked]
    return LowRisk(ready, waiting)


def approve_all_low_risk(
    store: Store,
    shown: Mapping[str, str | None] | None = None,
    *,
    actor: str,
    place: Place | None = None,
    progress: Progress = silently,
) -> BulkApplied:
    """Approve and apply them all, or only those `shown` (id to digest) that are unchanged and still low in risk."""
    found = low_risk(store, place=place)
    seen = {view.id: view.digest for view in found.ready}
    considered = len(found.ready) + len(found.waiting)
    if shown is not None:
        seen = {key: digest or seen[key] for key, digest in shown.items() if key in seen}
        considered = len(shown)
    in_conflict = compare_again(store, seen, place)
    seen = {key: digest for key, digest in seen.items() if key not in in_conflict}
    approved = [outcome.id for outcome in _approve_each(store, seen, actor, Choice(), False, place) if outcome.ok]
    result = apply(store, approved, actor=actor, seen=_of_plans(seen), place=place, progress=progress)
    skipped = considered - result.applied - result.failed
    return BulkApplied(result.run_id, result.applied, result.failed, skipped)
