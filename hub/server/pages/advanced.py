"""Brain → Pipeline → Advanced and Activity: the inbox by hand, reflections, runs and the log."""

from typing import Any

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery
from litestar.response import Redirect

from hub.home.paths import Home
from hub.home.projects import Place, list_projects, matching_projects
from hub.home.text import counted, name_key
from hub.inbox.backups import list_backups
from hub.inbox.reflect import preview_reflect
from hub.pipeline.intake.noise import inbox_rows
from hub.pipeline.intake.runs import Processed, clean_up, distill, generate_proposals, process_inbox
from hub.pipeline.intake.status import pipeline_status
from hub.pipeline.intake.triage import NotAsCaptured, delete_captures, restore_cleanup, save_as_memory
from hub.pipeline.proposals.actions import ADD
from hub.pipeline.proposals.activity import list_activity
from hub.pipeline.review.choices import ChoiceNeeded
from hub.pipeline.review.views import get_proposal
from hub.pipeline.write.reflections import archive_processed, list_reflections, reflection_bullets
from hub.server import notices
from hub.server.bodies import Count
from hub.server.engine import require_engine
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, back, page, redirect
from hub.store.database import Store

ALL_PROJECTS = "*"
_ROWS = 100
_REFLECTIONS = 10


@get("/pipeline/advanced", sync_to_thread=True)
def advanced_page(
    request: WebRequest,
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    offset: Count = 0,
    drafts_offset: Count = 0,
) -> Page:
    choice = _project_choice(store.home, place, project or _this_project(place))
    rows = inbox_rows(store.home, choice["chosen"])
    rows.sort(key=lambda row: name_key(row.get("repo_hint", "")))
    drafts, drafts_total = list_reflections(store, limit=_REFLECTIONS, offset=drafts_offset)
    return page(
        request,
        "pipeline/advanced.html",
        **choice,
        pipeline=pipeline_status(store),
        by_tag=_by_tag(store.home, rows[offset : offset + _ROWS]),
        rows_page=(len(rows), offset, _ROWS),
        drafts=drafts,
        drafts_page=(drafts_total, drafts_offset, _REFLECTIONS),
        backups=list_backups(store.home, 10)[0],
    )


@get("/pipeline/activity", sync_to_thread=True)
def activity_page(
    request: WebRequest,
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    offset: Count = 0,
) -> Page:
    choice = _project_choice(store.home, place, project)
    rows, total = list_activity(store, project=choice["chosen"], limit=_ROWS, offset=offset)
    context: dict[str, Any] = {"rows": rows, "rows_page": (total, offset, _ROWS), "pipeline": pipeline_status(store)}
    return page(request, "pipeline/activity.html", **choice, **context)


@get("/pipeline/reflect", sync_to_thread=True)
def reflect_page(request: WebRequest, store: NamedDependency[Store]) -> Page:
    return page(request, "pipeline/reflect.html", preview=preview_reflect(store.home), pipeline=pipeline_status(store))


@get("/pipeline/drafts/{name:str}", sync_to_thread=True)
def reflection_page(request: WebRequest, store: NamedDependency[Store], name: FromPath[str], offset: Count = 0) -> Page:
    bullets, total = reflection_bullets(store, name, limit=_ROWS, offset=offset)
    context: dict[str, Any] = {"name": name, "bullets": bullets, "rows_page": (total, offset, _ROWS)}
    return page(request, "pipeline/draft.html", pipeline=pipeline_status(store), **context)


@post("/pipeline/process", sync_to_thread=True)
def process_from_page(
    store: NamedDependency[Store], actor: NamedDependency[str], place: NamedDependency[Place]
) -> Redirect:
    require_engine(store.home)
    return redirect("/", _account(process_inbox(store, actor=actor, place=place)))


