"""The log of who did what."""

import getpass
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session, col, func, select

from hub.home.clock import iso, now_utc
from hub.home.projects import HUB_WIDE, list_projects, matching_projects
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
        row.project, row.project_id, row.proposal_id = proposal.project_name, proposal.project_id, proposal.id
    session.add(row)


def record(store: Store, kind: str, actor: str, summary: str, project: str | None = None) -> None:
    """Log something that has no transaction of its own, such as a scheduled run that failed."""
    with store.writing() as session:
        session.add(Activity(kind=kind, actor=actor, summary=storable(summary), project=project))


def list_activity(
    store: Store, *, project: str | None = None, days: float = 30, limit: int = 200, offset: int = 0
) -> tuple[list[ActivityRow], int]:
    """A page of it, newest first, and the total. `project` is a name, an id or `hub-wide`."""
    projects = list_projects(store.home)
    wanted = [col(Activity.at) >= now_utc() - timedelta(days=min(days, 20_000))]
    with store.reading() as session:
        if project == HUB_WIDE:
            wanted.append(col(Activity.project).is_(None))
        elif project:
            linked = matching_projects(projects, project)
            keys = {name_key(project), *(name_key(found.name) for found in linked)}
            names = [name for name in session.exec(select(Activity.project).distinct()) if name_key(name or "") in keys]
            by_tag = col(Activity.project_id).is_(None) & col(Activity.project).in_(names)
            wanted.append(col(Activity.project_id).in_([found.id for found in linked]) | by_tag)
        total = session.exec(select(func.count()).select_from(Activity).where(*wanted)).one()
        newest_first = select(Activity).where(*wanted).order_by(col(Activity.at).desc(), col(Activity.id).desc())
        rows = session.exec(newest_first.offset(offset).limit(limit)).all()
    shown = {found.id: found.name for found in projects}
    return [
        ActivityRow(
            *(iso(row.at), row.kind, row.actor, shown.get(row.project_id or "", row.project)),
            *(row.summary, row.proposal_id, row.run_id),
        )
        for row in rows
    ], total
