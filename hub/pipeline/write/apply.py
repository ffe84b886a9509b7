"""Apply: approved proposals are written, one at a time, going on past any that fails."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from hub.errors import HubError, Refused
from hub.home.clock import now_utc
from hub.home.git import ask_git
from hub.home.ids import new_id
from hub.home.paths import with_tilde
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.sightings import present_path
from hub.home.text import storable
from hub.pipeline.destinations import repo
from hub.pipeline.destinations.digest import digest, outdated
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.records import evidence_for, find_proposal
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.journal import not_approved, pipeline_lock, write
from hub.pipeline.write.moves import checkout_gone, follow_move, has_lost_its_checkout
from hub.pipeline.write.plan import MAX_CITATIONS, plan_apply
from hub.pipeline.write.shown import plan_digest
from hub.pipeline.write.write_plan import WritePlan
from hub.store.database import Store
from hub.store.tables import Proposal, Run

NOT_DUE = ("not_approved", "already_applied")


@dataclass(frozen=True)
class Outcome:
    id: str
    ok: bool
    learning_id: str | None = None
    target_path: str | None = None
    error: str | None = None
    code: str | None = None

    @classmethod
    def refused(cls, proposal_id: str, error: HubError) -> "Outcome":
        return cls(proposal_id, False, error=str(error), code=error.code)


@dataclass
class Applied:
    run_id: str
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def applied(self) -> int:
        return sum(outcome.ok for outcome in self.outcomes)

    @property
    def skipped(self) -> int:
        return sum(outcome.code in NOT_DUE for outcome in self.outcomes)

    @property
    def failed(self) -> int:
        return len(self.outcomes) - self.applied - self.skipped

    def raise_first_failure(self) -> None:
        for outcome in self.outcomes:
            if not outcome.ok:
                raise Refused(outcome.code or "refused", outcome.error or "", "")


def apply(
    store: Store,
    proposal_ids: Sequence[str] | None = None,
    *,
    actor: str,
    seen: Mapping[str, str | None] | None = None,
    place: Place | None = None,
    progress: Progress = silently,
) -> Applied:
    """Write these proposals, or with no ids all that are due. An unknown id is a failure, or an error if all are.

    `seen` has the digests that were shown: a proposal's own, or that of its plan.
    """
    result = Applied(new_id("R"))
    notes: list[str] = []
    with pipeline_lock(store), store.reading() as session:
        typed_as = _due(session) if proposal_ids is None else _known(session, proposal_ids, result)
    ids = list(typed_as)
    run = Run(run_id=result.run_id, kind="apply")
    try:
        with snapshot(store, place) as now:
            for done, proposal_id in enumerate(ids):
                progress(done, len(ids))
                shown = (seen or {}).get(typed_as[proposal_id])
                try:
                    result.outcomes.append(_apply_one(now, proposal_id, actor, notes, shown))
                except HubError as error:
                    if proposal_ids is not None or error.code not in NOT_DUE:  # else another process was quicker
                        result.outcomes.append(Outcome.refused(proposal_id, error))
    finally:
        _record(store, run, result)
        catch_up(store, ids, notes, place)
    return result


def has_vanished(store: Store, proposal: Proposal) -> bool:
    """Whether its note was written in a checkout, and is no longer there."""
    if proposal.status != lifecycle.APPLIED or proposal.action not in NEW_WORDING:
        return False
    if proposal.subject_file and not repo.checkout_of(proposal.subject_file):
        return False  # it has left its mark on a note in the home, and cannot simply be done again
    if not proposal.checkout or not proposal.note_file:
        return False
    return not os.path.exists(present_path(store.home, store.home.path(proposal.note_file), proposal.project_id))


def _due(session: Session) -> dict[str, str]:
    due = select(Proposal.id).where(col(Proposal.status).in_(lifecycle.APPLY.sources))
    return {each: each for each in session.exec(due.order_by(col(Proposal.number)))}


def _known(session: Session, typed_ids: Sequence[str], result: Applied) -> dict[str, str]:
    """Return each proposal's id, with how it was typed."""
    ids = {}
    for typed in typed_ids:
        try:
            ids[find_proposal(session, typed).id] = typed
        except HubError as error:
            result.outcomes.append(Outcome.refused(storable(typed), error))
            if len(result.outcomes) == len(typed_ids):
                raise
    return ids


