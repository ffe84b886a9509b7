"""The `chain` command. It imports only the module of the command that was asked for.

A module in `hub.cli.commands` has a docstring (its help, with examples), `configure(parser)` and `run(home, args)`.
It may also have a `Parser` of its own.
"""

from __future__ import annotations

import gc

# Before any other import: a hook lives for milliseconds, a tenth of which would go on looking for cycles among modules.
gc.set_threshold(100_000)

# ruff: noqa: E402
import os
import sys

from hub.clients.registry import CLIENTS
from hub.errors import HubError, as_hub_error
from hub.home.paths import find_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace


def main(argv: list[str] | None = None) -> int:
    if argv is not None:
        return _run(argv)
    argv = sys.argv[1:]
    status = _run_registered_hook(argv) if _is_registered_hook(argv) else _run_untranslated(argv)
    if argv[:1] in (["capture"], ["hook"]):
        # An agent waits for these, and they leave no thread or open file, so the interpreter is not taken apart.
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()  # spares the collections at exit
    return status


def _is_registered_hook(argv: list[str]) -> bool:
    """Return whether this is the very line that `chain setup` writes. Skipping argparse saves a tenth of its time."""
    has_only_a_home = len(argv) == 4 and argv[2] == "--chain-home"
    return (len(argv) == 2 or has_only_a_home) and argv[0] == "hook" and argv[1] in CLIENTS


def _run_registered_hook(argv: list[str]) -> int:
    from hub.agents.stdio import serve_hook

    try:
        home = find_home(argv[3] if len(argv) == 4 else None)
    except (HubError, OSError):
        return _run(argv)  # which says what is wrong
    serve_hook(home, argv[1])
    return 0


def _run_untranslated(argv: list[str]) -> int:
    import argparse

    # Python ships no translations of argparse's messages, and searching for them imports `locale`.
    argparse._ = str  # type: ignore[attr-defined]
    return _run(argv)


def _run(argv: list[str]) -> int:
    from hub.cli.output import warn

    if "_ARGCOMPLETE" in os.environ:
        from hub.cli.completion import complete

        complete()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
    except BrokenPipeError:  # piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (HubError, OSError) as error:
        failure = as_hub_error(error)
        warn(f"chain: {failure.cause}\n{failure.remedy}")
        return 1
    except KeyboardInterrupt:
        warn("\nInterrupted.")
        return 130
    return status


def _dispatch(argv: list[str]) -> int:
    from argparse import Namespace

    from hub.cli.catalogue import COMMANDS, command_parser, load_command

    args = Namespace(chain_home=None, json=False)
    if not argv or argv[0] not in COMMANDS:
        argv = _find_command(argv, args)
    if not argv:
        from hub.cli.next_steps import greet

        greet(find_home(args.chain_home), as_json=args.json)
        return 0
    name, *rest = argv
    command_parser(name).parse_args(rest, args)
    return load_command(name).run(find_home(args.chain_home), args) or 0


def _find_command(argv: list[str], args: Namespace) -> list[str]:
    """Read the flags before the command into `args`, and return the line from the command on, if there is one."""
    from argparse import REMAINDER

    from hub import __version__
    from hub.cli.catalogue import COMMANDS, Parser
    from hub.cli.overview import USAGE, unknown_command

    parser = Parser(prog="chain", usage=USAGE, add_help=False)
    parser.add_argument("-h", "--help", dest="help_line", nargs=REMAINDER)
    parser.add_argument("--version", action="version", version=f"chain {__version__}")
    parser.add_argument("line", nargs=REMAINDER)
    parser.parse_args(argv, args)
    line: list[str] = args.line if args.help_line is None else ["help", *args.help_line]
    if line and line[0] not in COMMANDS:
        parser.error(unknown_command(line[0]))
    return line
