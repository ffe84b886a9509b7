"""A refused form is answered with the page that it was on, drawn again. So a handler only has to raise its error."""

from typing import Any, cast
from urllib.parse import unquote, urlsplit

from litestar import Request
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, Scope, Send

from hub.server.forms import sent_form
from hub.server.recording import record
from hub.server.rendering import WebRequest, is_swap, page_address

_OF_THE_CONNECTION = ("type", "asgi", "http_version", "scheme", "server", "client", "root_path")
_REFUSAL = b'id="refusal"'


class RedrawRefused(ASGIMiddleware):
    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        request: WebRequest = Request(scope, receive)
        if scope.get("method") != "POST" or is_swap(request):
            await next_app(scope, receive, send)
            return
        answer = await record(next_app, scope, receive)
        was_admitted = "caller" in request.state  # another site's page must not get a form filled in
        if was_admitted and "refusal" in request.state and page_address(request):
            redrawn = await record(request.app, _asking_for_its_page(request), receive)
            if redrawn.status == 200 and _REFUSAL in redrawn.body:  # the page may be gone, or be no page at all
                redrawn.status = answer.status
                answer = redrawn
        await answer.play(send)


def _asking_for_its_page(request: WebRequest) -> Scope:
    """Return the same person's request for the form's page. `rendering.page` finds the refusal in its state."""
    address = urlsplit(page_address(request))
    scope: dict[str, Any] = {name: value for name, value in request.scope.items() if name in _OF_THE_CONNECTION}
    scope |= {
        "method": "GET",
        "path": unquote(address.path),
        "raw_path": address.path.encode(),
        "query_string": address.query.encode(),
        "headers": request.scope["headers"],
        "state": {"form": sent_form(request), "sent_to": request.scope["path"], "redrawn_for": request.state.refusal},
    }
    return cast("Scope", scope)
