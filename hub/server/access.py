"""Who is calling, and whether their role reaches the route's: `opt={"role": ...}`, by default `reviewer`."""

from dataclasses import dataclass

from litestar.handlers import BaseRouteHandler

from hub.errors import Forbidden, Refused
from hub.pipeline.activity import local_actor
from hub.server.guard import Connection, is_loopback

ROLES = ("public", "agent", "reviewer", "admin")  # each may do all that those before it may


@dataclass(frozen=True)
class Caller:
    name: str  # what Activity shows
    role: str
    csrf_token: str = ""  # forms send it back; a caller without a session cookie needs none

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


async def identify(connection: Connection) -> Caller:
    """The one place that decides who is calling. On loopback it is the person who started the hub."""
    return Caller(local_actor(), "admin")


async def admit(connection: Connection, handler: BaseRouteHandler) -> None:
    caller = connection.state.caller = await identify(connection)
    needed = handler.opt.get("role", "reviewer")
    if not caller.may(needed):
        raise Forbidden("role_too_low", f"This needs the role {needed}.", "Ask an admin of this hub.")


def check_address(host: str) -> None:
    """Refuse to listen where others could reach a hub that asks nobody who they are."""
    if not is_loopback(host):
        raise Refused("needs_tokens", f"Anyone who can reach {host} could approve rules.", "Use --host 127.0.0.1.")
