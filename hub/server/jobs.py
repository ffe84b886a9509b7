"""What the hub does by itself. No job approves or deletes anything."""

from contextlib import suppress

from hub.curation.audit import audit
from hub.delivery.stale_marks import mark_stale
from hub.delivery.table import publish
from hub.errors import HubError
from hub.home.projects import Place
from hub.home.remote import read_remote
from hub.home.settings import Settings
from hub.knowledge.embedding import model_folder
from hub.knowledge.graph.store import follow_index
from hub.pipeline.intake.runs import scheduled_run
from hub.pipeline.intake.unattended import extract_linked, scan_linked
from hub.pipeline.proposals.activity import record
from hub.pipeline.write.journal import finish_interrupted
from hub.server.engine import ENGINE
from hub.server.knowledge import served_index
from hub.server.schedule import Job
from hub.store.database import Store
from hub.team.sync import sync

_POLL_SECONDS = 3
_SYNC_SECONDS = 300


def _reflect_interval(settings: Settings) -> float:
    if not settings[ENGINE]:
        return 0
    return float(settings["brainPipeline.reflectEveryMinutes"] * 60)


def _reflect(store: Store, _: Place) -> None:
    try:
        scan_linked(store.home)  # first, so that this run takes what it finds
        with suppress(BlockingIOError):  # `chain scan` is at it
            extract_linked(store)
    except (HubError, OSError) as error:
        record(store, "failure", "schedule", f"The scan of transcripts failed. {error}")
    scheduled_run(store)


def _follow_notes(store: Store, place: Place) -> None:
    """Finish an interrupted apply, and bring hand edits and `git pull` to the pages, search and the hooks."""
    finish_interrupted(store)
    with served_index(store.home, place) as index:
        index.refresh()
        publish(store.home, [], place=place)
        follow_index(index)


def _embed_notes(store: Store, place: Place) -> None:
    """Embed new notes. It is a job of its own, since a new source may take minutes and edits must not wait."""
    if model_folder(store.home):
        from hub.knowledge.vectors import embed_notes

        publish(store.home, [], place=place, vectors=True)
        with served_index(store.home, place) as index:
            embed_notes(index)


def _follow_code(store: Store, place: Place) -> None:
    with served_index(store.home, place) as index:
        mark_stale(index, patience=0.1)


def _audit(store: Store, place: Place) -> None:
    audit(store, actor="schedule", place=place)


def _sync(store: Store, _: Place) -> None:
    if read_remote(store.home):
        with suppress(BlockingIOError):  # a session's start has begun one
            sync(store.home, wait=False)


REFLECT = Job("reflect", _reflect, _reflect_interval)
JOBS = [
    REFLECT,
    Job("audit", _audit, _reflect_interval),
    Job("staleness", _follow_code, lambda _: _POLL_SECONDS, on_each_replica=True),
    Job("notes", _follow_notes, lambda _: _POLL_SECONDS, on_each_replica=True),
    Job("vectors", _embed_notes, lambda _: _POLL_SECONDS, on_each_replica=True),
    Job("sync", _sync, lambda _: _SYNC_SECONDS),
]
