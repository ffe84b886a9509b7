"""Capturing over HTTP."""

from dataclasses import dataclass, make_dataclass

from litestar import post
from litestar.di import NamedDependency
from litestar.params import JSONBody

from hub.inbox.capture import make_capture
from hub.inbox.fields import LIST_FIELDS
from hub.inbox.record import Capture
from hub.inbox.together import append_together
from hub.server.api.team import allowance
from hub.server.rendering import WebRequest
from hub.store.database import Store
from hub.team.intake import link_projects

_Lists = make_dataclass(
    "_Lists", [(name, list[str] | str | None, None) for name in LIST_FIELDS], frozen=True, kw_only=True
)


@dataclass(frozen=True)
class InboxLine(_Lists):  # type: ignore[misc, valid-type]
    summary: str
    event: str | None = None
    skill_slug: str | None = None
    target: str | None = None
    id: str | int | None = None
    ts: str | None = None
    repo_hint: str | None = None
    project_key: str | None = None
    session_id: str | None = None
    client: str | None = None
    destination: str | None = None
    details: str | None = None
    excerpt: str | None = None
    said: str | None = None
    # As `chain capture` and the other routes call them. Passed over, `repo` would make a project's lesson hub-wide.
    repo: str | None = None
    skill: str | None = None


@post("/api/captures", tags=["Inbox"], opt={"role": "agent"}, sync_to_thread=True)
def create_capture(request: WebRequest, store: NamedDependency[Store], data: JSONBody[InboxLine]) -> Capture:
    """Queue a capture, with its secrets masked. Without `repo_hint` it is hub-wide. The same `id` twice counts once."""
    caller = request.state.caller
    named = {"repo_hint": data.repo_hint or data.repo, "skill_slug": data.skill_slug or data.skill}
    record = make_capture(store.home, vars(data) | named | {"actor": caller.name})
    allowance(store, caller, 1)
    if caller.token_id:
        link_projects(store.home, [record])
    append_together(store.home, record)
    return record


routes = [create_capture]
