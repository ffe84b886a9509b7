"""Take back what a proposal wrote, and nothing else. It asks before removing what was edited by hand.

It also takes back a merge. Given a learning, it takes back its last change, such as retiring it.

Examples:
  chain undo P-7k2m
  chain undo L-4f8a --force
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from hub.cli.output import confirm, warn
from hub.cli.proposals import report
from hub.errors import Refused
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.outcomes import conflict_after_undo, undone
from hub.pipeline.review.views import get_proposal
from hub.pipeline.write.undo import undo
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a proposal or a learning")
    parser.add_argument("--force", "--confirm", action="store_true", help="also if it was edited by hand")
    parser.add_argument("--digest", help="refuse unless it still has this digest")


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with open_store(home) as store:
        undo_it = partial(undo, store, args.id, actor=local_actor(), digest=args.digest, place=place)
        try:
            proposal_id = undo_it(force=args.force)
        except Refused as refusal:
            if refusal.code != "edited_by_hand" or not confirm(f"{refusal.cause}\nRemove it anyway?"):
                raise
            proposal_id = undo_it(force=True)
        view = get_proposal(store, proposal_id, place=place)
        report(store, proposal_id, args, undone(view))
        if conflict := conflict_after_undo(store, view, place):
            warn(conflict)
