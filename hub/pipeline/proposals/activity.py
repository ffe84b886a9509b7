"""The log of who did what."""

import getpass
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from hub.home.clock import iso, now_utc
from hub.home.projects import HUB_WIDE, Project, list_projects, matching_projects
from hub.home.text import name_key, storable
from hub.store.database import Store
from hub.store.tables import Activity, Proposal


@dataclass(frozen=True)
class ActivityRow:
    at: str
    kind: str
    actor: str
    project: str | None
    summary: str
    proposal_id: str | None
    run_id: str | None


def local_actor() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "local"


def log(
    session: Session, kind: str, actor: str, summary: str, proposal: Proposal | None = None, run_id: str | None = None
) -> None:
    row = Activity(kind=kind, actor=actor, summary=storable(summary), run_id=run_id)
    if proposal:
        row.project = proposal.project_name
        row.project_id = proposal.project_id
        row.proposal_id = proposal.id
    session.add(row)


def record(store: Store, kind: str, actor: str, summary: str, project: str | None = None) -> None:
    """Log something that has no transaction of its own, such as a scheduled run that failed."""
    with store.writing() as session:
        session.add(Activity(kind=kind, actor=actor, summary=storable(summary), project=project))


def list_activity(
    store: Store, *, project: str | None = None, days: float = 30, limit: int = 200, offset: int = 0
) -> tuple[list[ActivityRow], int]:
    """Return a page of it, newest first, and the total. `project` is a name, an id or `hub-wide`."""
    projects = list_projects(store.home)
    since = now_utc() - timedelta(days=min(days, 20_000))
    wanted = [col(Activity.at) >= since]
    with store.reading() as session:
        if project:
            wanted.append(_in_project(session, projects, project))
        total = session.exec(select(func.count()).select_from(Activity).where(*wanted)).one()
        newest_first = select(Activity).where(*wanted).order_by(col(Activity.at).desc(), col(Activity.id).desc())
        rows = session.exec(newest_first.offset(offset).limit(limit)).all()
    names = {found.id: found.name for found in projects}
    page = []
    for row in rows:
        name = names.get(row.project_id or "", row.project)
        page.append(ActivityRow(iso(row.at), row.kind, row.actor, name, row.summary, row.proposal_id, row.run_id))
    return page, total


def _in_project(session: Session, projects: list[Project], typed: str) -> ColumnElement[bool]:
    if typed == HUB_WIDE:
        return col(Activity.project).is_(None)
    linked = matching_projects(projects, typed)
    by_id = col(Activity.project_id).in_([project.id for project in linked])
    keys = {name_key(typed), *(name_key(project.name) for project in linked)}
    tags = session.exec(select(Activity.project).distinct())
    its_tags = [tag for tag in tags if name_key(tag or "") in keys]
    by_tag = col(Activity.project_id).is_(None) & col(Activity.project).in_(its_tags)
    return by_id | by_tag
