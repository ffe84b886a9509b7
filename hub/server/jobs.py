"""What the hub does by itself. No job approves or deletes anything."""

from hub.delivery.table import publish
from hub.errors import HubError
from hub.home.projects import Place
from hub.home.settings import Settings
from hub.knowledge.index import open_index
from hub.pipeline.activity import record
from hub.pipeline.journal import finish_interrupted
from hub.pipeline.runs import scheduled_run
from hub.pipeline.scan import scan_linked
from hub.server.engine import ENGINE
from hub.server.schedule import Job
from hub.store.database import Store

_POLL_SECONDS = 3


def _reflect_interval(settings: Settings) -> float:
    return float(settings["brainPipeline.reflectEveryMinutes"] * 60 if settings[ENGINE] else 0)


def _reflect(store: Store, _: Place) -> None:
    try:
        scan_linked(store.home)  # first, so that this run takes what it finds
    except (HubError, OSError) as error:
        record(store, "failure", "schedule", f"The scan of transcripts failed. {error}")
    scheduled_run(store)


def _follow_notes(store: Store, place: Place) -> None:
    """Hand edits and `git pull` reach the pages, search and the hooks, and an interrupted apply is finished."""
    finish_interrupted(store)
    with open_index(store.home, place=place, refresh=False) as index:
        index.refresh(vectors=True)
    publish(store.home, [], place=place, vectors=True)


REFLECT = Job("reflect", _reflect, _reflect_interval)
JOBS = [REFLECT, Job("notes", _follow_notes, lambda _: _POLL_SECONDS)]
