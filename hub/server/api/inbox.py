"""Captures that wait, and those that were removed and can return."""

from litestar import delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody

from hub.home.paths import Home
from hub.home.projects import Place
from hub.inbox.backups import Backup, list_backups
from hub.pipeline.intake.noise import inbox_rows
from hub.pipeline.intake.triage import delete_captures, restore_cleanup, save_as_memory
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.server.api.pipeline import Restored
from hub.server.bodies import Camel, Count
from hub.store.database import Store


class Inbox(Camel, frozen=True):
    captures: list[dict[str, object]]
    total: int


class Deleted(Camel, frozen=True):
    deleted: int


class Promotion(Camel, frozen=True):
    project: str | None = None
    append: bool = True


class Backups(Camel, frozen=True):
    backups: list[Backup]
    total: int


@get("/api/inbox", tags=["Inbox"], sync_to_thread=True)
def list_inbox(
    home: NamedDependency[Home], project: FromQuery[str | None] = None, limit: Count = 200, offset: Count = 0
) -> Inbox:
    """The captures that wait, oldest first. `noise` says why a cleanup would remove one, or is null."""
    rows = inbox_rows(home, project)
    return Inbox(rows[offset : offset + limit], len(rows))


@delete("/api/inbox/{capture_id:str}", tags=["Inbox"], status_code=200, sync_to_thread=True)
def delete_capture(store: NamedDependency[Store], actor: NamedDependency[str], capture_id: FromPath[str]) -> Deleted:
    """Move a capture to a backup, from which it can be restored."""
    return Deleted(delete_captures(store, [capture_id], actor=actor))


@post("/api/inbox/{capture_id:str}/save-as-memory", tags=["Inbox"], status_code=200, sync_to_thread=True)
def save_capture_as_memory(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    capture_id: FromPath[str],
    data: JSONBody[Promotion | None] = None,
) -> ProposalView:
    """Approve and apply one capture as a rule in the memory of its project, or of `project`.

    With `append` false, one that conflicts with a rule answers 409 `choice_needed`, and waits as a proposal.
    """
    given = data or Promotion()
    saved = save_as_memory(store, capture_id, actor=actor, project=given.project, keep_both=given.append, place=place)
    return get_proposal(store, saved, place=place)


@get("/api/backups", tags=["Inbox"], sync_to_thread=True)
def list_cleanup_backups(home: NamedDependency[Home], limit: Count = 200, offset: Count = 0) -> Backups:
    """The cleanups and deletions that have not been restored, newest first."""
    return Backups(*list_backups(home, limit, offset))


@post("/api/backups/{name:str}/restore", tags=["Inbox"], status_code=200, sync_to_thread=True)
def restore_cleanup_backup(store: NamedDependency[Store], actor: NamedDependency[str], name: FromPath[str]) -> Restored:
    """Put one backup's captures in the inbox again. A second call restores 0."""
    return Restored(restore_cleanup(store, name, actor=actor))


routes = [list_inbox, delete_capture, save_capture_as_memory, list_cleanup_backups, restore_cleanup_backup]
