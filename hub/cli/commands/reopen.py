"""Make a rejected, undone or approved proposal pending again.

Example:
  chain reopen P-7k2m
"""

from argparse import ArgumentParser, Namespace

from hub.cli.proposals import report
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.decisions import reopen
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--digest", help="refuse unless it still has this digest")


def run(home: Home, args: Namespace) -> None:
    with open_store(home) as store:
        proposal_id = reopen(store, args.id, actor=local_actor(), digest=args.digest, place=locate(home))
        report(store, proposal_id, args, f"{proposal_id} waits for review again.")
