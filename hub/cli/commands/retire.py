"""Take a learning out of use: its line goes, and its note stays as `retired`.

Example:
  chain retire L-4f8a
"""

from argparse import ArgumentParser, Namespace

from hub.cli.proposals import report
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.rules import retire
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--confirm-global", action="store_true", help="for a learning in a global file")


def run(home: Home, args: Namespace) -> None:
    with open_store(home) as store:
        done = retire(store, args.id, actor=local_actor(), confirm_global=args.confirm_global, place=locate(home))
        report(store, done, args, f"Retired {args.id}. `chain undo {done}` brings it back.")
