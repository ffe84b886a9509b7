"""The review queue: proposals filtered, most useful first, a page at a time."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, false, or_, update
from sqlmodel import Session, col, func, select

from hub.errors import Invalid
from hub.home.projects import HUB_WIDE, Place, matching_projects
from hub.home.text import name_key
from hub.pipeline.assess.risk import LEVELS
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.views import ProposalView, view_all
from hub.pipeline.write.journal import finish_interrupted
from hub.store.database import Store
from hub.store.tables import OPEN, STATUSES, Evidence, Proposal, Reflection

HELD_BACK = "held-back"  # in a filter by status: rejected, and captured again since

_Tag = tuple[str | None, str | None, str | None]  # a proposal's project id, name and key


@dataclass(frozen=True)
class Group:
    key: str  # what `project=` takes: `hub-wide`, a linked project's id, or an unlinked tag
    name: str | None
    linked: bool
    count: int


def list_proposals(
    store: Store,
    *,
    status: str | None = None,
    project: str | None = None,
    risk: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    most_evidence: int | None = None,
    with_archived: bool = True,
    place: Place | None = None,
) -> tuple[list[ProposalView], int]:
    """A page and the total. `status` is one, several with commas, or `all`; by default, those that still wait."""
    finish_interrupted(store)
    with snapshot(store, place) as now, store.reading() as session:
        wanted = _wanted(now, session, status, project, risk)
        wanted += [] if with_archived else [col(Proposal.archived).is_(False)]
        total = session.exec(select(func.count()).select_from(Proposal).where(*wanted)).one()
        # Only ids are sorted, so that a long queue's wide rows are never read.
        order: tuple[Any, ...] = (col(Proposal.rank).desc(), col(Proposal.number))
        if set(_statuses(status)).isdisjoint(OPEN):
            order = (col(Proposal.decided_at).desc().nulls_last(), col(Proposal.number))
        page = select(Proposal.id).where(*wanted).order_by(*order).offset(offset).limit(limit)
        rows = session.exec(select(Proposal).where(col(Proposal.id).in_(page)).order_by(*order)).all()
        return view_all(now, session, rows, most_evidence), total


def proposal_ids(
    store: Store, *, status: str | None = None, project: str | None = None, risk: str | None = None
) -> list[str]:
    with snapshot(store) as now, store.reading() as session:
        matching = select(Proposal.id).where(*_wanted(now, session, status, project, risk))
        return list(session.exec(matching.order_by(col(Proposal.rank).desc(), col(Proposal.number))))


def list_groups(store: Store, *, status: str | None = None) -> list[Group]:
    """Hub-wide first, then the projects that have such proposals."""
    with snapshot(store) as now, store.reading() as session:
        counts: Counter[str] = Counter()
        groups: dict[str, tuple[str | None, bool]] = {}
        for tag, count in _tags(session, status):
            key, name, linked = _group(now, tag)
            counts[key] += count
            groups.setdefault(key, (name, linked))
    found = (Group(key, *groups[key], count) for key, count in counts.items())
    return sorted(found, key=lambda group: (group.name or "").casefold())


def archive_proposals(store: Store) -> int:
    """Mark the applied, rejected and failed ones as archived."""
    done = col(Proposal.status).in_(("applied", "rejected", "failed")) & col(Proposal.archived).is_(False)
    with store.writing() as session:
        return session.exec(update(Proposal).where(done).values(archived=True)).rowcount


def _wanted(
    now: Snapshot, session: Session, status: str | None, project: str | None, risk: str | None
) -> list[ColumnElement[bool]]:
    wanted = [_has_status(status)]
    if risk:
        if risk not in LEVELS:
            raise Invalid("invalid_risk", f"There is no risk level {risk!r}.", f"Use {', '.join(LEVELS)}.")
        wanted.append(col(Proposal.risk_level) == risk)
    if project:
        keys = {project, name_key(project), *(found.id for found in matching_projects(now.projects, project))}
        tags = [tag for tag, _ in _tags(session, status) if _group(now, tag)[0] in keys]
        columns = (col(Proposal.project_id), col(Proposal.project_name), col(Proposal.project_key))
        wanted.append(or_(false(), *(and_(*(c == v for c, v in zip(columns, tag, strict=True))) for tag in tags)))
    return wanted


def _has_status(status: str | None) -> ColumnElement[bool]:
    if status != HELD_BACK:
        return col(Proposal.status).in_(_statuses(status))
    came_later = col(Proposal.decided_at).is_(None) | (col(Reflection.processed_at) > col(Proposal.decided_at))
    its_drafts = (Evidence.proposal_id == Proposal.id, Evidence.draft == Reflection.name)
    is_rejected = (col(Proposal.status) == "rejected") & col(Proposal.merged_into).is_(None)
    return is_rejected & select(Evidence.capture_id).where(*its_drafts, came_later).exists()


def _statuses(status: str | None) -> tuple[str, ...]:
    if status == HELD_BACK:
        return ("rejected",)
    named = tuple(word.strip() for word in status.lower().split(",")) if status else OPEN
    if "all" in named:
        return STATUSES
    if not set(named) <= set(STATUSES):
        raise Invalid(
            "invalid_status", f"There is no status {status!r}.", f"Use {', '.join(STATUSES)}, {HELD_BACK} or all."
        )
    return named


def _tags(session: Session, status: str | None) -> list[tuple[_Tag, int]]:
    columns = (col(Proposal.project_id), col(Proposal.project_name), col(Proposal.project_key))
    counting = select(*columns, func.count()).where(_has_status(status))
    rows = session.exec(counting.group_by(col(Proposal.status), *columns))  # in the order of the index
    return [((project_id, name, key), count) for project_id, name, key, count in rows]


def _group(now: Snapshot, tag: _Tag) -> tuple[str, str | None, bool]:
    project_id, name, key = tag
    if name is None:
        return HUB_WIDE, None, True
    found = [one for one in now.projects if one.id == project_id] or matching_projects(now.projects, name, key)
    return (found[0].id, found[0].name, True) if len(found) == 1 else (name_key(name), name, False)
