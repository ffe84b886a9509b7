"""Runs: the inbox taken through reflect and generate in one go, and the record of each."""

from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session

from hub.errors import HubError, NotFound, as_hub_error
from hub.home.clock import iso, now_utc
from hub.home.ids import new_id
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import counted, storable
from hub.inbox.batches import Drained, Sorting, as_listed, drain, read_inbox
from hub.inbox.lines import BadLine
from hub.inbox.record import Capture
from hub.pipeline.intake.generate import Generated, generate
from hub.pipeline.intake.noise import has_keepers, noise_in
from hub.pipeline.intake.quotes import verify_quotes
from hub.pipeline.proposals.activity import log, record
from hub.pipeline.review.rewording import draft_stories
from hub.pipeline.write.reflections import archive_processed
from hub.store.database import Store
from hub.store.tables import Run


@dataclass(frozen=True)
class Processed:
    run_id: str
    distilled: int = 0
    deleted: int = 0
    joined: int = 0
    draft: str | None = None
    proposal_ids: list[str] = field(default_factory=list)
    set_aside: list[BadLine] = field(default_factory=list)
    for_team: int = 0
    held_back: int = 0

    @property
    def generated(self) -> int:
        return len(self.proposal_ids)


def process_inbox(store: Store, *, actor: str, place: Place | None = None, progress: Progress = silently) -> Processed:
    """Distill everything and generate. Nothing is deleted."""
    return _run(store, "process", actor, place=place, progress=progress)


def distill(store: Store, *, actor: str) -> Processed:
    """Reflect alone, as a run that Activity shows."""
    return _run(store, "reflect", actor)


def generate_proposals(store: Store, *, actor: str, max_proposals: int | None = None) -> Processed:
    """Generate from the drafts that are there, leaving the inbox alone."""
    return _run(store, "generate", actor, max_proposals=max_proposals)


def clean_up(store: Store, *, actor: str, only: list[str] | None = None, progress: Progress = silently) -> Processed:
    """Back up and remove the noise (with `only`, those of it that were shown), distill, generate and archive."""
    processed = _run(store, "cleanup", actor, only=None if only is None else set(only), progress=progress)
    archive_processed(store)
    return processed


def scheduled_run(store: Store, *, actor: str = "schedule") -> Processed | None:
    """Leaves noise in the inbox, and no trace if there is nothing to do. None if another run is under way."""
    try:
        return _run(store, "schedule", actor)
    except BlockingIOError:
        return None


def get_run(store: Store, run_id: str) -> dict[str, Any]:
    with store.reading() as session:
        run = find_run(session, run_id)
    return run.model_dump() | {"started_at": iso(run.started_at), "ended_at": iso(run.ended_at)}


def find_run(session: Session, run_id: str) -> Run:
    if (run := session.get(Run, storable(run_id))) is None:
        raise NotFound("unknown_run", f"There is no run {run_id!r}.", "Activity lists the runs.")
    return run


def _run(
    store: Store,
    kind: str,
    actor: str,
    *,
    only: set[str] | None = None,
    max_proposals: int | None = None,
    place: Place | None = None,
    progress: Progress = silently,
) -> Processed:
    shown = None if only is None else [row for row in read_inbox(store.home).captures if row["id"] in only]

    def sort(captures: list[Capture]) -> Sorting:
        noise = {} if kind in ("process", "reflect") else noise_in(store.home, captures)
        unwanted = noise.keys() if shown is None else noise.keys() & {row["id"] for row in as_listed(captures, shown)}
        kept = [capture for capture in captures if capture["id"] not in unwanted]
        return Sorting(kept, [capture for capture in captures if kind == "cleanup" and capture["id"] in unwanted])

    scheduled = kind == "schedule"
    run = Run(run_id=new_id("R"), kind=kind, mode="scheduled" if scheduled else "manual")
    with store.lock("run", wait=not scheduled):
        try:
            idle = kind == "generate" or (scheduled and not has_keepers(store.home))
            drained = Drained() if idle else drain(store.home, sort, progress)
            generated = Generated()
            if kind != "reflect":
                generated = generate(store, max_proposals=max_proposals, place=place, progress=progress)
                verify_quotes(store)
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            if failure.code != "database_error":
                record(store, "failure", actor, f"The run failed. {failure}")
            raise failure from error
    did_something = bool(drained.distilled or drained.removed or drained.set_aside or generated.drafts)
    if did_something or not scheduled:
        run.ended_at, run.notes = now_utc(), _account(drained, generated)
        run.proposal_count = len(generated.proposal_ids)
        with store.writing() as session:
            session.add(run)
            if did_something:
                log(session, "cleanup" if kind == "cleanup" else "run", actor, run.notes, run_id=run.run_id)
    draft_stories(store, generated.proposal_ids, actor=actor, place=place, progress=progress)
    counts = (len(drained.distilled), len(drained.removed), generated.joined)
    left_out = (drained.set_aside, generated.for_team, generated.held_back)
    return Processed(run.run_id, *counts, drained.name, generated.proposal_ids, *left_out)


def _account(drained: Drained, generated: Generated) -> str:
    parts = [
        *([f"removed {counted(len(drained.removed), 'capture')} as noise"] if drained.removed else []),
        *([f"distilled {counted(len(drained.distilled), 'capture')}"] if drained.distilled else []),
        f"generated {counted(len(generated.proposal_ids), 'proposal')}",
        *([f"left {counted(generated.for_team, 'capture')} to the team hub"] if generated.for_team else []),
        *([f"held back {counted(generated.held_back, 'capture')} of rejected lessons"] if generated.held_back else []),
        *(f"set aside line {bad.line} ({bad.cause.rstrip('.')})" for bad in drained.set_aside[:3]),
    ]
    sentence = ", ".join(parts)
    return f"{sentence[0].upper()}{sentence[1:]}."
