"""Greets the MCP server as a client would. That checks it, and leaves the answers recorded for a quick start."""

import json
import subprocess
import threading
from contextlib import suppress

from hub import __version__
from hub.agents.mcp.greeting import VERSION_KEY

_SECONDS = 60
# The opening of a client that does not wait for a slow server.
_META = {
    VERSION_KEY: "2026-07-28",
    "io.modelcontextprotocol/clientInfo": {"name": "chain", "version": __version__},
    "io.modelcontextprotocol/clientCapabilities": {},
}


def served_tools(argv: list[str]) -> list[str]:
    """Return the names of the tools that this command serves; none if it does not start or answer."""
    with (
        suppress(OSError, ValueError, KeyError, TypeError),
        subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
    ):
        assert server.stdin and server.stdout
        deadline = threading.Timer(_SECONDS, server.kill)
        deadline.start()
        try:
            for number, method in enumerate(("server/discover", "tools/list")):
                request = {"jsonrpc": "2.0", "id": number, "method": method, "params": {"_meta": _META}}
                server.stdin.write(json.dumps(request).encode() + b"\n")
                server.stdin.flush()
                result = json.loads(server.stdout.readline())["result"]
            return [tool["name"] for tool in result["tools"]]
        finally:
            deadline.cancel()
            server.kill()
    return []
