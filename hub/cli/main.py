"""The `chain` command. It imports only the module of the command that was asked for.

A module in `hub.cli.commands` has a docstring (its help, with examples), `configure(parser)` and `run(home, args)`.
"""

from __future__ import annotations

import gc

# Before any other import: a hook lives for milliseconds, a tenth of which would go on looking for cycles among modules.
gc.set_threshold(100_000)

# ruff: noqa: E402
import argparse
import os
import sys

from hub import __version__
from hub.cli.catalogue import COMMANDS, overview
from hub.cli.output import warn
from hub.errors import HubError, as_hub_error
from hub.home.paths import find_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class Parser(argparse.ArgumentParser):
    """Takes the common flags at every level, so that they may stand anywhere on the line."""

    def __init__(self, **options: Any) -> None:
        # A fixed width spares argparse the import of shutil.
        options["formatter_class"] = lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100)
        super().__init__(**options)
        self.add_argument("--chain-home", metavar="PATH", default=argparse.SUPPRESS, help="the home to use")
        self.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON value")


def main(argv: list[str] | None = None) -> int:
    if argv is not None:
        return _run(argv)
    # Python ships no translations of argparse's messages, and searching for them imports `locale`.
    argparse._ = str  # type: ignore[attr-defined]
    try:
        return _run(sys.argv[1:])
    finally:
        gc.freeze()  # spares the collections at exit


def _run(argv: list[str]) -> int:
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


def load_command(name: str) -> ModuleType:
    module = f"hub.cli.commands.{'import_' if name == 'import' else name}"
    __import__(module)
    return sys.modules[module]


def _dispatch(argv: list[str]) -> int:
    args = argparse.Namespace(chain_home=None, json=False)
    if argv and argv[0] in COMMANDS:
        name, rest = argv[0], argv[1:]
    else:
        top = Parser(prog="chain", usage="chain COMMAND [options]", description=overview())
        top.add_argument("--version", action="version", version=f"chain {__version__}")
        top.add_argument("line", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
        name, *rest = top.parse_args(argv, args).line or ["help"]
        if name == "help" and not rest:
            top.print_help()
            return 0
        if name == "help":
            name, rest = rest[0], ["--help"]
        if name not in COMMANDS:
            top.error(_unknown(name))
    command = load_command(name)
    parser = Parser(prog=f"chain {name}", description=command.__doc__)
    command.configure(parser)
    parser.parse_args(rest, args)
    return command.run(find_home(args.chain_home), args) or 0


def _unknown(name: str) -> str:
    import difflib

    near = difflib.get_close_matches(name, COMMANDS, n=1)
    return f"there is no command {name!r}. " + (f"Did you mean `chain {near[0]}`?" if near else "See `chain --help`.")
