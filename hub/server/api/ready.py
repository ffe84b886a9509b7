"""Whether this replica should be given requests."""

import logging
from dataclasses import dataclass

from litestar import get
from litestar.di import NamedDependency

from hub.errors import Unavailable
from hub.store.database import Store
from hub.team.readiness import unready_parts

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ready:
    ok: bool


@get("/api/ready", tags=["Hub"], opt={"role": "public"}, sync_to_thread=True)
def ready(store: NamedDependency[Store]) -> Ready:
    """200 if the database answers with this release's schema and the home can be locked and written; else 503."""
    if failing := unready_parts(store):
        logger.warning("Not ready: %s", " ".join(failing.values()))
        # Anyone may ask, so the paths and host names stay in the log.
        raise Unavailable("not_ready", f"The {' and the '.join(failing)} cannot be used.", "The hub's log says why.")
    return Ready(ok=True)


routes = [ready]