@post("/pipeline/cleanup", sync_to_thread=True)
def clean_up_from_page(
    store: NamedDependency[Store], actor: NamedDependency[str], form: NamedDependency[Form]
) -> Redirect:
    require_engine(store.home)
    shown = form.text("shown").split() if "shown" in form else None
    run = clean_up(store, actor=actor, only=shown)
    return redirect("/", f"Removed {counted(run.deleted, 'capture')}; Activity can restore them. {_account(run)}")


@post("/pipeline/restore", sync_to_thread=True)
def restore_from_page(
    request: WebRequest, store: NamedDependency[Store], actor: NamedDependency[str], form: NamedDependency[Form]
) -> Redirect:
    restored = restore_cleanup(store, form.text("backup") or None, actor=actor)
    if not restored:
        return back(request, "That was restored already.")
    return back(request, f"Restored {counted(restored, 'capture')} to the inbox.")


@post("/pipeline/reflect", sync_to_thread=True)
def reflect_from_page(store: NamedDependency[Store], actor: NamedDependency[str]) -> Redirect:
    run = distill(store, actor=actor)
    return redirect("/pipeline/advanced#drafts", f"Distilled {counted(run.distilled, 'capture')} into a reflection.")


@post("/pipeline/generate", sync_to_thread=True)
def generate_from_page(store: NamedDependency[Store], actor: NamedDependency[str]) -> Redirect:
    return redirect("/", _account(generate_proposals(store, actor=actor)))


@post("/pipeline/archive", sync_to_thread=True)
def archive_from_page(request: WebRequest, store: NamedDependency[Store]) -> Redirect:
    return back(request, f"Archived {counted(archive_processed(store), 'reflection')}.")


@post("/pipeline/inbox", sync_to_thread=True)
def triage_from_page(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
) -> Redirect:
    if "delete" in form:
        delete_captures(store, [form.text("delete")], actor=actor)
        return back(request, "Deleted. It can be restored under Removed.")
    project = form.text("project") or None
    try:
        made = save_as_memory(
            store, form.text("save"), actor=actor, project=project, only_as_captured=True, place=place
        )
    except NotAsCaptured as refusal:
        notice = "Nothing is written yet: the capture belongs to this proposal, which differs from it."
        return redirect(f"/proposals/{refusal.proposal_id}", notice)
    except ChoiceNeeded as refusal:
        return notices.to_its_card(refusal)
    view = get_proposal(store, made, place=place)
    return back(request, "Saved as memory." if view.action == ADD else notices.applied(view))


def _this_project(place: Place) -> str | None:
    return place.project.id if place.project else place.name


def _project_choice(home: Home, place: Place, wanted: str | None) -> dict[str, Any]:
    """Return what the switch between This project, All projects and any other needs."""
    chosen = None if wanted == ALL_PROJECTS else wanted
    return {"chosen": chosen or None, "this": _this_project(place), "place": place, "projects": list_projects(home)}


def _by_tag(home: Home, rows: list[dict[str, Any]]) -> dict[tuple[str | None, str | None], list[dict[str, Any]]]:
    """Group captures by their project's name, and its id if it is linked."""
    projects = list_projects(home)
    groups: dict[tuple[str | None, str | None], list[dict[str, Any]]] = {}
    for row in rows:
        found = matching_projects(projects, row.get("repo_hint"), row.get("project_key"))
        tag = (found[0].name, found[0].id) if len(found) == 1 else (row.get("repo_hint"), None)
        groups.setdefault(tag, []).append(row)
    return groups


def _account(run: Processed) -> str:
    account = f"Generated {counted(run.generated, 'proposal')}."
    if run.joined:
        account += f" {counted(run.joined, 'capture')} joined a proposal as evidence."
    if run.set_aside:
        account += f" Set aside {counted(len(run.set_aside), 'unreadable line')}; see Activity."
    return account


routes = [
    advanced_page,
    activity_page,
    reflect_page,
    reflection_page,
    process_from_page,
    clean_up_from_page,
    restore_from_page,
    reflect_from_page,
    generate_from_page,
    archive_from_page,
    triage_from_page,
]
