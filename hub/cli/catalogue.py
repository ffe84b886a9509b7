"""Every command, in the order of `chain help --all`, and the flags that they share.

They are one module because every hook pays for each import.
"""

from __future__ import annotations

import argparse
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

EVERY_DAY = "Every day"  # all that `chain --help` shows, within its 30 lines

GROUPS = {
    EVERY_DAY: {
        "start": "Set up this repository and review what its past sessions teach",
        "note": "Record a mistake and get its rule at once",
        "capture": "Queue a lesson for later review",
        "review": "Decide on what waits, in the terminal",
        "hub": "Open the review pages in the browser, and run the schedule",
        "undo": "Take back what a proposal wrote",
        "search": "Find a learning",
        "learnings": "List learnings, with their ids",
        "browse": "Browse, search and map the learnings in the terminal",
        "check": "Hold a diff to the rules' checks, by hand or in CI",
        "mute": "Lift a learning on this machine for a while",
        "stats": "Show whether learnings help",
        "doctor": "Diagnose the set-up and say how to mend it",
    },
    "Set up": {
        "init": "Create the home",
        "memory": "Link the current project",
        "setup": "Connect your coding agents",
        "adopt": "Propose checks and reach for the rules that you already have",
        "export": "Write path-scoped rules as a client's own rule files",
        "config": "Read or change a setting",
        "model": "Fetch the embedding model",
        "source": "Read another tool's knowledge base",
        "import": "Take over pi-learnings records",
        "help": "List the commands, or explain one",
        "completion": "Print the shell completion script",
    },
    "Review by script": {
        "status": "Show what waits",
        "inbox": "List the captures that wait",
        "scan": "Find lessons in agents' transcripts",
        "reflect": "Distill the inbox into a reflection",
        "proposals": "List proposals",
        "show": "Show a proposal or a learning",
        "edit": "Change a proposal",
        "draft": "Reword a proposal with the configured model, and look for a check",
        "replay": "Try a scope on your past sessions",
        "merge": "Make a proposal evidence for a related one",
        "split": "Take apart captures that were grouped as one lesson",
        "approve": "Approve proposals",
        "reject": "Reject a proposal",
        "reopen": "Bring a decided proposal back",
        "apply": "Write approved proposals",
    },
    "Knowledge": {
        "graph": "Show what an entity is connected to",
        "vote": "Say that a learning helped",
        "retire": "Take a learning out of use",
        "audit": "Find stale, repeated and unused learnings",
    },
    "For agents": {
        "recall": "Print the learnings that apply here",
        "hook": "Answer a client's hook",
        "mcp": "Serve the MCP tools",
    },
    "Team": {
        "token": "Create, list and revoke access tokens",
        "remote": "Choose the team hub and what to share",
        "sync": "Send captures and fetch the team's learnings",
        "database": "Move a SQLite hub to PostgreSQL",
    },
    "Upkeep": {
        "validate": "Find malformed assets and notes",
        "reindex": "Rebuild the search index",
        "rebuild": "Rebuild Chain's lines from the notes, as after a merge",
        "backup": "Save the hub to one file",
        "restore": "Bring a backup back",
    },
}

COMMANDS = {name: purpose for group in GROUPS.values() for name, purpose in group.items()}

WIDTH = 80


class _Formatter(argparse.HelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=WIDTH)  # a fixed width spares argparse the import of shutil

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        """Fill each paragraph of prose. One with indented lines holds examples, and stays as it is."""
        fill = super()._fill_text
        paragraphs = text.strip().split("\n\n")
        return "\n\n".join(each if "\n " in f"\n{each}" else fill(each, width, indent) for each in paragraphs)


class Parser(argparse.ArgumentParser):
    """Takes the common flags at every level, so that they may stand anywhere on the line."""

    def __init__(self, **options: Any) -> None:
        options["formatter_class"] = _Formatter
        super().__init__(**options)
        self.add_argument("--chain-home", metavar="PATH", default=argparse.SUPPRESS, help="the home to use")
        self.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON value")


def load_command(name: str) -> ModuleType:
    if name == "import":  # a keyword cannot name a module
        name = "import_"
    module = f"hub.cli.commands.{name}"
    __import__(module)
    return sys.modules[module]


def command_parser(name: str) -> Parser:
    command = load_command(name)
    parser: Parser = getattr(command, "Parser", Parser)(prog=f"chain {name}", description=command.__doc__)
    command.configure(parser)
    return parser


def add_scope_flags(parser: argparse.ArgumentParser) -> None:
    """Add a repeatable flag for each kind of scope."""
    from hub.matching.scope_kinds import SCOPE_KINDS

    for kind in SCOPE_KINDS:
        meaning = f"{kind.meaning} (repeatable)"
        parser.add_argument(f"--{kind.singular}", dest=kind.name, action="append", metavar=kind.metavar, help=meaning)
