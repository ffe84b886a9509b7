"""Serve Chain's tools to an agent over MCP, on standard input and output. `chain setup` registers it.

The tools capture, search, show, recall and vote. None approves, applies or edits a learning.

Example:
  chain mcp --chain-home ~/chain-hub

In the settings of any MCP client:
  {"mcpServers": {"chain": {"command": "chain", "args": ["mcp"]}}}
"""

from argparse import ArgumentParser, Namespace

from hub.agents.mcp.greeting import serve
from hub.cli.output import interactive, warn
from hub.home.paths import Home


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(home: Home, args: Namespace) -> None:
    def run_sdk() -> None:
        from hub.agents.mcp.server import build_server

        build_server(home).run()

    if interactive():
        warn("Waiting for an MCP client; Ctrl-D ends. To connect your agents, run `chain setup`.")
    serve(home, run_sdk)
