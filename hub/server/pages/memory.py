"""Brain → Memory: each project's rules, and linking a project so that it can have some."""

from typing import Any

from litestar import Response, get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.errors import Refused
from hub.home.destinations import DESTINATIONS
from hub.home.projects import HUB_WIDE, Place, find_project, list_projects, matching_projects
from hub.pipeline.review.choices import ChoiceNeeded
from hub.pipeline.review.retirements import preview_retirements
from hub.pipeline.review.rules import add_rule, edit_rule, retire
from hub.pipeline.review.views import get_proposal
from hub.server import notices
from hub.server.anyway import EDITED_BY_HAND, ask_anyway
from hub.server.bodies import Count
from hub.server.cards import read_changes
from hub.server.forms import Form
from hub.server.knowledge import note_address
from hub.server.linking import link_project, require_no_other_project
from hub.server.memory import read_memory
from hub.server.rendering import Page, WebRequest, back, page, redirect
from hub.store.database import Store

_ROWS = 50


@get("/memory", sync_to_thread=True)
def memory_page(
    request: WebRequest,
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    offset: Count = 0,
) -> Page:
    home = store.home
    projects = list_projects(home)
    if project:
        chosen = None if project == HUB_WIDE else find_project(home, project)
    else:
        chosen = place.project or next(iter(projects), None)
    memory = read_memory(home, place, chosen, limit=_ROWS, offset=offset)
    editable = [rule["ref"] for rule in memory.rules if not rule["read_only"]]
    return page(
        request,
        "memory.html",
        memory=memory,
        retirements=preview_retirements(store, editable, place),
        projects=projects,
        project=chosen,
        place=place,
        lacks_folder=chosen is not None and not (chosen.keys or store.is_team),
        rows_page=(memory.total, offset, _ROWS),
    )


@post("/memory", sync_to_thread=True)
def change_memory(
    request: WebRequest,
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    form: NamedDependency[Form],
) -> Response[Any]:
    try:
        return _change(request, store, actor, place, form)
    except ChoiceNeeded as refusal:
        return notices.to_its_card(refusal)
    except Refused as refusal:
        if refusal.code != EDITED_BY_HAND:
            raise
        return ask_anyway(request, "/memory", form, refusal)


def _change(request: WebRequest, store: Store, actor: str, place: Place, form: Form) -> Redirect:
    learning_id = form.text("learning")
    if not learning_id:
        added = get_proposal(store, add_rule(store, read_changes(form), actor=actor, place=place), place=place)
        return back(request, notices.added(added))
    seen = form.text("digest")
    consent = {"confirm_global": "confirm_global" in form, "force": "force" in form}
    if "retire" in form:
        retire(store, learning_id, actor=actor, seen=seen, place=place, **consent)
        return back(request, "Retired. Its entry in Activity can undo that.")
    made = edit_rule(store, learning_id, read_changes(form), actor=actor, seen=seen, place=place, **consent)
    notice = "Saved. The earlier version is kept, and its entry in Activity can undo this."
    if "own_page" in form:
        return redirect(note_address(get_proposal(store, made, place=place).learning_id), notice)
    return back(request, notice)


@post("/projects/link", opt={"role": "admin"}, sync_to_thread=True)
def link_from_page(request: WebRequest, store: NamedDependency[Store], form: NamedDependency[Form]) -> Redirect:
    folder, name, key, destination = (form.text(field) or None for field in ("folder", "name", "key", "destination"))
    if folder and name:
        require_no_other_project(store.home, folder, name)
    project = link_project(store.home, folder=folder, name=name, key=key, destination=destination)
    if destination:
        notice = f"New lessons of {project.name} go to {DESTINATIONS[destination].phrase}."
    elif not (project.keys or store.is_team):
        notice = f"{project.name} is linked by its name alone. No agent gets its rules until Memory has its folder."
    elif key and not matching_projects([project], name, key):
        notice = f"{project.name} is linked, but these lessons come from another repository. Assign them to it."
    else:
        notice = f"{project.name} is linked."
    return back(request, notice, anchor=form.text("return_to"))


routes = [memory_page, change_memory, link_from_page]
