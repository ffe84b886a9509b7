"""Keeps other web pages out. A browser lets any page send requests to a server on loopback, so each is checked."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from litestar.connection import ASGIConnection
from litestar.datastructures import MutableScopeHeaders
from litestar.types import Message, Scope

from hub.errors import Forbidden, Invalid, TooLarge

Connection = ASGIConnection[Any, Any, Any, Any]

MAX_BODY_BYTES = 1024 * 1024
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

_SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",  # under `no-referrer` our own forms would send `Origin: null`
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


async def add_security_headers(message: Message, _: Scope) -> None:
    if message["type"] == "http.response.start":
        headers = MutableScopeHeaders.from_message(message)
        for name, value in _SECURITY_HEADERS.items():
            headers.setdefault(name, value)


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def is_api(connection: Connection) -> bool:
    return connection.scope["path"].startswith(("/api/", "/schema/"))


def body_too_large() -> TooLarge:
    return TooLarge("body_too_large", "The request body is over 1 MiB.", "Send less at a time.")


def host_name(connection: Connection) -> str:
    try:
        return urlsplit("//" + connection.headers.get("host", "")).hostname or ""
    except ValueError:
        return ""


def is_from_own_page(connection: Connection) -> bool:
    """Return whether one of the hub's pages, or the user directly, made this request."""
    return connection.headers.get("sec-fetch-site", "none") in ("same-origin", "none")


def check_origin(connection: Connection, public: str | None) -> None:
    """Refuse a request from another site. `public` is the hub's origin behind a proxy, which may not pass `Host` on."""
    headers = connection.headers
    origin = headers.get("origin")
    own = origin is None or origin.lower() == public or origin.lower().partition("://")[2] == headers["host"].lower()
    # A link from elsewhere may open a page: the other site cannot read it, and no GET changes anything.
    follows_link = connection.scope.get("method") in SAFE_METHODS and headers.get("sec-fetch-dest") == "document"
    if not own or not (follows_link or is_from_own_page(connection)):
        raise Forbidden("foreign_origin", "The request came from another site's page.", "Use the hub's own pages.")


def check_input(connection: Connection) -> None:
    headers = connection.headers
    length = headers.get("content-length", "0")
    if not length.isdecimal() or len(length) > 12 or int(length) > MAX_BODY_BYTES:
        raise body_too_large()
    if "\0" in connection.scope["path"] or b"%00" in connection.scope["query_string"]:
        raise Invalid("bad_request", "The address holds a NUL character.", "Leave it out.")
    has_body = int(length) > 0 or "transfer-encoding" in headers
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if has_body and is_api(connection) and media_type != "application/json":
        raise Invalid("bad_request", "The body is not marked as JSON.", "Send `Content-Type: application/json`.")
