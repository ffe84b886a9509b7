"""The review queue: proposals filtered, most useful first, a page at a time."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, and_, case, false, or_, update
from sqlmodel import Session, col, func, select

from hub.errors import Invalid
from hub.home.projects import HUB_WIDE, Place, matching_projects
from hub.home.text import name_key
from hub.pipeline.assess.risk import LEVELS
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.views import ProposalView, view_all
from hub.pipeline.write.journal import finish_interrupted
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal, Reflection

HELD_BACK = "held-back"  # in a filter by status: rejected, and captured again since

_Tag = tuple[str | None, str | None, str | None]  # a proposal's project id, name and key
_TAG_COLUMNS = (col(Proposal.project_id), col(Proposal.project_name), col(Proposal.project_key))

_BY_RANK: tuple[Any, ...] = (col(Proposal.rank).desc(), col(Proposal.number))
_BY_REPEATS: tuple[Any, ...] = (col(Proposal.noise).is_not(None), col(Proposal.evidence_count).desc(), *_BY_RANK)
_BY_DECISION: tuple[Any, ...] = (col(Proposal.decided_at).desc().nulls_last(), col(Proposal.number))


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
    by_project: bool = False,
    place: Place | None = None,
) -> tuple[list[ProposalView], int]:
    """Return a page and the total. `status` is one, several with commas, or `all`; by default, the open ones.

    `by_project` gives the order of a review: the groups of `list_groups`, and in each the most repeated first.
    """
    finish_interrupted(store)
    with snapshot(store, place) as now, store.reading() as session:
        wanted = _wanted(now, session, status, project, risk)
        if not with_archived:
            wanted.append(col(Proposal.archived).is_(False))
        total = session.exec(select(func.count()).select_from(Proposal).where(*wanted)).one()
        are_decided = set(_statuses(status)).isdisjoint(lifecycle.OPEN)
        order = _BY_DECISION if are_decided else _BY_RANK
        if by_project and not are_decided:
            order = _by_project(now, session, status)
        # Only ids are sorted, so that a long queue's wide rows are never read.
        page = select(Proposal.id).where(*wanted).order_by(*order).offset(offset).limit(limit)
        rows = session.exec(select(Proposal).where(col(Proposal.id).in_(page)).order_by(*order)).all()
        return view_all(now, session, rows, most_evidence), total


def proposal_ids(
    store: Store, *, status: str | None = None, project: str | None = None, risk: str | None = None
) -> list[str]:
    """Return the ids in the order of a review."""
    with snapshot(store) as now, store.reading() as session:
        matching = select(Proposal.id).where(*_wanted(now, session, status, project, risk))
        return list(session.exec(matching.order_by(*_by_project(now, session, status))))


def list_groups(store: Store, *, status: str | None = None) -> list[Group]:
    """Count such proposals by project: the hub-wide ones first, then each project that has any."""
    groups: dict[str, Group] = {}
    with snapshot(store) as now, store.reading() as session:
        for tag, count in _tags(session, status):
            empty = _group(now, tag)
            group = groups.get(empty.key, empty)
            groups[group.key] = replace(group, count=group.count + count)
    return sorted(groups.values(), key=_place_of)


def archive_proposals(store: Store) -> int:
    """Mark the applied, rejected and failed ones as archived."""
    statuses = (lifecycle.APPLIED, lifecycle.REJECTED, lifecycle.FAILED)
    done = col(Proposal.status).in_(statuses) & col(Proposal.archived).is_(False)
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
        wanted.append(_in_project(now, session, status, project))
    return wanted


def _in_project(now: Snapshot, session: Session, status: str | None, project: str) -> ColumnElement[bool]:
    keys = {project, name_key(project)}
    keys.update(found.id for found in matching_projects(now.projects, project))
    its_tags = [_has_tag(tag) for tag, _ in _tags(session, status) if _group(now, tag).key in keys]
    return or_(false(), *its_tags)


def _by_project(now: Snapshot, session: Session, status: str | None) -> tuple[Any, ...]:
    places = {tag: _place_of(_group(now, tag)) for tag, _ in _tags(session, status)}
    in_order = sorted(set(places.values()))
    if len(in_order) < 2:
        return _BY_REPEATS
    return case(*((_has_tag(tag), in_order.index(place)) for tag, place in places.items())), *_BY_REPEATS


def _place_of(group: Group) -> tuple[str, str]:
    return (group.name or "").casefold(), group.key


def _has_tag(tag: _Tag) -> ColumnElement[bool]:
    return and_(*(column == value for column, value in zip(_TAG_COLUMNS, tag, strict=True)))


def _has_status(status: str | None) -> ColumnElement[bool]:
    has_status = col(Proposal.status).in_(_statuses(status))
    if status != HELD_BACK:
        return has_status
    came_later = col(Proposal.decided_at).is_(None) | (col(Reflection.processed_at) > col(Proposal.decided_at))
    later_evidence = select(Evidence.capture_id).where(
        Evidence.proposal_id == Proposal.id,
        Evidence.draft == Reflection.name,
        came_later,
    )
    return has_status & col(Proposal.merged_into).is_(None) & later_evidence.exists()


def _statuses(status: str | None) -> tuple[str, ...]:
    if not status:
        return lifecycle.OPEN
    if status == HELD_BACK:
        return (lifecycle.REJECTED,)
    named = tuple(lifecycle.status_named(word.strip()) for word in status.lower().split(","))
    if "all" in named:
        return lifecycle.STATUSES
    if not set(named) <= set(lifecycle.STATUSES):
        choices = ", ".join(map(lifecycle.word_for, lifecycle.STATUSES))
        raise Invalid("invalid_status", f"There is no status {status!r}.", f"Use {choices}, {HELD_BACK} or all.")
    return named


def _tags(session: Session, status: str | None) -> list[tuple[_Tag, int]]:
    counting = select(*_TAG_COLUMNS, func.count()).where(_has_status(status))
    rows = session.exec(counting.group_by(col(Proposal.status), *_TAG_COLUMNS))  # in the order of the index
    return [((project_id, name, key), count) for project_id, name, key, count in rows]


def _group(now: Snapshot, tag: _Tag) -> Group:
    """Return the group that proposals with this tag fall in, as yet uncounted."""
    project_id, name, key = tag
    if name is None:
        return Group(HUB_WIDE, None, linked=True, count=0)
    found = now.projects_tagged(project_id, name, key)
    if len(found) == 1:
        return Group(found[0].id, found[0].name, linked=True, count=0)
    return Group(name_key(name), name, linked=False, count=0)
