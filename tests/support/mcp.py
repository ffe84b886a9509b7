"""A bare MCP client that speaks to a real `chain mcp`."""

import contextlib
import json

MODERN = "2026-07-28"


class Connection:
    def __init__(self, process, client, version):
        self.process, self._number = process, 0
        info = {"name": client, "version": "1"}
        self._meta = {}
        if version == MODERN:
            fields = {"protocolVersion": version, "clientInfo": info, "clientCapabilities": {}}
            self._meta = {f"io.modelcontextprotocol/{name}": value for name, value in fields.items()}
            self.greeting = self.ask("server/discover")["result"]
        else:
            self.greeting = self.ask("initialize", protocolVersion=version, capabilities={}, clientInfo=info)["result"]
            self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def ask(self, method, meta=None, **params):
        """The next reply must be to this request: a doubled or stray one fails."""
        self._number += 1
        params["_meta"] = self._meta | (meta or {})
        self.send(json.dumps({"jsonrpc": "2.0", "id": self._number, "method": method, "params": params}))
        reply = json.loads(self.process.stdout.readline())
        assert reply["id"] == self._number, reply
        return reply

    def call(self, tool, *, fails=False, session=None, **arguments):
        meta = {"sessionId": session} if session else None
        result = self.ask("tools/call", meta, name=tool, arguments=arguments)["result"]
        assert result.get("isError", False) == fails, result
        return result.get("structuredContent") or result["content"][0]["text"]


@contextlib.contextmanager
def connect(chain, client="codex-mcp-client", version="2025-06-18", **options):
    with chain.start("mcp", stderr=None, **options) as process:
        try:
            yield Connection(process, client, version)
            process.stdin.close()
            assert process.wait(60) == 0
        finally:
            process.kill()
