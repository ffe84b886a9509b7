"""Settings. The template says what each one means; the kinds and checks are those of `chain config`."""

from litestar import get, post
from litestar.di import NamedDependency
from litestar.response import Redirect

from hub.errors import HubError
from hub.home.doubts import doubt_at
from hub.home.paths import Home
from hub.home.project_files import damaged_projects
from hub.home.projects import Place, linked_checkout, list_projects
from hub.home.settings import KINDS, THINKING_LEVELS, change_settings, load_settings
from hub.pipeline.destinations.linking import join_records
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, back, page


@get("/settings", sync_to_thread=True)
def settings_page(request: WebRequest, home: NamedDependency[Home], place: NamedDependency[Place]) -> Page:
    settings = None
    broken = None
    try:
        settings = load_settings(home)
    except HubError as error:
        broken = error
    return page(
        request,
        "settings.html",
        settings=settings,
        broken=broken,
        file=home.settings,
        kinds=KINDS,
        thinking_levels=THINKING_LEVELS,
        projects=[(project, linked_checkout(home, project)) for project in list_projects(home)],
        place=place,
        doubt=doubt_at(home, place),
        damaged=damaged_projects(home),
    )


@post("/settings", opt={"role": "admin"}, sync_to_thread=True)
def save_settings(request: WebRequest, home: NamedDependency[Home], form: NamedDependency[Form]) -> Redirect:
    change_settings(home, {key: _value(form, key) for key in KINDS if key in form})
    return back(request, "Saved. It is in effect now.", anchor=form.text("part"))


@post("/projects/join", opt={"role": "admin"}, sync_to_thread=True)
def join_from_page(request: WebRequest, home: NamedDependency[Home], form: NamedDependency[Form]) -> Redirect:
    project = join_records(home, form.text("project"), form.text("other"))
    return back(request, f"Joined. {project.name} has the lessons of both.", anchor="projects")


def _value(form: Form, key: str) -> list[str] | str | None:
    if KINDS[key] == "list":
        return form.lines(key)
    return form.text(key) or None


routes = [settings_page, save_settings, join_from_page]
