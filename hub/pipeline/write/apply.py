"""Apply: approved proposals are written, one at a time, going on past any that fails."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from hub.errors import HubError, Refused
from hub.home.clock import now_utc
from hub.home.git import ask_git
from hub.home.ids import new_id
from hub.home.paths import with_tilde
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import storable
from hub.pipeline.destinations.routing import digest, route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.records import evidence_for, find_proposal
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.journal import not_approved, pipeline_lock, write
from hub.pipeline.write.plan import MAX_CITATIONS, checkout_of, plan_apply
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
    place: Place | None = None,
    progress: Progress = silently,
) -> Applied:
    """With no ids, all that are approved or have failed. An unknown id is a failure, or an error if all are."""
    result, notes = Applied(new_id("R")), list[str]()
    with pipeline_lock(store), store.reading() as session:
        ids = _due(session) if proposal_ids is None else _known(session, proposal_ids, result)
    run = Run(run_id=result.run_id, kind="apply")
    try:
        with snapshot(store, place) as now:
            for done, proposal_id in enumerate(dict.fromkeys(ids)):
                progress(done, len(ids))
                try:
                    result.outcomes.append(_apply_one(now, proposal_id, actor, notes))
                except HubError as error:
                    if proposal_ids is not None or error.code not in NOT_DUE:  # else another process was quicker
                        result.outcomes.append(Outcome(proposal_id, False, error=str(error), code=error.code))
    finally:
        _record(store, run, result)
        catch_up(store, ids, notes, place)
    return result


def has_vanished(store: Store, proposal: Proposal) -> bool:
    """Whether its note was written in a checkout, and is no longer there."""
    # An update that replaced a note in the home has left its mark there, and cannot simply be done again.
    all_there = proposal.action in ("add", "update") and (
        not proposal.subject_file or checkout_of(proposal.subject_file)
    )
    in_checkout = proposal.status == "applied" and all_there and proposal.checkout
    return bool(in_checkout and proposal.note_file and not os.path.exists(store.home.path(proposal.note_file)))


def _due(session: Session) -> list[str]:
    due = select(Proposal.id).where(col(Proposal.status).in_(("approved", "failed")))
    return list(session.exec(due.order_by(col(Proposal.number))))


def _known(session: Session, typed_ids: Sequence[str], result: Applied) -> list[str]:
    ids = []
    for typed in typed_ids:
        try:
            ids.append(find_proposal(session, typed).id)
        except HubError as error:
            result.outcomes.append(Outcome(storable(typed), False, error=str(error), code=error.code))
            if len(result.outcomes) == len(typed_ids):
                raise
    return ids


def _apply_one(now: Snapshot, proposal_id: str, actor: str, notes: list[str]) -> Outcome:
    store = now.store
    with pipeline_lock(store):
        now.forget_files()
        with store.reading() as session:
            proposal = session.get_one(Proposal, proposal_id)
            evidence = evidence_for(session, [proposal], MAX_CITATIONS)[proposal.id]
        if proposal.status == "applied":
            _prepare_to_apply_again(now, proposal)
        elif proposal.status not in ("approved", "failed"):
            raise not_approved(proposal)
        where = route(now, proposal)
        if where.blocked:
            raise where.blocked
        if digest(proposal, where) != proposal.approved_digest:
            with store.writing() as session:
                lifecycle.move(session.get_one(Proposal, proposal_id), lifecycle.OUTDATE)
            cause = f"Proposal {proposal.id} would now be written to {where.line_in}, which is not what was approved."
            raise Refused("outdated_digest", cause, "Review it again.")
        plan = plan_apply(now, proposal, where, evidence)
        proposal.checkout, proposal.project_id = where.checkout, where.project.id if where.project else None
        write(store, proposal, plan, "applied", actor)
    notes.extend(file for file in (plan.note_file, *plan.after) if file and is_note(file))
    first_written = next(iter(plan.after))
    return Outcome(proposal.id, True, proposal.learning_id, with_tilde(first_written))


def is_note(file: str) -> bool:
    return file.endswith(".md") and bool(checkout_of(file) or file.startswith(("learnings/notes/", "memory/")))


def _prepare_to_apply_again(now: Snapshot, proposal: Proposal) -> None:
    """A note that went, uncommitted, with its worktree is written again in the checkout at hand."""
    done = Refused("already_applied", f"Proposal {proposal.id} is already applied.", "Nothing was written again.")
    if not has_vanished(now.store, proposal):
        raise done
    proposal.checkout = None
    checkout = route(now, proposal).checkout
    note = f".chain-hub/learnings/{proposal.learning_id}.md"
    if checkout and ask_git(checkout, "log", "--all", "-1", "--format=%h", "--", note):
        cause = f"The note of {proposal.id} is committed, on another branch or in the past."
        raise Refused(done.code, cause, "Merge that branch, or restore the file with git.")


def _record(store: Store, run: Run, result: Applied) -> None:
    run.ended_at, run.proposal_count = now_utc(), len(result.outcomes)
    run.approved_count = run.proposal_count - result.skipped
    run.applied_count, run.failed_count = result.applied, result.failed
    run.validation_status = "failed" if result.failed else "ok"
    run.notes = " ".join(outcome.error or "" for outcome in result.outcomes[:20] if not outcome.ok)
    written = (outcome for outcome in result.outcomes if outcome.ok)
    run.applied_proposals = [{"proposal_id": outcome.id, "target_path": outcome.target_path} for outcome in written]
    with store.writing() as session:
        session.add(run)
