"""Generate: archived captures become proposals and evidence. It writes nothing but pipeline state."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import insert
from sqlmodel import Session, col, select

from hub.home import layout
from hub.home.clock import now_utc, parse_time
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.inbox.batches import quarantine, read_archive
from hub.inbox.finders import MODEL, SCAN, finder_of
from hub.inbox.record import Capture
from hub.pipeline.assess.assessment import count_evidence, judge_wording
from hub.pipeline.assess.lessons import Lessons, is_raw
from hub.pipeline.intake.legacy import ChainHubHistory
from hub.pipeline.intake.teamwork import credit_authors, reviewed_here
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.records import tell_hooks
from hub.pipeline.proposals.settled import settled_captures, share_earlier_decisions
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write.journal import pipeline_lock
from hub.pipeline.write.reflections import archive_decided
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence, Proposal, Reflection

Archived = tuple[str, Capture]  # the name of its reflection, and the capture


@dataclass
class Generated:
    proposal_ids: list[str] = field(default_factory=list)  # the new ones
    changed_ids: list[str] = field(default_factory=list)  # those, and the ones that gained evidence
    joined: int = 0  # captures that became evidence for a proposal that was there already
    reflections: int = 0
    for_team: int = 0  # captures that the team hub reviews instead
    held_back: int = 0  # captures of lessons that were rejected or retired


@dataclass
class _Batch:
    new: list[Proposal] = field(default_factory=list)
    changed: dict[str, Proposal] = field(default_factory=dict)
    evidence: list[dict[str, Any]] = field(default_factory=list)
    unfinished: set[str] = field(default_factory=set)
    held_back: int = 0


def generate(
    store: Store,
    *,
    only: str | None = None,
    max_proposals: int | None = None,
    place: Place | None = None,
    progress: Progress = silently,
) -> Generated:
    """Make proposals from every reflection not yet processed, or `only` from that one.

    What `max_proposals` leaves is taken next time.
    """
    share_earlier_decisions(store)
    if not unprocessed_reflections(store):
        return Generated()
    with pipeline_lock(store), snapshot(store, place) as now:
        names = [name for name in unprocessed_reflections(store) if only in (None, name)]
        archived: list[Archived] = []
        for name in names:
            archived += [(name, capture) for capture in _read(now, name)]
        ours = reviewed_here(now, archived)
        with store.reading() as session, session.no_autoflush:
            fresh = _not_yet_evidence(now, session, ours)
            batch = _sort(now, session, fresh, max_proposals, progress)
            for proposal in judge_wording(now, session, batch.new, progress):
                batch.changed[proposal.id] = proposal
            session.expunge_all()
        _save(store, batch, names)
    archive_decided(store, names)
    tell_hooks(store)
    new_ids = [proposal.id for proposal in batch.new if not proposal.merged_into]
    return Generated(
        proposal_ids=new_ids,
        changed_ids=list(dict.fromkeys(row["proposal_id"] for row in batch.evidence)),
        joined=len(batch.evidence) - len(new_ids),
        reflections=len(names),
        for_team=len(archived) - len(ours),
        held_back=batch.held_back,
    )


def _save(store: Store, batch: _Batch, names: list[str]) -> None:
    with store.writing() as session:
        session.add_all(batch.changed.values())
        session.add_all(Reflection(name=name) for name in names if name not in batch.unfinished)
        session.flush()
        if batch.evidence:
            session.execute(insert(Evidence), batch.evidence)
            credit_authors(session, batch.evidence, batch.changed)


def unprocessed_reflections(store: Store) -> list[str]:
    with store.reading() as session:
        processed = set(session.exec(select(Reflection.name)))
    return [name for name in layout.ARCHIVED_BATCH.names(store.home) if name not in processed]


def _read(now: Snapshot, name: str) -> list[Capture]:
    """Read an archive, and set aside its bad lines: one that Chain Hub wrote was never checked."""
    lines = read_archive(now.home, name)
    quarantine(now.home, f"archive-{name}", lines.bad)
    return lines.captures


def _not_yet_evidence(now: Snapshot, session: Session, archived: list[Archived]) -> list[Archived]:
    """Keep the first copy of each capture that no proposal or learning cites."""
    first: dict[str, Archived] = {}
    for name, capture in archived:
        first.setdefault(capture["id"], (name, capture))
    for ids in in_chunks(list(first)):
        stored = session.exec(select(Evidence.capture_id).where(col(Evidence.capture_id).in_(ids)))
        for capture_id in {*stored, *now.index.cited(ids)}:
            del first[capture_id]
    return list(first.values())


def _sort(
    now: Snapshot, session: Session, archived: Sequence[Archived], most: int | None, progress: Progress
) -> _Batch:
    """Give each capture to the proposal for its lesson, making at most `most` new ones."""
    batch = _Batch()
    history = ChainHubHistory(now)
    settled = settled_captures(now.home)
    made: set[str] = set()
    lessons = Lessons(now, session, [capture for _, capture in archived])
    for done, (name, capture) in enumerate(archived):
        progress(done, len(archived))
        if history.was_applied(name, capture):
            continue
        proposal = lessons.existing(capture)
        if proposal is None:
            if most is not None and len(batch.new) >= most:
                batch.unfinished.add(name)
                continue
            proposal = lessons.propose(capture)
            batch.new.append(proposal)
            made.add(proposal.id)
            if history.was_rejected(name, capture):
                lifecycle.move(proposal, lifecycle.HOLD_BACK, "It was rejected in Chain Hub.")
        if capture["id"] in settled and proposal.id in made:
            _follow_decision(proposal, settled[capture["id"]])
        _join(batch, lessons, proposal, name, capture)
    for proposal in batch.new:
        _update_links(lessons, proposal)
    return batch


def _follow_decision(proposal: Proposal, status: str) -> None:
    """Hold back a new proposal for a lesson that was decided on where this database was not."""
    if proposal.status == lifecycle.PENDING:
        lifecycle.move(proposal, lifecycle.HOLD_BACK, f"It was {status} before, as the home's decisions record.")


def _update_links(lessons: Lessons, proposal: Proposal) -> None:
    """Replace the ids of the rules that a model linked it to by those that they have now."""
    if proposal.extraction:
        ids = {kind: lessons.grouping.current_ids(proposal.extraction[kind]) for kind in ("same", "conflict")}
        proposal.extraction = proposal.extraction | ids


def _join(batch: _Batch, lessons: Lessons, proposal: Proposal, archive: str, capture: Capture) -> None:
    """Make the capture evidence for the proposal."""
    count_evidence(proposal, capture["event"])
    lessons.grouping.place(capture, proposal)
    quoted = lessons.grouping.quoted_in(capture)
    if quoted and quoted.id != proposal.id and is_raw(quoted):
        # Its evidence stays behind, since this capture stands for the same turn.
        lifecycle.move(quoted, lifecycle.HOLD_BACK, f"Worded as {proposal.id}.")
        quoted.merged_into = proposal.id
        batch.changed[quoted.id] = quoted
    if finder_of(capture) in (SCAN, MODEL):
        proposal.unverified = False  # the user has been seen to say it
    if proposal.status == lifecycle.REJECTED:
        batch.held_back += 1
    batch.changed[proposal.id] = proposal
    batch.evidence.append(
        {
            "capture_id": capture["id"],
            "proposal_id": proposal.id,
            "draft": archive,
            "at": _time_of(capture),
            "event": capture["event"],
            "session_id": capture.get("session_id"),
            "capture": capture,
        }
    )


def _time_of(capture: Capture) -> datetime:
    moment = parse_time(capture["ts"]) if "ts" in capture else None
    return moment or now_utc()
