"""Brain → Insights, and the forms that vote, replay and audit."""

from datetime import date
from itertools import count

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.curation.audit import audit
from hub.curation.replay import find_subject, replay
from hub.curation.stats import read_stats
from hub.curation.votes import vote
from hub.home.paths import Home
from hub.home.projects import Place, find_project, list_projects
from hub.home.text import counted
from hub.server.api.curation import Weeks
from hub.server.bodies import Count
from hub.server.forms import Form
from hub.server.knowledge import note_address, served_index
from hub.server.rendering import Page, WebRequest, back, is_swap, page, redirect
from hub.store.database import Store

_GRID_LINES = 4
_FINDINGS_A_PAGE = 50


@get("/insights", sync_to_thread=True)
def insights_page(
    request: WebRequest,
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    weeks: Weeks = 12,
) -> Page:
    chosen = find_project(store.home, project) if project else None
    with served_index(store.home, place) as index:
        stats = read_stats(store, index, project=chosen, weeks=weeks)
    mondays = [date.fromisoformat(week.monday) for week in stats.weeks]
    return page(
        request,
        "insights/overview.html",
        stats=stats,
        project=chosen,
        projects=list_projects(store.home),
        ticks=_ticks(max(week.corrections for week in stats.weeks)),
        days=[f"{day.day} {day:%b}" for day in mondays],
        note_address=note_address,
    )


@get("/insights/audit", sync_to_thread=True)
def audit_page(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    offset: Count = 0,
) -> Page:
    rows = audit(store, actor=actor, place=place, propose=False)
    shown = rows[offset : offset + _FINDINGS_A_PAGE]
    paging = (len(rows), offset, _FINDINGS_A_PAGE)
    return page(request, "insights/audit.html", rows=shown, paging=paging, note_address=note_address)


@post("/insights/audit", sync_to_thread=True)
def audit_from_page(
    store: NamedDependency[Store], actor: NamedDependency[str], place: NamedDependency[Place]
) -> Redirect:
    new = 0
    for row in audit(store, actor=actor, place=place):
        new += sum(proposal.is_new for proposal in row.proposals)
    notice = f"{counted(new, 'new proposal')} to review." if new else "Nothing new to propose."
    return redirect("/insights/audit", notice)


@post("/knowledge/vote", opt={"role": "agent"}, sync_to_thread=True)
def vote_from_page(
    request: WebRequest,
    home: NamedDependency[Home],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
) -> Redirect:
    cast = vote(home, form.text("id"), voter=actor, place=place)
    if cast.queued:
        return back(request, "Voted. The next sync takes it to the team hub.")
    return back(request, "Voted. It ranks higher now." if cast.counted else "It has your vote for today already.")


# Transcripts are the private files of whoever runs the hub.
@post("/replay", opt={"role": "admin"}, status_code=200, sync_to_thread=True)
def replay_from_page(
    request: WebRequest, store: NamedDependency[Store], place: NamedDependency[Place], form: NamedDependency[Form]
) -> Page:
    result = replay(store.home, find_subject(store, form.text("id"), place))
    template = "insights/replayed.html" if is_swap(request) else "insights/replay_page.html"
    return page(request, template, result=result, id=form.text("id"))


def _ticks(most: int) -> range:
    """Return round numbers for the chart's axis, from 0 to at least `most`."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * _GRID_LINES >= most)
    return range(0, max(most, 1) + step, step)


routes = [insights_page, audit_page, audit_from_page, vote_from_page, replay_from_page]
