"""Signing in and out, and the Team page."""

from typing import Any

from litestar import get, post
from litestar.concurrency import sync_to_thread
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from hub.errors import Unauthorized
from hub.home.clock import DAY
from hub.server.api.tokens import issue
from hub.server.auth import SESSION_COOKIE, is_open, public_origin, uses_tls
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, page, redirect
from hub.store.database import Store
from hub.team import tokens
from hub.team.membership import membership


@get("/sign-in", opt={"role": "public"})
async def sign_in_page(request: WebRequest, next: FromQuery[str] = "") -> Page | Redirect:
    if await is_open(request):
        return redirect("/")
    return await sync_to_thread(page, request, "sign_in.html", next=next)


@post("/sign-in", opt={"role": "public"}, sync_to_thread=True)
def sign_in(request: WebRequest, store: NamedDependency[Store], form: NamedDependency[Form]) -> Page | Redirect:
    holder = tokens.holder_of(store, form.text("token"))
    wanted = form.text("next")
    if holder is None:
        error = Unauthorized("invalid_token", "This token is unknown, or was revoked.", "Ask an admin for a new one.")
        return page(request, "sign_in.html", next=wanted, refused=error, status_code=401)
    if earlier := request.cookies.get(SESSION_COOKIE):
        tokens.end_session(store, earlier)
    start = "/knowledge" if holder.role == "agent" else "/"
    reply = redirect(wanted if _is_own_path(wanted) else start)
    # Lax, so that a link to a proposal opens it. No GET decides anything, and every POST carries the CSRF token.
    reply.set_cookie(
        SESSION_COOKIE,
        tokens.start_session(store, holder),
        max_age=tokens.SESSION_DAYS * DAY,
        httponly=True,
        samesite="lax",
        secure=uses_tls(request),
    )
    return reply


@post("/sign-out", opt={"role": "agent"}, sync_to_thread=True)
def sign_out(request: WebRequest, store: NamedDependency[Store]) -> Redirect:
    tokens.end_session(store, request.cookies.get(SESSION_COOKIE, ""))
    reply = redirect("/sign-in", "You are signed out.")
    reply.delete_cookie(SESSION_COOKIE)
    return reply


@get("/settings/team", opt={"role": "admin"}, sync_to_thread=True)
def team_page(request: WebRequest, store: NamedDependency[Store]) -> Page:
    return _team_page(request, store)


@post("/settings/team", opt={"role": "admin"}, status_code=200, sync_to_thread=True)
def add_token(
    request: WebRequest, store: NamedDependency[Store], actor: NamedDependency[str], form: NamedDependency[Form]
) -> Page:
    """Make a token and answer with the page itself, since a redirect would have to carry the token."""
    return _team_page(request, store, made=issue(store, form.text("name"), form.text("role"), actor))


@post("/settings/team/revoke", opt={"role": "admin"}, sync_to_thread=True)
def revoke(store: NamedDependency[Store], actor: NamedDependency[str], form: NamedDependency[Form]) -> Redirect:
    revoked = tokens.revoke_token(store, form.text("id"), actor=actor)
    return redirect("/settings/team", f"The token of {revoked.name} no longer works.")


def _team_page(request: WebRequest, store: Store, **context: Any) -> Page:
    scheme = "https" if uses_tls(request) else "http"
    reached_at = f"{scheme}://{request.headers['host']}"
    return page(
        request,
        "team.html",
        tokens=tokens.list_tokens(store),
        roles=tokens.ROLES,
        member=membership(store.home),
        url=public_origin(store.home) or reached_at,
        **context,
    )


def _is_own_path(path: str) -> bool:
    return path.startswith("/") and path[1:2] not in ("/", "\\") and path.isascii() and path.isprintable()


routes = [sign_in_page, sign_in, sign_out, team_page, add_token, revoke]
