"""Distilled drafts: what each holds, and moving them aside once they have been dealt with."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from sqlmodel import col, select

from hub.errors import NotFound
from hub.home.files import names_in
from hub.home.paths import Home
from hub.home.text import one_line
from hub.inbox.batches import draft_file, read_archive
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.snapshot import snapshot
from hub.store.database import Store
from hub.store.tables import OPEN, Evidence, Proposal, Reflection


@dataclass(frozen=True)
class DraftCard:
    name: str
    file: str
    hub_wide: int
    in_projects: int
    projects: list[str]
    processed: bool


@dataclass(frozen=True)
class DraftBullet:
    capture_id: str
    event: str
    summary: str
    project: str | None
    destination: str
    target: str
    proposal_id: str | None  # None until generate has run
    status: str | None


def list_drafts(store: Store, *, limit: int = 20, offset: int = 0) -> tuple[list[DraftCard], int]:
    """A page of those not yet archived, newest first, and the total."""
    names = _draft_names(store.home)[::-1]
    with store.reading() as session:
        processed = set(session.exec(select(Reflection.name)))
    cards = []
    for name in names[offset : offset + limit]:
        tags = [capture.get("repo_hint") for capture in read_archive(store.home, name).captures]
        hub_wide, projects = tags.count(None), sorted(set(filter(None, tags)))
        cards.append(DraftCard(name, f"distill-{name}.md", hub_wide, len(tags) - hub_wide, projects, name in processed))
    return cards, len(names)


def draft_details(store: Store, name: str, *, limit: int = 200, offset: int = 0) -> tuple[list[DraftBullet], int]:
    """Which of a draft's bullets goes where."""
    if name not in _draft_names(store.home):
        raise NotFound("unknown_draft", f"There is no draft {name!r}.", "It may have been archived.")
    captures = read_archive(store.home, name).captures
    bullets = []
    with snapshot(store) as now, store.reading() as session:
        for capture in captures[offset : offset + limit]:
            evidence = session.get(Evidence, capture["id"])
            made = session.get(Proposal, evidence.proposal_id) if evidence else None
            proposal = made or Proposal(
                id="",
                learning_id="",
                summary="",
                project_name=capture.get("repo_hint"),
                project_key=capture.get("project_key"),
                asset=str(now.assets.named(capture["skill_slug"], capture.get("target"))),
            )
            where = route(now, proposal)
            target = where.line_in or where.folder or "waits until its project is linked"
            words = (capture["id"], capture["event"], one_line(capture["summary"]), proposal.project_name)
            state = (made.id, made.status) if made else (None, None)
            bullets.append(DraftBullet(*words, where.destination, target, *state))
    return bullets, len(captures)


def archive_processed(store: Store) -> int:
    """Moves aside every draft that generate has been through. Its proposals stay in the queue."""
    with store.reading() as session:
        processed = set(session.exec(select(Reflection.name)))
    return _archive(store.home, (name for name in _draft_names(store.home) if name in processed))


def archive_decided(store: Store, names: Iterable[str]) -> None:
    """Moves aside those of these drafts whose proposals have all been decided."""
    present = set(_draft_names(store.home)).intersection(names)
    waiting = select(Evidence.capture_id).join(Proposal).where(col(Proposal.status).in_(OPEN)).limit(1)
    with store.reading() as session:
        processed = [name for name in present if session.get(Reflection, name)]
        decided = [name for name in processed if session.exec(waiting.where(Evidence.draft == name)).first() is None]
    _archive(store.home, decided)


def _draft_names(home: Home) -> list[str]:
    return [name.removeprefix("distill-").removesuffix(".md") for name in names_in(home.drafts, "distill-", ".md")]


def _archive(home: Home, names: Iterable[str]) -> int:
    moved = 0
    for name in names:
        os.makedirs(os.path.join(home.drafts, "archive"), exist_ok=True)
        with suppress(FileNotFoundError):  # another process was quicker
            os.rename(draft_file(home, name), os.path.join(home.drafts, "archive", f"distill-{name}.md"))
            moved += 1
    return moved
