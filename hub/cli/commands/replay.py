"""Show how often a proposal or a learning would have fired in your past sessions, with examples.

For an approved rule with a command, it also shows how often agents ran that command before and since. It reads the
transcripts of your agents on this machine, and stores nothing.

Examples:
  chain replay P-7k2m
  chain replay L-4f8a --json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say_json
from hub.cli.progress import progress_bar
from hub.cli.replays import say_replay
from hub.curation.replay import find_subject, replay
from hub.home.paths import Home
from hub.home.projects import locate
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")


def run(home: Home, args: Namespace) -> None:
    with open_store(home) as store:
        subject = find_subject(store, args.id, locate(home))
    with progress_bar("Reading sessions") as progress:
        result = replay(home, subject, progress=progress)
    if args.json:
        say_json(asdict(result))
    else:
        say_replay(result)
