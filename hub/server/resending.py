"""A form is acted on once. A second click, or the same form sent again, gets the first one's answer.

The answers are in this process's memory, so between replicas only the page's script stops a double click.
"""

import asyncio
import hashlib

from litestar import Request
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, Scope, Send

from hub.server.auth import SESSION_COOKIE
from hub.server.forms import ONCE, read_form
from hub.server.recording import Recording, record
from hub.server.rendering import WebRequest

_REDIRECT_SECONDS = 600
_PAGE_SECONDS = 10  # long enough for a second click, and no longer, since a page may show a new token


class AnswerOnce(ASGIMiddleware):
    def __init__(self) -> None:
        self._answers: dict[bytes, asyncio.Task[Recording]] = {}

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        request: WebRequest = Request(scope, receive)
        if scope.get("method") != "POST" or ONCE not in await read_form(request):
            await next_app(scope, receive, send)
            return
        key = await _fingerprint(request)
        if key not in self._answers:
            self._answers[key] = asyncio.create_task(self._answer(key, next_app, scope, receive))
        answer = await asyncio.shield(self._answers[key])  # a browser drops the first request when it sends the second
        await answer.play(send)

    async def _answer(self, key: bytes, app: ASGIApp, scope: Scope, receive: Receive) -> Recording:
        seconds = 0  # a refusal is not kept: its cause may be mended at any moment
        try:
            answer = await record(app, scope, receive)
            if answer.status < 400:
                seconds = _REDIRECT_SECONDS if answer.status >= 300 else _PAGE_SECONDS
            return answer
        finally:
            asyncio.get_running_loop().call_later(seconds, self._answers.pop, key)


async def _fingerprint(request: WebRequest) -> bytes:
    """Return what is the same only if the same person sends the same copy of a form, with the same values."""
    sender = (request.cookies.get(SESSION_COOKIE), request.headers.get("authorization"))
    sent = (request.scope["path"], request.scope["query_string"], await request.body())
    return hashlib.sha256(repr((sender, sent)).encode()).digest()
