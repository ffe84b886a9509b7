"""Reflect, and the reflections that it makes. On the wire they are `drafts`, as in Chain Hub."""

import os

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath

from hub.home import layout
from hub.home.paths import Home
from hub.home.text import counted
from hub.inbox.reflect import preview_reflect
from hub.pipeline.intake.runs import distill
from hub.pipeline.write.reflections import DraftBullet, DraftCard, archive_processed, draft_details, list_drafts
from hub.server.bodies import Camel, Count
from hub.store.database import Store

_EMPTY = "No new queued events (inbox empty)."


class ReflectPreview(Camel, frozen=True):
    ok: bool
    event_count: int
    has_queued_events: bool
    message: str
    draft: str


class Reflected(Camel, frozen=True):
    ok: bool
    event_count: int
    generated: list[str]
    drafts_path: str
    message: str


class DraftList(Camel, frozen=True):
    drafts: list[DraftCard]
    total: int


class DraftDetails(Camel, frozen=True):
    bullets: list[DraftBullet]
    total: int


class Archived(Camel, frozen=True):
    archived: int


@post("/api/reflect/preview", tags=["Reflect"], status_code=200, sync_to_thread=True)
def preview(home: NamedDependency[Home]) -> ReflectPreview:
    """The reflection that a reflect would write. Writes nothing."""
    found = preview_reflect(home)
    message = f"{counted(found.count, 'capture')} would be distilled." if found.count else _EMPTY
    return ReflectPreview(True, found.count, found.count > 0, message, found.overview)


@post("/api/reflect/run", tags=["Reflect"], status_code=200, sync_to_thread=True)
def reflect(store: NamedDependency[Store], actor: NamedDependency[str]) -> Reflected:
    """Distill the inbox into a reflection and archive it, without generating proposals."""
    run = distill(store, actor=actor)
    files = []
    if run.draft:
        files.append(os.path.basename(layout.REFLECTION.path(store.home, run.draft)))
    message = f"Distilled {counted(run.distilled, 'capture')} into a draft." if run.distilled else _EMPTY
    if run.set_aside:
        message += f" Set aside {counted(len(run.set_aside), 'unreadable line')} in learnings/quarantine/."
    return Reflected(True, run.distilled, files, store.home.drafts, message)


@get("/api/reflect/drafts", tags=["Reflect"], sync_to_thread=True)
def get_drafts(store: NamedDependency[Store], limit: Count = 200, offset: Count = 0) -> DraftList:
    """The reflections that are not archived, newest first."""
    return DraftList(*list_drafts(store, limit=limit, offset=offset))


@get("/api/reflect/drafts/{name:str}", tags=["Reflect"], sync_to_thread=True)
def get_draft(
    store: NamedDependency[Store], name: FromPath[str], limit: Count = 200, offset: Count = 0
) -> DraftDetails:
    """Which of a reflection's bullets goes where."""
    return DraftDetails(*draft_details(store, name, limit=limit, offset=offset))


@post("/api/reflect/drafts/archive-processed", tags=["Reflect"], status_code=200, sync_to_thread=True)
def archive_processed_drafts(store: NamedDependency[Store]) -> Archived:
    """Move aside every reflection whose proposals have been generated."""
    return Archived(archive_processed(store))


routes = [preview, reflect, get_drafts, get_draft, archive_processed_drafts]
