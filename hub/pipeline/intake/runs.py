"""Runs: the inbox taken through reflect and generate in one go, and the record of each."""

from dataclasses import dataclass, field
from typing import Any

from hub.errors import HubError, as_hub_error
from hub.home import layout
from hub.home.clock import iso, now_utc
from hub.home.ids import new_id
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.projects import Place
from hub.home.text import counted
from hub.inbox.batches import Drained, Sorting, as_listed, drain, read_inbox
from hub.inbox.lines import BadLine
from hub.inbox.record import Capture
from hub.pipeline.intake.check_trial import suggest_checks
from hub.pipeline.intake.generate import Generated, generate
from hub.pipeline.intake.noise import has_keepers, noise_in
from hub.pipeline.intake.quotes import verify_quotes
from hub.pipeline.proposals.activity import log, record
from hub.pipeline.proposals.records import find_run
from hub.pipeline.review.rewording import reword_stories
from hub.pipeline.write.reflections import archive_processed
from hub.pipeline.write.subjects import follow_subjects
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
    """Generate from the reflections that are there, leaving the inbox alone."""
    return _run(store, "generate", actor, max_proposals=max_proposals)


def clean_up(store: Store, *, actor: str, only: list[str] | None = None, progress: Progress = silently) -> Processed:
    """Back up and remove the noise (with `only`, those of it that were shown), distill, generate and archive."""
    processed = _run(store, "cleanup", actor, only=None if only is None else set(only), progress=progress)
    archive_processed(store)
    return processed


def scheduled_run(store: Store, *, actor: str = "schedule") -> Processed | None:
    """Run, leaving noise in the inbox and no trace if idle. Return None if another run is under way."""
    try:
        return _run(store, "schedule", actor)
    except BlockingIOError:
        return None


def get_run(store: Store, run_id: str) -> dict[str, Any]:
    with store.reading() as session:
        run = find_run(session, run_id)
    return run.model_dump() | {"started_at": iso(run.started_at), "ended_at": iso(run.ended_at)}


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
    shown = None
    if only is not None:
        shown = [capture for capture in read_inbox(store.home).captures if capture["id"] in only]
    scheduled = kind == "schedule"
    run = Run(run_id=new_id("R"), kind=kind, mode="scheduled" if scheduled else "manual")
    with store.lock(layout.RUN_LOCK, wait=not scheduled):
        try:
            drained = _drain(store.home, kind, shown, progress)
            generated = Generated()
            if kind != "reflect":
                follow_subjects(store, place)  # a note may have changed by hand, or with a pull
                generated = generate(store, max_proposals=max_proposals, place=place, progress=progress)
                verify_quotes(store)
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            if failure.code != "database_error":
                record(store, "failure", actor, f"The run failed. {failure}")
            raise failure from error
    _record_run(store, run, actor, drained, generated)
    reword_stories(store, generated.proposal_ids, actor=actor, place=place, progress=progress)
    suggest_checks(store, generated.changed_ids, place)
    return Processed(
        run_id=run.run_id,
        distilled=len(drained.distilled),
        deleted=len(drained.removed),
        joined=generated.joined,
        draft=drained.name,
        proposal_ids=generated.proposal_ids,
        set_aside=drained.set_aside,
        for_team=generated.for_team,
        held_back=generated.held_back,
    )


def _drain(home: Home, kind: str, shown: list[Capture] | None, progress: Progress) -> Drained:
    if kind == "generate" or (kind == "schedule" and not has_keepers(home)):
        return Drained()
    return drain(home, lambda captures: _sort(home, kind, captures, shown), progress)


def _sort(home: Home, kind: str, captures: list[Capture], shown: list[Capture] | None) -> Sorting:
    """Choose what to distill. Only a cleanup removes the noise, and only that which was `shown`."""
    if kind in ("process", "reflect"):
        return Sorting(distill=captures)
    noise = set(noise_in(home, captures))
    if shown is not None:
        noise &= {capture["id"] for capture in as_listed(captures, shown)}
    kept = [capture for capture in captures if capture["id"] not in noise]
    if kind != "cleanup":
        return Sorting(distill=kept)
    return Sorting(distill=kept, remove=[capture for capture in captures if capture["id"] in noise])


def _record_run(store: Store, run: Run, actor: str, drained: Drained, generated: Generated) -> None:
    did_something = drained.distilled or drained.removed or drained.set_aside or generated.reflections
    if run.kind == "schedule" and not did_something:
        return
    run.ended_at = now_utc()
    run.notes = _account(drained, generated)
    run.proposal_count = len(generated.proposal_ids)
    with store.writing() as session:
        session.add(run)
        if did_something:
            action = "cleanup" if run.kind == "cleanup" else "run"
            log(session, action, actor, run.notes, run_id=run.run_id)


def _account(drained: Drained, generated: Generated) -> str:
    parts = []
    if drained.removed:
        parts.append(f"removed {counted(len(drained.removed), 'capture')} as noise")
    if drained.distilled:
        parts.append(f"distilled {counted(len(drained.distilled), 'capture')}")
    parts.append(f"generated {counted(len(generated.proposal_ids), 'proposal')}")
    if generated.for_team:
        parts.append(f"left {counted(generated.for_team, 'capture')} to the team hub")
    if generated.held_back:
        parts.append(f"held back {counted(generated.held_back, 'capture')} of rejected lessons")
    for bad in drained.set_aside[:3]:
        parts.append(f"set aside line {bad.line} ({bad.cause.rstrip('.')})")
    sentence = ", ".join(parts)
    return f"{sentence[0].upper()}{sentence[1:]}."
