"""Settings. The kinds and checks are those of `chain config`."""

from litestar import get, post
from litestar.di import NamedDependency
from litestar.response import Redirect

from hub.delivery.start import BUDGET, budget_caveat
from hub.errors import HubError, Refused
from hub.home.doubts import doubt_at
from hub.home.paths import Home
from hub.home.project_files import damaged_projects
from hub.home.project_links import is_shared
from hub.home.projects import Place, linked_checkout, list_projects
from hub.home.settings import KINDS, THINKING_LEVELS, change_settings, load_settings, misplaced_keys
from hub.pipeline.destinations.identity import settle_doubt
from hub.pipeline.destinations.linking import join_records, link_checkout, unlink
from hub.server.forms import Form
from hub.server.remedies import MODEL_LABELS
from hub.server.rendering import Page, WebRequest, back, page
from hub.server.setting_words import SETTING_WORDS


@get("/settings", sync_to_thread=True)
def settings_page(request: WebRequest, home: NamedDependency[Home], place: NamedDependency[Place]) -> Page:
    settings = None
    broken = None
    try:
        settings = load_settings(home)
    except HubError as error:
        broken = error
    doubt = doubt_at(home, place)
    return page(
        request,
        "settings.html",
        settings=settings,
        broken=broken,
        file=home.settings,
        kinds=KINDS,
        words=SETTING_WORDS,
        model_labels=MODEL_LABELS,
        misplaced=misplaced_keys(settings) if settings else [],
        thinking_levels=THINKING_LEVELS,
        projects=[(project, linked_checkout(home, project)) for project in list_projects(home)],
        place=place,
        doubt=doubt,
        doubted_is_shared=doubt is not None and is_shared(home, doubt.project),
        damaged=damaged_projects(home),
    )


@post("/settings", opt={"role": "admin"}, sync_to_thread=True)
def save_settings(request: WebRequest, home: NamedDependency[Home], form: NamedDependency[Form]) -> Redirect:
    changes = {key: _value(form, key) for key in KINDS if key in form}
    settings = change_settings(home, changes)
    caveat = budget_caveat(settings) if BUDGET in changes else ""
    return back(request, f"Saved. {caveat or 'It is in effect now.'}", anchor=form.text("part"))


@post("/projects/join", opt={"role": "admin"}, sync_to_thread=True)
def join_from_page(request: WebRequest, home: NamedDependency[Home], form: NamedDependency[Form]) -> Redirect:
    project = join_records(home, form.text("project"), form.text("other"))
    return back(request, f"Joined. {project.name} has the lessons of both.", anchor="projects")


@post("/projects/unlink", opt={"role": "admin"}, sync_to_thread=True)
def unlink_from_page(request: WebRequest, home: NamedDependency[Home], form: NamedDependency[Form]) -> Redirect:
    project = unlink(home, form.text("project"))
    return back(request, f"Unlinked {project.name}. Linking its folder again brings its rules back.", anchor="projects")


@post("/projects/identify", opt={"role": "admin"}, sync_to_thread=True)
def identify_checkout(
    request: WebRequest, home: NamedDependency[Home], place: NamedDependency[Place], form: NamedDependency[Form]
) -> Redirect:
    doubt = doubt_at(home, place)
    if place.checkout is None or doubt is None or doubt.project.id != form.text("project"):
        raise Refused("doubt_settled", "That question has been answered already.", "Projects shows how it stands.")
    settle_doubt(home, place.checkout.root, place, doubt, is_same=form.text("answer") == "same")
    project = link_checkout(home, place.checkout.root)
    return back(request, f"This checkout is linked as {project.name}.", anchor="projects")


def _value(form: Form, key: str) -> list[str] | str | None:
    if KINDS[key] == "list":
        return form.lines(key)
    return form.text(key) or None


routes = [settings_page, save_settings, join_from_page, unlink_from_page, identify_checkout]
