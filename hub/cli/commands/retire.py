"""Take a learning out of use: its line goes, and its note stays as `retired`.

It asks before removing a line that was edited by hand. The line of an adopted rule always stays.
`chain undo` brings the learning back.

Example:
  chain retire L-4f8a
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from hub.cli.output import confirm
from hub.cli.proposals import report
from hub.errors import Refused
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.rules import retire
from hub.pipeline.review.views import get_proposal
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--confirm-global", action="store_true", help="for a learning in a global file")
    parser.add_argument("--force", action="store_true", help="also if its line was edited by hand")


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with open_store(home) as store:
        retiring = partial(retire, store, args.id, actor=local_actor(), confirm_global=args.confirm_global, place=place)
        try:
            done = retiring(force=args.force)
        except Refused as refusal:
            if refusal.code != "edited_by_hand" or not confirm(f"{refusal.cause}\nRemove it anyway?"):
                raise
            done = retiring(force=True)
        adopted = get_proposal(store, done, place=place).adopts
        stays = f" Its line stays in {adopted.file}." if adopted and adopted.line else ""
        report(store, done, args, f"Retired {args.id}.{stays} `chain undo {done}` brings it back.")
