"""Whether the caller's role reaches the route's: `opt={"role": ...}`, by default `reviewer`."""

from litestar.handlers import BaseRouteHandler

from hub.errors import Forbidden, Refused
from hub.home.paths import Home
from hub.home.restoring import half_restored, is_half_restored
from hub.server.auth import NOBODY, check_host, identify, public_origin
from hub.server.guard import Connection, check_input, check_origin, is_loopback
from hub.store.database import open_store
from hub.team.tokens import asks_for_tokens

DEFAULT_ROLE = "reviewer"


async def admit(connection: Connection, handler: BaseRouteHandler) -> None:
    """Refuse a request that is foreign, malformed or beyond the caller's role. Every request passes here."""
    await check_host(connection)
    check_origin(connection, public_origin(connection.app.state.home))
    check_input(connection)
    needed = handler.opt.get("role", DEFAULT_ROLE)
    # A public route asks the database nothing, so that health still answers when that is down.
    caller = NOBODY if needed == "public" else await identify(connection)
    connection.state.caller = caller
    if not caller.may(needed):
        cause = f"This needs the role {needed}, and {caller.name} has the role {caller.role}."
        raise Forbidden("role_too_low", cause, "Ask an admin of this hub.")


def needs_tokens(home: Home) -> bool:
    if is_half_restored(home):  # its tokens may be in the half that is missing
        raise half_restored(home)
    with open_store(home) as store:
        return asks_for_tokens(store)


def check_address(host: str, *, with_tokens: bool) -> None:
    """Refuse to listen where others could reach a hub that asks nobody who they are."""
    if not with_tokens and not is_loopback(host):
        cause = f"This hub has no token, so anyone who can reach {host} could approve rules."
        raise Refused("needs_tokens", cause, "Run `chain token create NAME --role admin`, or use --host 127.0.0.1.")
