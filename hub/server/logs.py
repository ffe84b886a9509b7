"""JSON logs: one object a line on stderr.

A request is logged by its route, never by its address, headers or body, and every message is redacted.
"""

import json
import logging
import time
from typing import Any

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from hub.home.clock import iso
from hub.inbox.redact import redact

logger = logging.getLogger("hub.requests")

_ROUTINE = ("/api/health", "/api/ready", "/static")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {"at": iso(), "level": record.levelname.lower(), "logger": record.name}
        line |= {"message": redact(record.getMessage()), **getattr(record, "fields", {})}
        if record.exc_info:
            line["exception"] = redact(self.formatException(record.exc_info))
        return json.dumps(line)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("hub").setLevel(logging.INFO)


def logging_requests(app: ASGIApp) -> ASGIApp:
    async def logged(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await app(scope, receive, send)
        started = time.perf_counter()
        status = 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        try:
            await app(scope, receive, noting_status)
        finally:
            _log_request(scope, status, time.perf_counter() - started)

    return logged


def _log_request(scope: Scope, status: int, seconds: float) -> None:
    route = scope.get("path_template") or ""
    if status < 400 and route.startswith(_ROUTINE):
        return
    caller = scope.get("state", {}).get("caller")
    actor = caller.name if caller else ""
    fields = {
        "method": scope.get("method"),
        "route": route or None,
        "status": status,
        "ms": round(seconds * 1000, 1),
        "actor": actor or None,
    }
    level = logging.ERROR if status >= 500 else logging.INFO
    logger.log(level, "request", extra={"fields": fields})
