"""Puts the tools on the MCP SDK."""

import functools
import inspect
import json
from collections.abc import Callable
from typing import Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from hub import __version__
from hub.agents.mcp.instructions import server_instructions
from hub.agents.mcp.tools import Reply, Tools
from hub.errors import HubError, as_hub_error
from hub.home.paths import Home


def build_server(home: Home) -> MCPServer:
    server = MCPServer("chain", version=__version__, instructions=server_instructions(home), log_level="WARNING")
    tools = Tools(home)
    reading: list[Callable[..., Reply]] = [tools.search, tools.show, tools.recall, tools.learning_list]
    adding: list[Callable[..., Reply]] = [
        tools.capture,
        tools.vote,
        tools.learning_mark_issue,
        tools.learning_draft_rule,
    ]
    for tool in adding + reading:
        hints = ToolAnnotations(
            read_only_hint=tool in reading,
            destructive_hint=False,
            open_world_hint=tool in (tools.learning_draft_rule, tools.learning_mark_issue),  # a model may be asked
        )
        description = " ".join((inspect.getdoc(tool) or "").split())
        server.add_tool(_answering(tool), description=description, annotations=hints, structured_output=False)
    return server


def _answering(tool: Callable[..., Reply]) -> Callable[..., CallToolResult]:
    """Wrap a tool so that its reply or error is both text and structured: clients show the model only one."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> CallToolResult:
        try:
            return _result(tool(**arguments), is_error=False)
        except (HubError, OSError) as error:
            failure = as_hub_error(error)
            return _result({"error": str(failure), "code": failure.code}, is_error=True)

    return call


def _result(reply: Reply, *, is_error: bool) -> CallToolResult:
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=reply, is_error=is_error)