def _apply_one(now: Snapshot, proposal_id: str, actor: str, notes: list[str], seen: str | None) -> Outcome:
    store = now.store
    with pipeline_lock(store):
        now.forget_files()
        follow_move(store, proposal_id)
        with store.reading() as session:
            proposal = session.get_one(Proposal, proposal_id)
            evidence = evidence_for(session, [proposal], MAX_CITATIONS)[proposal.id]
        if proposal.status == lifecycle.APPLIED:
            _prepare_to_apply_again(now, proposal)
        elif proposal.status not in lifecycle.APPLY.sources:
            raise not_approved(proposal)
        where = route(now, proposal)
        if where.blocked:
            raise where.blocked
        if where.checkout and has_lost_its_checkout(store.home, proposal):
            raise checkout_gone(proposal, f"Or run `chain reopen {proposal.id}` and approve it again.")
        if digest(proposal, where) != proposal.approved_digest:
            with store.writing() as session:
                lifecycle.move(session.get_one(Proposal, proposal_id), lifecycle.OUTDATE)
            cause = f"Proposal {proposal.id} would now be written to {where.line_in}, which is not what was approved."
            raise Refused("outdated_digest", cause, "Review it again.")
        plan = plan_apply(now, proposal, where, evidence)
        if seen not in (None, proposal.approved_digest) and seen != plan_digest(proposal, where, plan):
            raise outdated(proposal.id)
        proposal.checkout = where.checkout
        proposal.project_id = where.project_id
        write(store, proposal, plan, lifecycle.WRITE, actor)
    notes.extend(plan.notes())
    learning_id = proposal.learning_id if plan.note_file else None  # a hand-written rule may stay one
    return Outcome(proposal.id, True, learning_id, with_tilde(_main_file(proposal, where, plan)))


def _main_file(proposal: Proposal, where: Route, plan: WritePlan) -> str:
    """Return where a new rule now stands, whatever it replaced; for any other change, the first file written."""
    wanted = (where.line_file, plan.note_file) if proposal.action in NEW_WORDING else ()
    return next(file for file in (*wanted, *plan.after) if file is not None and file in plan.after)


def _prepare_to_apply_again(now: Snapshot, proposal: Proposal) -> None:
    """Refuse to apply twice, unless the note went uncommitted with its worktree: then use the checkout at hand."""
    done = Refused("already_applied", f"Proposal {proposal.id} is already applied.", "Nothing was written again.")
    if not has_vanished(now.store, proposal):
        raise done
    proposal.checkout = None
    checkout = route(now, proposal).checkout
    note = f"{repo.NOTES}/{proposal.learning_id}.md"
    if checkout and ask_git(checkout, "log", "--all", "-1", "--format=%h", "--", note):
        cause = f"The note of {proposal.id} is committed, on another branch or in the past."
        raise Refused(done.code, cause, "Merge that branch, or restore the file with git.")


def _record(store: Store, run: Run, result: Applied) -> None:
    run.ended_at = now_utc()
    run.proposal_count = len(result.outcomes)
    run.approved_count = run.proposal_count - result.skipped
    run.applied_count = result.applied
    run.failed_count = result.failed
    run.validation_status = "failed" if result.failed else "ok"
    run.notes = " ".join(outcome.error or "" for outcome in result.outcomes[:20] if not outcome.ok)
    written = (outcome for outcome in result.outcomes if outcome.ok)
    run.applied_proposals = [{"proposal_id": outcome.id, "target_path": outcome.target_path} for outcome in written]
    with store.writing() as session:
        session.add(run)
