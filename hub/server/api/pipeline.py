"""The pipeline as a whole: its state, its runs and its log."""

from typing import Annotated

from litestar import get, post
from litestar.datastructures import State
from litestar.di import NamedDependency
from litestar.params import FromQuery, JSONBody, QueryParameter

from hub.home.clock import iso
from hub.home.projects import Place
from hub.inbox.lines import BadLine
from hub.pipeline.intake.noise import InboxCounts
from hub.pipeline.intake.runs import clean_up, process_inbox
from hub.pipeline.intake.status import pipeline_status
from hub.pipeline.intake.triage import restore_cleanup
from hub.pipeline.proposals.activity import ActivityRow, list_activity
from hub.server.bodies import Camel, Count, Narrowing
from hub.server.engine import require_engine
from hub.server.jobs import REFLECT
from hub.store.database import Store


class Status(Camel, frozen=True):
    pending_proposals: int
    approved_proposals: int
    inbox: InboxCounts
    can_restore: bool
    next_run_at: str | None


class Processed(Camel, frozen=True):
    run_id: str
    distilled: int
    generated: int
    set_aside: list[BadLine]


class CleanedUp(Processed, frozen=True):
    deleted: int


class Cleanup(Narrowing, frozen=True):
    capture_ids: list[str] | None = None


class Restored(Camel, frozen=True):
    restored: int


class ActivityList(Camel, frozen=True):
    activity: list[ActivityRow]
    total: int


@get("/api/pipeline/status", tags=["Pipeline"], sync_to_thread=True)
def get_status(store: NamedDependency[Store], state: State) -> Status:
    """What waits. `nextRunAt` is null while the schedule is off."""
    status = pipeline_status(store)
    next_run = state.schedule.next_run(REFLECT.name)
    return Status(status.pending, status.approved, status.inbox, status.can_restore, next_run and iso(next_run))


@post("/api/pipeline/process-inbox", tags=["Pipeline"], status_code=200, sync_to_thread=True)
def process(store: NamedDependency[Store], actor: NamedDependency[str], place: NamedDependency[Place]) -> Processed:
    """Distill the whole inbox and generate proposals. Nothing is deleted. Needs the engine."""
    require_engine(store.home)
    run = process_inbox(store, actor=actor, place=place)
    return Processed(run.run_id, run.distilled, run.generated, run.set_aside)


@post("/api/pipeline/cleanup-and-continue", tags=["Pipeline"], status_code=200, sync_to_thread=True)
def cleanup_and_continue(
    store: NamedDependency[Store], actor: NamedDependency[str], data: JSONBody[Cleanup | None] = None
) -> CleanedUp:
    """Back up and remove the noise (with `captureIds`, only that of it), then process the rest. Needs the engine."""
    require_engine(store.home)
    run = clean_up(store, actor=actor, only=data.capture_ids if data else None)
    return CleanedUp(run.run_id, run.distilled, run.generated, run.set_aside, run.deleted)


@post("/api/pipeline/restore-last-cleanup", tags=["Pipeline"], status_code=200, sync_to_thread=True)
def restore_last_cleanup(store: NamedDependency[Store], actor: NamedDependency[str]) -> Restored:
    """Put back in the inbox what the last cleanup removed. A second call restores 0."""
    return Restored(restore_cleanup(store, actor=actor))


@get("/api/pipeline/activity", tags=["Pipeline"], sync_to_thread=True)
def get_activity(
    store: NamedDependency[Store],
    project: FromQuery[str | None] = None,
    days: Annotated[int, QueryParameter(ge=0, le=20_000)] = 30,
    limit: Count = 200,
    offset: Count = 0,
) -> ActivityList:
    """Who did what, newest first."""
    return ActivityList(*list_activity(store, project=project, days=days, limit=limit, offset=offset))


routes = [get_status, process, cleanup_and_continue, restore_last_cleanup, get_activity]
