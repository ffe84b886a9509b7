"""Shell completion of commands, flags and ids."""

import argparse
import os
from collections.abc import Iterator

import argcomplete

from hub.cli.catalogue import COMMANDS, Parser, load_command
from hub.home.paths import find_home
from hub.home.projects import locate
from hub.home.text import printable, shorten
from hub.pipeline.proposals import lifecycle

_PROPOSALS = {
    **dict.fromkeys(("approve", "reject", "edit", "draft", "merge"), lifecycle.OPEN),
    "apply": lifecycle.APPLY.sources,
    "reopen": lifecycle.REOPEN.sources,
    "undo": lifecycle.UNDO.sources,
    "show": lifecycle.STATUSES,
}
_TAKE_LEARNINGS = ("show", "undo", "retire", "vote", "mute", "edit")


def complete() -> None:
    """Answer the shell and exit. Only the command being typed is imported."""
    words = os.environ.get("COMP_LINE", "").split()[1:]
    typed = next((word for word in words if word in COMMANDS), "")
    parser = Parser(prog="chain")
    commands = parser.add_subparsers()
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose)
        if name == typed:
            load_command(name).configure(command)

    def ids(prefix: str, action: argparse.Action, parsed_args: argparse.Namespace, **options: object) -> object:
        if action.metavar not in ("ID", "INTO"):
            return argcomplete.completers.FilesCompleter()(prefix, **options)
        found = _ids(getattr(parsed_args, "chain_home", None), typed)
        return {key: printable(shorten(summary, 60)) for key, summary in found}

    argcomplete.autocomplete(parser, always_complete_options=False, default_completer=ids)  # type: ignore[arg-type]


def _ids(home_flag: str | None, command: str) -> Iterator[tuple[str, str]]:
    home = find_home(home_flag)
    if not os.path.isdir(home.root):
        return
    if command in _PROPOSALS:
        from hub.pipeline.proposals.records import summaries
        from hub.store.database import open_store

        with open_store(home) as store:
            yield from summaries(store, _PROPOSALS[command])
    if command in _TAKE_LEARNINGS:
        from hub.knowledge.index import open_index

        with open_index(home, place=locate(home), refresh=False) as index:
            for learning in index.learnings(status="active"):
                yield learning.id, learning.summary
