"""The one mapping from an exception to a reply: JSON for the API, a page for a browser."""

import logging
from http import HTTPStatus
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException

from hub.errors import HubError, NotFound, from_os_error
from hub.home.text import shorten, storable
from hub.server.forms import sent_form
from hub.server.guard import body_too_large, is_api
from hub.server.rendering import is_swap, page

logger = logging.getLogger(__name__)


def answer_error(request: Request[Any, Any, Any], exception: Exception) -> Response[Any]:
    error = as_hub_error(exception)
    if error.code == "internal_error":
        logger.error("%s %s failed", request.method, request.url.path, exc_info=exception)
    headers = getattr(exception, "headers", None) or {}
    if is_api(request):
        body = {"error": storable(str(error)), "code": error.code, "remedy": storable(error.remedy)}
        return Response(body, status_code=error.status, headers=headers, media_type="application/json")
    if is_swap(request):  # the form stays as it was typed
        return page(request, "failed.html", error=error)
    request.state.refusal = error  # for `RedrawRefused`; this page is for when that cannot help
    is_foreign = error.code in ("foreign_origin", "foreign_host")  # another site must not put its words on our page
    lost = [] if is_foreign else sent_form(request).sentences()
    heading = HTTPStatus(error.status).phrase
    reply = page(request, "error.html", error=error, heading=heading, lost=lost, status_code=error.status)
    reply.headers.update(headers)
    return reply


def as_hub_error(exception: Exception) -> HubError:
    if isinstance(exception, HubError):
        return exception
    if isinstance(exception, OSError):
        return from_os_error(exception)
    if isinstance(exception, HTTPException) and exception.status_code < 500:
        return _from_framework(exception)
    return _with_status(500, "internal_error", "Chain failed unexpectedly.", "The hub's log has the details.")


def _from_framework(exception: HTTPException) -> HubError:
    see = "The routes are listed at /schema."
    match exception.status_code:
        case 404:
            return NotFound("not_found", "There is nothing at this address.", see)
        case 405:
            return _with_status(405, "method_not_allowed", "This address does not take that method.", see)
        case 413:
            return body_too_large()
    faults = exception.extra if isinstance(exception.extra, list) else []
    cause = "; ".join(map(_fault_in_words, faults)) or exception.detail
    return _with_status(exception.status_code, "bad_request", f"{shorten(cause, 300).rstrip('.')}.", see)


def _fault_in_words(fault: dict[str, Any]) -> str:
    """Word one fault of a request. Litestar calls the body `data`, and reports a missing one by that name."""
    key = fault.get("key", "data")
    message = fault.get("message")
    if key != "data":
        return f"{key}: {message}"
    return "This route needs a JSON body" if message == "'data'" else f"body: {message}"


def _with_status(status: int, code: str, cause: str, remedy: str) -> HubError:
    error = HubError(code, cause, remedy)
    error.status = status
    return error
