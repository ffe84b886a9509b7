"""Answers a client's opening requests at once, with what the SDK answered last time.

The SDK takes about a hundred interpreter starts to import, and a client may send its first model request without the
tools of a server that is that slow. So the SDK is loaded only for a request that has no recorded answer. It is then
given the whole conversation, and its replies to what was already answered are dropped.
"""

import importlib.util
import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from hub import __version__
from hub.agents.mcp.instructions import server_instructions
from hub.home import layout
from hub.home.files import read_disposable, write_json
from hub.home.paths import Home

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_OPENINGS = ("initialize", "server/discover")
_UNCHANGING = (*_OPENINGS, "tools/list", "prompts/list", "resources/list", "resources/templates/list")

Message = dict[str, Any]


def serve(home: Home, run_sdk: Callable[[], None]) -> None:
    """Speak MCP on standard input and output. `run_sdk` does the same, slowly."""
    greeting = _Greeting(home)
    with open(os.dup(1), "wb") as to_client:
        from_client = open(os.dup(0), "rb")  # noqa: SIM115  # never closed: a thread may be blocked on it
        heard = []
        for line in from_client:
            heard.append(line)
            message = _parsed(line)
            if reply := greeting.answer(message):
                _send(to_client, json.dumps(reply).encode() + b"\n")
            elif "id" in message or "method" not in message:
                _hand_over(greeting, heard, from_client, to_client, run_sdk)
                return


class _Greeting:
    """The recorded results, by how the conversation opened and what was asked."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._file = layout.MCP_GREETING.path(home)
        self._code = _code_stamp()
        self._results = self._recorded()
        self._opening: str | None = None
        self._answered: list[object] = []
        self._asked: dict[str, str] = {}

    def answer(self, message: Message) -> Message | None:
        key = self._key(message)
        if key not in self._results:
            return None
        self._answered.append(message["id"])
        result = self._results[key]
        if message["method"] in _OPENINGS:  # a setting may have changed since the recording
            result = result | {"instructions": server_instructions(self._home)}
        return {"jsonrpc": "2.0", "id": message["id"], "result": result}

    def sdk_hears(self, message: Message) -> None:
        if key := self._key(message):
            self._asked[repr(message["id"])] = key

    def sdk_says(self, message: Message) -> bool:
        """Record a reply of the SDK, and return whether the client still waits for it."""
        if "method" in message or "id" not in message:
            return bool(message)
        key = self._asked.pop(repr(message["id"]), None)
        if message["id"] in self._answered:
            self._answered.remove(message["id"])
            return False
        if key and "result" in message:
            with suppress(OSError):  # a read-only home costs only the quick start
                results = self._recorded() | {key: message["result"]}
                write_json(self._file, {"code": self._code, "results": results})
        return True

    def _key(self, message: Message) -> str | None:
        """Return the name under which a request's result is recorded, or None if it may change."""
        method = message.get("method")
        params = message.get("params") or {}
        if "id" not in message or method not in _UNCHANGING or not isinstance(params, dict):
            return None
        meta = params.get("_meta")
        if not isinstance(meta, dict):
            meta = {}
        version = params.get("protocolVersion") or meta.get(VERSION_KEY)
        self._opening = self._opening or f"{method} {version}"
        return None if params.get("cursor") else f"{self._opening}: {method} {version}"

    def _recorded(self) -> dict[str, Any]:
        record = read_disposable(self._file)
        results = record.get("results")
        return results if record.get("code") == self._code and isinstance(results, dict) else {}


def _hand_over(
    greeting: _Greeting, heard: list[bytes], from_client: BinaryIO, to_client: BinaryIO, run_sdk: Callable[[], None]
) -> None:
    """Run the SDK behind pipes, and give it all that was heard so far and all that follows."""
    sdk_input, to_sdk = os.pipe()
    from_sdk, sdk_output = os.pipe()
    for end, standard in ((sdk_input, 0), (sdk_output, 1)):
        os.dup2(end, standard)
        os.close(end)

    def pass_requests() -> None:
        with suppress(BrokenPipeError), open(to_sdk, "wb") as pipe:
            for lines in (heard, from_client):
                for line in lines:
                    greeting.sdk_hears(_parsed(line))
                    _send(pipe, line)

    def pass_replies() -> None:
        with suppress(BrokenPipeError), open(from_sdk, "rb") as pipe:
            for line in pipe:
                if line == b"\n":
                    return
                if greeting.sdk_says(_parsed(line)):
                    _send(to_client, line)

    threading.Thread(target=pass_requests, daemon=True).start()
    replies = threading.Thread(target=pass_replies, daemon=True)
    replies.start()
    run_sdk()
    os.write(1, b"\n")  # the SDK keeps its copy of the pipe open, so an empty line has to mark the end
    replies.join()


def _code_stamp() -> str:
    """Return a text that changes with an upgrade of Chain or the SDK, and with an edit of the tools."""
    here = os.path.dirname(__file__)
    files = [os.path.join(here, "server.py"), os.path.join(here, "tools.py")]
    sdk = importlib.util.find_spec("mcp")
    if sdk and sdk.origin:
        files.append(sdk.origin)
    stamps = [f"{stat.st_size}@{stat.st_mtime_ns}" for stat in map(os.stat, files)]
    return " ".join([__version__, *stamps])


def _parsed(line: bytes) -> Message:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def _send(stream: BinaryIO, line: bytes) -> None:
    stream.write(line)
    stream.flush()
