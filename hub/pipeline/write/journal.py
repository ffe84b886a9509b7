"""The one place that writes assets, notes and instruction files.

The steps are committed to the database first, then taken, then the outcome is recorded. All of it happens under
one lock in the home, and whoever next takes the lock finishes what a killed process began, or takes it back if
the files no longer allow that.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlmodel import Session, select

from hub.delivery.in_force.watching import forget_withdrawn
from hub.delivery.table import publish
from hub.errors import HubError, Refused, as_hub_error
from hub.home import layout
from hub.home.files import names_in, remove
from hub.home.in_place import clear_left_overs, rewrite
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import RETIRE
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.snapshot import read_target, snapshot
from hub.pipeline.write.lines import with_lead
from hub.pipeline.write.moves import follow_move
from hub.pipeline.write.recovery import check_remaining, may_take_back, steps_back
from hub.pipeline.write.steps import RemoveLine, Step, dump_steps, load_steps
from hub.pipeline.write.targets import check_text, is_note
from hub.pipeline.write.write_plan import WritePlan
from hub.store.database import Store
from hub.store.tables import Journal, Lead, Proposal

_LASTING_FOLDERS = (layout.SKILLS, layout.WORKFLOWS, layout.AGENTS, layout.RULES, layout.LEARNINGS, layout.NOTES)


@contextmanager
def pipeline_lock(store: Store) -> Iterator[None]:
    """Hold the lock for changing proposals, so that a decision never races an apply. It is not re-entrant."""
    with layout.PIPELINE_LOCK.lock(store.home):
        with store.reading() as session:
            interrupted = session.exec(select(Journal.proposal_id)).all()
        for proposal_id in interrupted:
            with suppress(HubError):  # recorded as a failure, which is no reason to stop other work
                _recover(store, proposal_id)
        yield


def finish_interrupted(store: Store) -> None:
    """Finish what a killed process began, taking the lock only if there is any."""
    with store.reading() as session:
        waiting = session.exec(select(Journal.proposal_id)).first()
    if waiting:
        with pipeline_lock(store):
            pass


def write(store: Store, proposal: Proposal, plan: WritePlan, transition: lifecycle.Transition, actor: str) -> None:
    """Take the plan's steps for a proposal that a person has approved, or has applied and now undoes."""
    if proposal.approved_digest is None or proposal.status not in transition.sources:
        raise not_approved(proposal)
    entry = Journal(proposal_id=proposal.id, outcome=transition.target, actor=actor, steps=dump_steps(plan.steps))
    with store.writing() as session:
        session.add(entry)
        session.add(proposal)
        if transition is lifecycle.WRITE:
            proposal.undo_steps = dump_steps(plan.undo)
            proposal.applied_diff = plan.diff()
            proposal.note_file = plan.note_file
        if plan.lead:
            session.merge(plan.lead)
    _finish(store, entry)


def write_from_notes(home: Home, plan: WritePlan) -> None:
    """Take steps that only repeat what approved notes say. Running the command again finishes them, so none is kept."""
    try:
        _take_all(home, plan.steps)
    except OSError as error:
        raise as_hub_error(error) from None


def not_approved(proposal: Proposal) -> Refused:
    cause = f"Proposal {proposal.id} is {lifecycle.word_for(proposal.status)}, not approved, so nothing was written."
    remedy = f"`chain {lifecycle.next_command(proposal.status)} {proposal.id}` is the next step."
    return Refused("not_approved", cause, remedy)


def _recover(store: Store, proposal_id: str) -> None:
    follow_move(store, proposal_id)
    with store.reading() as session:
        entry = session.get_one(Journal, proposal_id)
    _finish(store, entry, interrupted=True)
    bring_into_force(store.home, [step["file"] for step in entry.steps if is_note(step["file"])])


def bring_into_force(home: Home, notes: Sequence[str], place: Place | None = None) -> None:
    """Have delivery follow these notes, which were just written or removed."""
    if not notes:
        return
    # The decision stands even if the cache cannot be written; the next refresh brings it in.
    with suppress(HubError, OSError, sqlite3.Error):
        publish(home, [home.path(file) for file in dict.fromkeys(notes)], place=place, approved=True)


