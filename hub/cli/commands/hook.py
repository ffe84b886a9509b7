"""Answer a client's hook: one JSON payload on stdin, and one JSON reply or nothing on stdout.

`chain setup` registers it. Whatever goes wrong, it exits 0 in silence; `chain doctor` shows the last failure.

Example:
  echo '{"hook_event_name": "PreToolUse", "tool_name": "Bash",
    "tool_input": {"command": "npm install"}}' |
    chain hook claude
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from hub.agents.stdio import serve_hook
from hub.cli import catalogue
from hub.clients.registry import CLIENTS
from hub.delivery.log import note_failure
from hub.errors import Invalid
from hub.home.paths import Home, find_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


class Parser(catalogue.Parser):
    def error(self, message: str) -> NoReturn:
        """Log a usage error and exit 0, because to a client the usual status 2 means "block the tool"."""
        if sys.stdin and sys.stdin.isatty():  # a person, trying it out
            super().error(message)
        home_only = ArgumentParser(add_help=False)
        home_only.add_argument("--chain-home", nargs="?")
        args, _ = home_only.parse_known_args()
        failure = Invalid("usage", f"{message}.", "Run `chain setup` again.")
        note_failure(find_home(args.chain_home), "reading its arguments", failure)
        sys.exit(0)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("client", choices=tuple(CLIENTS))


def run(home: Home, args: Namespace) -> None:
    serve_hook(home, args.client)
