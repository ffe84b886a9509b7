"""Waiting proposals follow the learning that they are about, when that is edited, retired, undone or back again."""

import os
from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import Session, col, select

from hub.errors import HubError, Refused
from hub.home.git import ask_git
from hub.home.ids import new_id
from hub.home.projects import Place
from hub.home.text import folded
from hub.knowledge.learning import Learning
from hub.pipeline.assess.assessment import judge_wording, store_risk
from hub.pipeline.assess.lessons import about_learning, restate
from hub.pipeline.destinations.repo import checkout_of
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, REINFORCE, RETIRE
from hub.pipeline.proposals.records import tell_hooks
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.proposals.versions import is_next_version, successors, written_by
from hub.pipeline.write.journal import pipeline_lock
from hub.pipeline.write.merges import give_evidence
from hub.pipeline.write.plan import subject_of
from hub.store.database import Store
from hub.store.tables import Proposal

_WITHDRAWN = "Withdrawn, since its rule was "  # how the reason starts
_IS_WITHDRAWN = (col(Proposal.status) == lifecycle.REJECTED) & col(Proposal.reason).startswith(_WITHDRAWN)
_WAITS_ON_A_RULE = col(Proposal.subject_id).is_not(None) & (col(Proposal.status).in_(lifecycle.OPEN) | _IS_WITHDRAWN)
_OF_THE_SUBJECT = ("learning_id", "subject_id", "subject_file", "lesson_key", "wording_key", "category")
_OF_ITS_PLACE = ("project_id", "project_name", "project_key", "destination", "asset", "global_file")


def follow_subjects(store: Store, place: Place | None = None, only: Sequence[str] | None = None) -> None:
    """Bring the proposals about any learning, or `only` about these, in line with it. Call it without the lock."""
    with store.reading() as session:
        waiting = session.exec(select(Proposal.id, Proposal.subject_id).where(_WAITS_ON_A_RULE)).all()
    wanted = None if only is None else set(only)
    ids = [proposal_id for proposal_id, subject_id in waiting if wanted is None or subject_id in wanted]
    if not ids:
        return
    with pipeline_lock(store), snapshot(store, place) as now, store.writing() as session:
        for proposal_id in ids:
            if proposal := session.exec(select(Proposal).where(Proposal.id == proposal_id, _WAITS_ON_A_RULE)).first():
                _follow(now, session, proposal)
    tell_hooks(store)


def outlive_subject(now: Snapshot, session: Session, proposal: Proposal) -> None:
    """Fit a reopened proposal to a rule that is gone: it goes on with the rule's next version, or adds the rule."""
    fate = _fate(now, session, proposal)
    if fate is None:
        return
    if proposal.action == RETIRE:
        raise Refused("learning_not_active", f"Learning {proposal.subject_id} was {fate}.", "It is out of use already.")
    if version := _version_in_force(now, session, proposal):
        _reinforce(now, session, proposal, version)
        return
    proposal.action = ADD
    proposal.learning_id = new_id("L")
    proposal.subject_id = proposal.subject_file = proposal.replaced_text = proposal.note_file = None
    judge_wording(now, session, [proposal])


def _follow(now: Snapshot, session: Session, proposal: Proposal) -> None:
    fate = _fate(now, session, proposal)
    if proposal.status == lifecycle.REJECTED:
        if _is_in_force(now, proposal):
            lifecycle.move(proposal, lifecycle.REOPEN)
    elif fate is None:
        return
    elif lifecycle.chose_to_replace(proposal):
        lifecycle.move(proposal, lifecycle.EDIT)  # a lesson of its own, with nothing left to replace
        store_risk(now, session, [proposal])
    elif version := _version_in_force(now, session, proposal):
        _reinforce(now, session, proposal, version)
    else:
        _withdraw(session, proposal, fate)


def _withdraw(session: Session, proposal: Proposal, fate: str) -> None:
    """Take it out of the queue. The evidence for an undone rule goes to that rule's proposal, which may be reopened."""
    writer = written_by(session, proposal.subject_id)
    if proposal.action == REINFORCE and writer and fate == lifecycle.UNDONE and not writer.merged_into:
        lifecycle.move(proposal, lifecycle.WITHDRAW, f"Merged into {writer.id}, whose rule was undone.")
        give_evidence(session, proposal, writer)
    else:
        lifecycle.move(proposal, lifecycle.WITHDRAW, f"{_WITHDRAWN}{fate}.")


def _is_in_force(now: Snapshot, proposal: Proposal) -> bool:
    with suppress(HubError):
        return bool(subject_of(now, proposal, route(now, proposal)))
    return False


def _fate(now: Snapshot, session: Session, proposal: Proposal) -> str | None:
    """Return what became of the learning that a proposal is about, or None if that may still be in force."""
    file = proposal.subject_file
    if file is None or _is_in_force(now, proposal):
        return None
    if subject := now.note(file):
        return None if subject.status == "active" else subject.status
    writer = written_by(session, proposal.subject_id)
    if writer and writer.status != lifecycle.APPLIED:
        return lifecycle.UNDONE
    return None if _may_return(now, file) else "deleted"


def _may_return(now: Snapshot, file: str) -> bool:
    """Whether a note is only unreadable, on another branch, or away with its whole checkout."""
    if os.path.exists(now.home.path(file)):
        return True
    checkout = checkout_of(file)
    return checkout is not None and (not os.path.isdir(checkout) or is_on_another_branch(checkout, file))


def is_on_another_branch(checkout: str, note: str) -> bool:
    if os.path.exists(note):
        return False
    here = ask_git(checkout, "log", "HEAD", "-1", "--format=%h", "--", note)
    anywhere = ask_git(checkout, "log", "--all", "-1", "--format=%h", "--", note)
    return bool(anywhere and not here)


def _version_in_force(now: Snapshot, session: Session, proposal: Proposal) -> Learning | None:
    """Return the later or earlier version of its rule for which a reinforcement is evidence too."""
    if proposal.action != REINFORCE:
        return None
    subject = now.note(proposal.subject_file or "")
    if subject is None:
        return _version_before(now, written_by(session, proposal.subject_id), proposal)
    for later in successors(now, subject):
        update = written_by(session, later.id)
        if update and not is_next_version(update, subject):
            return None
        subject = later
    return subject if subject.status == "active" else None


def _version_before(now: Snapshot, undone: Proposal | None, proposal: Proposal) -> Learning | None:
    """Return the version that an undone edit brought back, unless the captures are of the edit's own words."""
    if undone is None or undone.subject_id is None:
        return None
    for earlier in now.index.with_id(undone.subject_id):
        fits = proposal.number < undone.number or folded(earlier.summary) == folded(proposal.summary)
        if fits and earlier.status == "active":
            return earlier
    return None


def _reinforce(now: Snapshot, session: Session, proposal: Proposal, version: Learning) -> None:
    if version.check or folded(version.summary) != folded(proposal.summary):
        proposal.suggested_check = None
        proposal.check_proof = {}
    fresh = about_learning(now, version, REINFORCE)
    for name in (*_OF_THE_SUBJECT, *_OF_ITS_PLACE):
        setattr(proposal, name, getattr(fresh, name))
    restate(proposal, version)
    lifecycle.move(proposal, lifecycle.EDIT)
    store_risk(now, session, [proposal])
