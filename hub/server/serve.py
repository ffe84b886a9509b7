"""Listening. The socket is opened first, so that a busy port is a clear message and port 0 can be reported."""

import errno
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import uvicorn
from litestar import Litestar
from litestar.concurrency import set_asyncio_executor

from hub.errors import Refused
from hub.server.access import check_address
from hub.server.logs import log_as_json, logging_requests

# The default on two cores is six, and as many reviewers waiting for a long run would hold up every capture.
_THREADS = ThreadPoolExecutor(24, "request")


def listen(host: str, port: int, *, with_tokens: bool = False) -> socket.socket:
    check_address(host, with_tokens=with_tokens)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            remedy = f"If that is your hub, open {_url(host, port)}; else choose another with --port."
            raise Refused("port_in_use", f"Port {port} is already in use.", remedy) from None
        cause = f"Cannot listen on {host}, port {port}: {error.strerror}."
        raise Refused("cannot_listen", cause, "Choose another --host or --port.") from None
    # asyncio sets this only on sockets that it made itself. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    return _url(*listener.getsockname()[:2])


def make_server(app: Litestar, *, json_logs: bool = False) -> uvicorn.Server:
    """Build the server. Its `run([listener])` serves until SIGINT or SIGTERM, then lets running work finish."""
    set_asyncio_executor(_THREADS)
    options: dict[str, Any] = {"log_level": "warning", "server_header": False, "ws": "none", "lifespan": "on"}
    if json_logs:
        log_as_json()
        return uvicorn.Server(uvicorn.Config(logging_requests(app), log_config=None, **options))
    return uvicorn.Server(uvicorn.Config(app, **options))


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
