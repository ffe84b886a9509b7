"""The one place that writes assets, notes and instruction files.

The steps are committed to the database first, then taken, then the outcome is recorded. All of it happens under
one lock in the home, and whoever next takes the lock finishes what a killed process began.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlmodel import Session, select

from hub.errors import HubError, Refused, as_hub_error
from hub.home.clock import now_utc
from hub.home.files import Lock, names_in, remove, replace_atomically
from hub.home.paths import Home
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.snapshot import read_target
from hub.pipeline.write.plan import WritePlan
from hub.pipeline.write.steps import RemoveLine, Step, dump_steps, load_steps
from hub.store.database import Store
from hub.store.tables import Journal, Lead, Proposal

_LASTING_FOLDERS = ("skills", "workflows", "agents", "rules", "learnings", "learnings/notes")


@contextmanager
def pipeline_lock(store: Store) -> Iterator[None]:
    """Held for every change to a proposal, so that a decision never races an apply. Not re-entrant."""
    with Lock(os.path.join(store.home.state, "pipeline.lock")):
        with store.reading() as session:
            interrupted = session.exec(select(Journal)).all()
        for entry in interrupted:
            with suppress(HubError):  # recorded as a failure, which is no reason to stop other work
                _finish(store, entry, interrupted=True)
        yield


def finish_interrupted(store: Store) -> None:
    with store.reading() as session:
        waiting = session.exec(select(Journal.proposal_id)).first()
    if waiting:
        with pipeline_lock(store):
            pass


def write(store: Store, proposal: Proposal, plan: WritePlan, outcome: str, actor: str) -> None:
    """Take the plan's steps for a proposal that a person has approved, or has applied and now undoes."""
    if proposal.approved_digest is None or proposal.status not in ("approved", "failed", "applied"):
        raise not_approved(proposal)
    entry = Journal(proposal_id=proposal.id, outcome=outcome, actor=actor, steps=dump_steps(plan.steps))
    with store.writing() as session:
        session.add(entry)
        session.add(proposal)
        if outcome == "applied":
            proposal.undo_steps, proposal.applied_diff = dump_steps(plan.undo), plan.diff()
            proposal.note_file = plan.note_file
        if plan.lead:
            session.merge(plan.lead)
    _finish(store, entry)


def not_approved(proposal: Proposal) -> Refused:
    verb = "approve" if proposal.status == "draft" else "reopen"
    cause = f"Proposal {proposal.id} is {proposal.status}, not approved, so nothing was written."
    return Refused("not_approved", cause, f"`chain {verb} {proposal.id}` is the next step.")


def _finish(store: Store, entry: Journal, *, interrupted: bool = False) -> None:
    steps = load_steps(entry.steps)
    failure: HubError | None = None
    try:
        _take_all(store.home, steps, interrupted)
    except (HubError, OSError) as error:
        failure = as_hub_error(error)
    with store.writing() as session:
        proposal = session.get_one(Proposal, entry.proposal_id)
        session.delete(session.get_one(Journal, entry.proposal_id))
        if failure:
            proposal.status = "failed" if entry.outcome == "applied" else proposal.status
            proposal.reason = failure.cause
            log(session, "failure", entry.actor, f"{failure.cause} ({proposal.summary})", proposal)
        else:
            proposal.status, proposal.reason = entry.outcome, None
            proposal.applied_at = now_utc() if entry.outcome == "applied" else None
            log(session, _kind(proposal), entry.actor, proposal.summary, proposal)
            for step in steps:
                if isinstance(step, RemoveLine) and step.lead:
                    _forget_lead_if_gone(store, session, step)
    if failure:
        raise failure


def _forget_lead_if_gone(store: Store, session: Session, step: RemoveLine) -> None:
    still_needed = " <!-- L-" in (read_target(store.home, step.file) or "")
    if not still_needed and (lead := session.get(Lead, step.file)):
        session.delete(lead)


def _kind(proposal: Proposal) -> str:
    if proposal.status == "undone":
        return "undo"
    if proposal.action == "retire":
        return "retire"
    return {"manual": "manual_rule", "promotion": "promotion"}.get(proposal.origin, "apply")


def _take_all(home: Home, steps: list[Step], interrupted: bool) -> None:
    """All or nothing, as far as a failing disk allows."""
    taken: list[tuple[str, str | None]] = []
    try:
        for step in steps:
            if interrupted:
                _clear_temporaries(home.path(step.file))
            before = read_target(home, step.file)
            if (after := step.take(before)) != before:
                _put(home, step.file, after)
                taken.append((step.file, before))
    except (HubError, OSError):
        for file, before in reversed(taken):
            with suppress(OSError):
                _put(home, file, before)
        raise


def _put(home: Home, file: str, text: str | None) -> None:
    path = home.path(file)
    if text is not None:
        replace_atomically(path, text)
        return
    remove(os.path.realpath(path))  # a link that led nowhere before apply does so again
    folder = os.path.dirname(path)
    for _ in range(2):  # `skills/<slug>`, `learnings/shared/<slug>` and `.chain-hub/learnings` go with their last file
        ours = not os.path.isabs(file) or f"{os.sep}.chain-hub" in folder
        if not ours or home.relative(folder) in _LASTING_FOLDERS or names_in(folder) or os.path.islink(folder):
            break
        os.rmdir(folder)
        folder = os.path.dirname(folder)


def _clear_temporaries(path: str) -> None:
    folder, name = os.path.split(os.path.realpath(path))
    for left_over in names_in(folder, f".{name[:100]}.", ".chain-tmp"):
        remove(os.path.join(folder, left_over))