def _finish(store: Store, entry: Journal, *, interrupted: bool = False) -> None:
    """Take an entry's steps, and record how that went."""
    steps = load_steps(entry.steps)
    is_undo = entry.outcome == lifecycle.UNDO.target
    try:
        if interrupted:
            _check_or_take_back(store, entry, steps)
        _take_all(store.home, steps)
    except (HubError, OSError) as error:
        failure = as_hub_error(error)
        with store.writing() as session:
            proposal = _close(session, entry)
            if is_undo:
                proposal.reason = failure.cause  # it stays applied
            else:
                lifecycle.move(proposal, lifecycle.FAIL, failure.cause)
            log(session, "failure", entry.actor, f"{failure.cause} ({proposal.summary})", proposal)
        raise failure from None
    forget_withdrawn(store.home, [store.home.path(step.file) for step in steps if is_note(step.file)])
    with store.writing() as session:
        proposal = _close(session, entry)
        lifecycle.move(proposal, lifecycle.UNDO if is_undo else lifecycle.WRITE)
        log(session, _activity_kind(proposal), entry.actor, proposal.summary, proposal)
        for step in steps:
            if isinstance(step, RemoveLine) and step.lead:
                _forget_lead_if_gone(store, session, step)


def _close(session: Session, entry: Journal) -> Proposal:
    """Delete the entry, and return its proposal."""
    session.delete(session.get_one(Journal, entry.proposal_id))
    return session.get_one(Proposal, entry.proposal_id)


def _forget_lead_if_gone(store: Store, session: Session, step: RemoveLine) -> None:
    still_needed = "<!-- L-" in (read_target(store.home, step.file) or "")
    lead = session.get(Lead, step.file)
    if lead and not still_needed:
        session.delete(lead)


def _activity_kind(proposal: Proposal) -> str:
    if proposal.status == lifecycle.UNDONE:
        return "undo"
    if proposal.action == RETIRE:
        return "retire"
    return {"manual": "manual_rule", "promotion": "promotion"}.get(proposal.origin, "apply")


def _check_or_take_back(store: Store, entry: Journal, steps: list[Step]) -> None:
    """Check the steps that a killed process left as a live run would. If one is refused, take back those it took."""
    is_undo = entry.outcome == lifecycle.UNDO.target
    for step in steps:
        clear_left_overs(store.home.path(step.file))
    with snapshot(store) as now, store.reading() as session:
        proposal = session.get_one(Proposal, entry.proposal_id)
        try:
            check_remaining(now, proposal, steps, is_undo=is_undo)
        except HubError:
            for step in steps_back(now, proposal, steps, is_undo=is_undo):
                now.forget_files()
                if may_take_back(now, proposal, step):
                    _take_all(store.home, [with_lead(session, step)])
            raise


def _take_all(home: Home, steps: list[Step]) -> None:
    """Take every step or none, as far as a failing disk allows."""
    taken: list[tuple[str, str | None]] = []
    try:
        for step in steps:
            before = read_target(home, step.file)
            after = step.take(before)
            if after != before:
                check_text(step, before, with_tilde(step.file), home.path(step.file))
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
        rewrite(path, text)
        return
    remove(os.path.realpath(path))  # a link that led nowhere before apply does so again
    _remove_empty_folders(home, file)


def _remove_empty_folders(home: Home, file: str) -> None:
    """Remove `skills/<slug>`, `learnings/shared/<slug>` or `.chain-hub/learnings` along with its last file."""
    lasting = [entry.relative() for entry in _LASTING_FOLDERS]
    parent = os.path.dirname(home.path(file))
    for folder in (parent, os.path.dirname(parent)):
        is_ours = not os.path.isabs(file) or f"{os.sep}.chain-hub" in folder
        if not is_ours or home.relative(folder) in lasting or names_in(folder) or os.path.islink(folder):
            return
        os.rmdir(folder)
