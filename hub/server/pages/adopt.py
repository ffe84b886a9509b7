"""Brain → Pipeline → Your files: the rules that a project has written already, and adopting them."""

from collections import defaultdict
from typing import Any

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.errors import Refused
from hub.home.projects import Place, Project, find_project, list_projects
from hub.home.text import folded
from hub.knowledge.learning import OWN_SOURCE
from hub.pipeline.intake.adoption.proposing import adoptable
from hub.pipeline.intake.adoption.suggesting import RULES_IN_A_CALL, model_for_rules
from hub.pipeline.intake.status import pipeline_status
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.server.adopting import MOST_CALLS, adopt_for_request
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, address, page, redirect
from hub.store.database import Store


@get("/pipeline/files", sync_to_thread=True)
def files_page(
    request: WebRequest,
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
) -> Page:
    projects = list_projects(store.home)
    chosen = find_project(store.home, project) if project else place.project or next(iter(projects), None)
    with snapshot(store, place) as now:
        read = _read(now, chosen) if chosen else {}
    return page(
        request,
        "pipeline/files.html",
        pipeline=pipeline_status(store),
        projects=projects,
        project=chosen,
        place=place,
        model=model_for_rules(store.home),
        most_sent=MOST_CALLS * RULES_IN_A_CALL,
        **read,
    )


def _read(now: Snapshot, project: Project) -> dict[str, Any]:
    try:
        _, found = adoptable(now, project)
    except Refused as refusal:
        return {"problems": [refusal.cause]}
    by_file = defaultdict(list)
    for rule in found.rules:
        by_file[rule.file].append(rule)
    learnings = now.index.learnings(status="active", project=project.id, source=OWN_SOURCE)
    adopted = {folded(learning.adopted_text): learning for learning in learnings if learning.adopted_text}
    notes = {rule: adopted.get(folded(rule.text)) for rule in found.rules}
    return {"files": found.files, "by_file": by_file, "notes": notes, "problems": found.problems}


@post("/pipeline/files", sync_to_thread=True)
def adopt_from_page(
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    actor: NamedDependency[str],
    form: NamedDependency[Form],
) -> Redirect:
    project = form.text("project")
    every = form.text("do") == "all"
    result = adopt_for_request(store, place, project, actor, every=every, with_model="with_model" in form)
    goes_to = "/" if result.proposal_ids or result.followed_ids else "/pipeline/files"
    return redirect(address(goes_to, project=project or None), " ".join([*result.account(), *result.problems[:1]]))


routes = [files_page, adopt_from_page]
