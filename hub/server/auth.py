"""Who a request comes from: a token, a browser's session, or, on a hub that has no tokens, whoever is at loopback."""

import hmac
import ipaddress
import os
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import SplitResult, urlsplit

from litestar import Request
from litestar.concurrency import sync_to_thread

from hub.errors import Forbidden, Unauthorized
from hub.home.paths import Home
from hub.home.settings import Settings, settings_or_defaults
from hub.pipeline.proposals.activity import local_actor
from hub.server.forms import read_form
from hub.server.guard import SAFE_METHODS, Connection, host_name, is_api, is_loopback
from hub.server.rendering import address
from hub.store.database import Store
from hub.team import tokens

ROLES = ("public", *tokens.ROLES)  # each may do all that those before it may
SESSION_COOKIE = "chain_session"


@dataclass(frozen=True)
class Caller:
    name: str  # what Activity shows
    role: str
    csrf_token: str = ""  # forms send it back; a caller without a session cookie needs none
    token_id: str | None = None

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


NOBODY = Caller("", "public")


class TokenNeeded(Unauthorized):
    """A person who opens a page is sent to sign in. Any other request gets its 401."""

    def __init__(self, connection: Connection, code: str, cause: str) -> None:
        remedy = "Send `Authorization: Bearer TOKEN`." if is_api(connection) else "Sign in at /sign-in."
        super().__init__(code, cause, f"{remedy} `chain token create` on the hub's machine makes a token.")
        self.headers = {"www-authenticate": 'Bearer realm="chain"'}
        opens_page = connection.scope.get("method") == "GET" and "text/html" in connection.headers.get("accept", "")
        if opens_page and not is_api(connection) and "authorization" not in connection.headers:
            self.status = 303
            self.headers = {"location": _sign_in_address(connection)}


def _sign_in_address(connection: Connection) -> str:
    """Return the address of a sign-in page that leads on to the page that was asked for."""
    wanted = address(connection.scope["path"])
    if query := connection.scope["query_string"].decode(errors="replace"):
        wanted += f"?{query}"
    return address("/sign-in", next=None if wanted == "/" else wanted)


async def identify(connection: Connection) -> Caller:
    """Return who is calling. Nothing else decides that."""
    scheme, _, token = connection.headers.get("authorization", "").strip().partition(" ")
    has_token = scheme.lower() == "bearer"
    if has_token:
        holder = await sync_to_thread(tokens.holder_of, connection.app.state.store, token.strip())
        if holder:
            return Caller(holder.name, holder.role, token_id=holder.token_id)
    elif caller := await _signed_in(connection):
        return caller
    if await is_open(connection):
        return Caller(local_actor(), "admin")
    if await sync_to_thread(tokens.has_lost_tokens, connection.app.state.store):
        raise TokenNeeded(connection, "invalid_token" if has_token else "token_needed", tokens.LOST_CAUSE)
    if has_token:
        raise TokenNeeded(connection, "invalid_token", "This token is unknown, or was revoked.")
    raise TokenNeeded(connection, "token_needed", "This hub needs a token.")


async def _signed_in(connection: Connection) -> Caller | None:
    """Return the caller whose session cookie the request has. Refuse a form from another session."""
    secret = connection.cookies.get(SESSION_COOKIE)
    if not secret:
        return None
    holder = await sync_to_thread(tokens.holder_of, connection.app.state.store, secret, is_session=True)
    if holder is None:
        return None
    caller = Caller(holder.name, holder.role, tokens.csrf_token(secret), holder.token_id)
    connection.state.caller = caller  # for the error page, if the form is refused
    await _check_csrf(connection, caller.csrf_token)
    return caller


def _arrived_at(connection: Connection) -> str:
    server = connection.scope.get("server")
    return server[0] if server else ""


async def is_open(connection: Connection) -> bool:
    """Return whether this request needs no token. One that came through a proxy or another address always does."""
    store: Store = connection.app.state.store
    arrived_at = _arrived_at(connection)
    forwarded = "x-forwarded-for" in connection.headers or "forwarded" in connection.headers
    if forwarded or not is_loopback(arrived_at) or public_address(store.home):
        return False
    return not await sync_to_thread(tokens.asks_for_tokens, store)


async def check_host(connection: Connection) -> None:
    """Stop DNS rebinding, by which a foreign name comes to resolve to this machine.

    A hub with tokens has nothing to give such a page, so it answers to any name until it is told its own.
    """
    name = host_name(connection)
    store: Store = connection.app.state.store
    if is_loopback(name):
        return
    if public := public_address(store.home):
        if name == public.hostname or _is_address(name):  # probes and balancers use a replica's address
            return
        raise Forbidden("foreign_host", "This hub does not answer to that host name.", "Use its team.publicUrl.")
    arrived_at = _arrived_at(connection)
    listens_widely = _is_address(arrived_at) and not is_loopback(arrived_at)
    if not name or not (listens_widely or await sync_to_thread(tokens.asks_for_tokens, store)):
        raise Forbidden("foreign_host", "This hub does not answer to that host name.", "Use 127.0.0.1 or localhost.")


def public_address(home: Home) -> SplitResult | None:
    text = current_settings(home)["team.publicUrl"]
    return urlsplit(text) if text else None


def public_origin(home: Home) -> str | None:
    """Return the hub's public address as a browser writes it in `Origin`."""
    public = public_address(home)
    if public is None:
        return None
    default_port = ":443" if public.scheme == "https" else ":80"
    return f"{public.scheme}://{public.netloc}".removesuffix(default_port)


def uses_tls(connection: Connection) -> bool:
    """Return whether the browser speaks TLS, even if a proxy ends it."""
    headers = connection.headers
    public = public_address(connection.app.state.home)
    by_name = public is not None and public.scheme == "https" and host_name(connection) == public.hostname
    schemes = (
        connection.scope["scheme"],
        headers.get("x-forwarded-proto"),
        headers.get("origin", "").partition(":")[0],
    )
    return by_name or "https" in schemes


def current_settings(home: Home) -> Settings:
    """Return the settings. Every request needs them, so the file is read only when it has changed."""
    try:
        status = os.stat(home.settings)
    except OSError:
        return _settings(home, None)
    return _settings(home, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=1)
def _settings(home: Home, _stamp: object) -> Settings:
    return settings_or_defaults(home)


async def _check_csrf(connection: Connection, expected: str) -> None:
    if connection.scope.get("method") in SAFE_METHODS:
        return
    given = connection.headers.get("x-csrf-token")
    if given is None and not is_api(connection):
        form = await read_form(Request(connection.scope, connection.receive))
        given = form.text("csrf_token")
    if not hmac.compare_digest((given or "").encode(), expected.encode()):
        raise Forbidden("csrf_failed", "The form is from another session.", "Load the page again, and repeat it.")


def _is_address(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return False
