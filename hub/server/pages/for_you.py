"""Brain → Pipeline → For you: the review queue, and what leads into it."""

from collections import Counter
from typing import Any

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.errors import HubError, Invalid
from hub.home.paths import Home
from hub.home.projects import Place, find_project
from hub.home.settings import load_settings
from hub.home.text import counted, name_key
from hub.inbox.capture import capture
from hub.inbox.fields import EVENTS
from hub.inbox.redact import MASK
from hub.pipeline.intake.generate import unprocessed_reflections
from hub.pipeline.intake.noise import inbox_rows
from hub.pipeline.intake.status import pipeline_status
from hub.pipeline.review.bulk import approve_all_low_risk, low_risk
from hub.pipeline.review.queue import list_groups, list_proposals
from hub.pipeline.review.views import ProposalView
from hub.server.bodies import Count
from hub.server.cards import MOST_EVIDENCE, card_context, count_held_back, read_selected
from hub.server.engine import ENGINE, require_engine
from hub.server.forms import Form
from hub.server.guard import is_from_own_page
from hub.server.jobs import REFLECT
from hub.server.rendering import Page, WebRequest, back, page, redirect
from hub.store.database import Store

PAGE_SIZE = 50
_MOST_PREVIEWED = 200
_MOST_IDS_IN_A_FORM = 40_000  # they must fit in a request's body


@get("/", sync_to_thread=True)
def for_you(
    request: WebRequest,
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    status: FromQuery[str | None] = None,
    project: FromQuery[str | None] = None,
    risk: FromQuery[str | None] = None,
    offset: Count = 0,
) -> Page:
    filters = {"status": status, "project": project, "risk": risk}
    proposals, total = list_proposals(
        store,
        status=status,
        project=project,
        risk=risk,
        limit=PAGE_SIZE,
        offset=offset,
        most_evidence=MOST_EVIDENCE,
        by_project=True,
        place=place,
    )
    pipeline = pipeline_status(store)
    cleanup = _cleanup(store.home) if pipeline.inbox.noise else {}
    return page(
        request,
        "pipeline/for_you.html",
        **card_context(store),
        **_automation(request, store.home),
        **cleanup,
        by_project=_by_project(proposals),
        total=total,
        offset=offset,
        limit=PAGE_SIZE,
        filters=filters,
        groups=list_groups(store, status=status),
        held_back=count_held_back(store),
        pipeline=pipeline,
        unprocessed=len(unprocessed_reflections(store)),
        next_run=request.app.state.schedule.next_run(REFLECT.name),
        place=place,
        events=EVENTS,
    )


@post("/pipeline/capture", sync_to_thread=True)
def capture_from_page(
    request: WebRequest,
    home: NamedDependency[Home],
    place: NamedDependency[Place],
    actor: NamedDependency[str],
    form: NamedDependency[Form],
) -> Redirect:
    given = {name: form.text(name) for name in ("summary", "event", "skill_slug")} | {"actor": actor}
    chosen = form.text("project")
    if chosen not in ("", "."):
        project = find_project(home, chosen)
        given |= {"repo_hint": project.name, "project_key": next(reversed(project.keys), "")}
    record = capture(home, given, place if chosen == "." else None)
    masked = " A secret in it was masked." if MASK in record["summary"] else ""
    return back(request, f"Captured. Process the inbox to review it.{masked}")


@get("/pipeline/low-risk", sync_to_thread=True)
def low_risk_page(
    request: WebRequest,
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
) -> Page:
    found = low_risk(store, project=project, place=place)
    return page(
        request,
        "pipeline/low_risk.html",
        **card_context(store),
        by_project=_by_project(sorted(found.ready[:_MOST_PREVIEWED], key=lambda view: -view.evidence_count)),
        pipeline=pipeline_status(store),
        most_shown=_MOST_PREVIEWED,
        total=len(found.ready),
        skipped=Counter(view.project or "Hub-wide" for view in found.waiting),
    )


@post("/pipeline/low-risk", sync_to_thread=True)
def apply_shown_low_risk(
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    actor: NamedDependency[str],
    form: NamedDependency[Form],
) -> Redirect:
    require_engine(store.home)
    shown = {each.id: each.option_digest or each.digest for each in read_selected(form)}
    if not shown:
        raise Invalid("nothing_selected", "No proposal is ticked.", "Tick those to apply.")
    run = approve_all_low_risk(store, shown, actor=actor, place=place)
    skipped = f" Skipped {run.skipped:,} that had changed, or now conflict with a rule." if run.skipped else ""
    failed = f" {run.failed:,} failed; their cards say why." if run.failed else ""
    return redirect("/", f"Applied {counted(run.applied, 'proposal')}.{skipped}{failed}")


def _by_project(proposals: list[ProposalView]) -> list[list[ProposalView]]:
    """Group proposals by project. Each group stands where its first proposal would."""
    groups: dict[str | None, list[ProposalView]] = {}
    for view in proposals:
        key = view.project_id
        if not key and view.project:
            key = f"unlinked {name_key(view.project)}"
        groups.setdefault(key, []).append(view)
    return list(groups.values())


def _automation(request: WebRequest, home: Home) -> dict[str, Any]:
    try:
        settings = load_settings(home)
    except HubError as error:
        return {"engine": False, "broken_settings": error}
    # Another site may link here, but that must not set off a cleanup.
    auto_triage = settings["brainPipeline.autoTriage"] and is_from_own_page(request)
    return {"engine": settings[ENGINE], "auto_triage": auto_triage}


def _cleanup(home: Home) -> dict[str, Any]:
    noise = [row for row in inbox_rows(home) if row["noise"]]
    return {
        "noise": Counter((row["summary"], row["noise"]) for row in noise).most_common(),
        "noise_ids": [row["id"] for row in noise] if len(noise) <= _MOST_IDS_IN_A_FORM else None,
    }


routes = [for_you, capture_from_page, low_risk_page, apply_shown_low_risk]
