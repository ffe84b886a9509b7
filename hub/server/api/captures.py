"""Capturing over HTTP."""

from dataclasses import asdict, dataclass

from litestar import post
from litestar.di import NamedDependency
from litestar.params import JSONBody

from hub.home.paths import Home
from hub.inbox.capture import capture
from hub.inbox.record import Capture


@dataclass(frozen=True)
class InboxLine:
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
    paths: list[str] | str | None = None
    commands: list[str] | str | None = None
    symbols: list[str] | str | None = None
    tags: list[str] | str | None = None
    evidence: list[str] | str | None = None


@post("/api/captures", tags=["Inbox"], opt={"role": "agent"}, sync_to_thread=True)
def create_capture(home: NamedDependency[Home], actor: NamedDependency[str], data: JSONBody[InboxLine]) -> Capture:
    """Queue a capture, with its secrets masked. Without `repo_hint` it is hub-wide. The same `id` twice counts once."""
    return capture(home, asdict(data) | {"actor": actor})


routes = [create_capture]
