"""Reflections: what each holds, and moving them aside once they have been dealt with."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from sqlmodel import Session, col, select

from hub.errors import NotFound
from hub.home import layout
from hub.home.paths import Home
from hub.home.text import one_line
from hub.inbox.batches import read_archive
from hub.inbox.record import Capture
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.lifecycle import OPEN
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal, Reflection


# The API's schema knows these two by their names.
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


def list_reflections(store: Store, *, limit: int = 20, offset: int = 0) -> tuple[list[DraftCard], int]:
    """Return a page of those not yet archived, newest first, and the total."""
    names = layout.REFLECTION.names(store.home)[::-1]
    processed = _processed(store)
    cards = []
    for name in names[offset : offset + limit]:
        tags = [capture.get("repo_hint") for capture in read_archive(store.home, name).captures]
        hub_wide = tags.count(None)
        card = DraftCard(
            name=name,
            file=os.path.basename(layout.REFLECTION.relative(name)),
            hub_wide=hub_wide,
            in_projects=len(tags) - hub_wide,
            projects=sorted({tag for tag in tags if tag}),
            processed=name in processed,
        )
        cards.append(card)
    return cards, len(names)


def reflection_bullets(store: Store, name: str, *, limit: int = 200, offset: int = 0) -> tuple[list[DraftBullet], int]:
    """Return a page of a reflection's bullets, with where each goes, and the total."""
    if name not in layout.REFLECTION.names(store.home):
        raise NotFound("unknown_draft", f"There is no reflection {name!r}.", "It may have been archived.")
    captures = read_archive(store.home, name).captures
    with snapshot(store) as now, store.reading() as session:
        bullets = [_bullet(now, session, capture) for capture in captures[offset : offset + limit]]
    return bullets, len(captures)


def archive_processed(store: Store) -> int:
    """Move aside every reflection that generate has been through. Its proposals stay in the queue."""
    present = layout.REFLECTION.names(store.home)
    return _archive(store.home, _processed(store).intersection(present))


def archive_decided(store: Store, names: Iterable[str]) -> None:
    """Move aside those of these reflections whose proposals have all been decided."""
    present = set(layout.REFLECTION.names(store.home)).intersection(names)
    waiting = select(Evidence.capture_id).join(Proposal).where(col(Proposal.status).in_(OPEN)).limit(1)
    decided = []
    with store.reading() as session:
        for name in present:
            if session.get(Reflection, name) and not session.exec(waiting.where(Evidence.draft == name)).first():
                decided.append(name)
    _archive(store.home, decided)


def _processed(store: Store) -> set[str]:
    with store.reading() as session:
        return set(session.exec(select(Reflection.name)))


def _bullet(now: Snapshot, session: Session, capture: Capture) -> DraftBullet:
    evidence = session.get(Evidence, capture["id"])
    made = session.get(Proposal, evidence.proposal_id) if evidence else None
    proposal = made or _stand_in(now, capture)
    where = route(now, proposal)
    is_unplaced = where.blocked and not where.line_in
    return DraftBullet(
        capture_id=capture["id"],
        event=capture["event"],
        summary=one_line(capture["summary"]),
        project=proposal.project_name,
        destination=where.destination,
        target="waits until its project is linked" if is_unplaced else where.line_in or where.folder,
        proposal_id=made.id if made else None,
        status=made.status if made else None,
    )


def _stand_in(now: Snapshot, capture: Capture) -> Proposal:
    """Return enough of a proposal to route a capture that has none yet."""
    return Proposal(
        id="",
        learning_id="",
        summary="",
        project_name=capture.get("repo_hint"),
        project_key=capture.get("project_key"),
        asset=str(now.assets.named(capture["skill_slug"], capture.get("target"))),
    )


def _archive(home: Home, names: Iterable[str]) -> int:
    moved = 0
    for name in names:
        archived = layout.ARCHIVED_REFLECTION.path(home, name)
        os.makedirs(os.path.dirname(archived), exist_ok=True)
        with suppress(FileNotFoundError):  # another process was quicker
            os.rename(layout.REFLECTION.path(home, name), archived)
            moved += 1
    return moved


list_drafts, draft_details = list_reflections, reflection_bullets  # OLD
