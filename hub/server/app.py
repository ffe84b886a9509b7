"""The Litestar app. Each module in `api/` and `pages/` has a list `routes`, and is found by being there."""

import importlib
import pkgutil
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from litestar import Litestar, Router
from litestar.datastructures import CacheControlHeader, State
from litestar.static_files import create_static_files_router

from hub.home.paths import Home, bundled
from hub.server import api, pages
from hub.server.access import admit
from hub.server.bodies import JsonRequest
from hub.server.dependencies import DEPENDENCIES
from hub.server.errors import answer_error
from hub.server.guard import MAX_BODY_BYTES, add_security_headers
from hub.server.openapi import openapi_config
from hub.server.redrawing import RedrawRefused
from hub.server.resending import AnswerOnce
from hub.server.schedule import Job, Schedule
from hub.store.database import open_store


def create_app(home: Home, *, folder: str | None = None, jobs: Sequence[Job] = ()) -> Litestar:
    """Build the hub for one home. `folder` is where it was started, which the pages call "This project"."""
    folder = folder or home.root
    store = open_store(home)
    schedule = Schedule(store, folder, jobs)
    static = create_static_files_router(
        "/static", [bundled("web", "static")], opt={"role": "public"}, cache_control=CacheControlHeader(no_cache=True)
    )
    for_forms = [AnswerOnce(), RedrawRefused()]
    return Litestar(
        route_handlers=[
            # A router is copied when it is registered; a bare handler would be shared with the next app.
            Router("/", route_handlers=routes_in(api)),
            Router("/", route_handlers=routes_in(pages), include_in_schema=False, middleware=for_forms),
            static,
        ],
        state=State({"home": home, "store": store, "folder": folder, "schedule": schedule}),
        dependencies=DEPENDENCIES,
        guards=[admit],
        before_send=[add_security_headers],
        exception_handlers={Exception: answer_error},
        request_class=JsonRequest,
        request_max_body_size=MAX_BODY_BYTES,
        openapi_config=openapi_config(),
        lifespan=[schedule.running],
        on_shutdown=[store.close],
        logging_config=None,
    )


def routes_in(package: ModuleType) -> list[Any]:
    routes: list[Any] = []
    for found in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{found.name}")
        routes += getattr(module, "routes", ())
    return routes
