"""A scripted model, and a PATH on which no real one can be found. Import the fixtures where they are needed."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on the PATH. With no key in the environment either, no test can reach a real model."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name.startswith("OPENAI_"):
            monkeypatch.delenv(name)
    return folder


class Endpoint(ThreadingHTTPServer):
    """Gives its replies in turn, and the last one for good.

    A reply is the model's answer (a dict or text), (status, body) or (status, body, headers), None to hang, or a
    function that returns one of these.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.closing = [], [], threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"path": self.path, "authorization": self.headers["Authorization"]})
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply() if callable(reply) else reply
        if reply is None:
            self.server.closing.wait()
            return
        if not isinstance(reply, tuple):
            content = reply if isinstance(reply, str) else json.dumps(reply)
            reply = 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})
        self.send_response(reply[0])
        for name, value in (reply[2] if len(reply) > 2 else {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply[1].encode())

    def log_message(self, *_):
        """`requests` is the record."""


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
