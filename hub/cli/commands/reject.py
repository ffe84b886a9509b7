"""Reject a proposal. Its lesson does not come back unless you reopen it.

Example:
  chain reject P-7k2m "true only of the old build"
"""

from argparse import ArgumentParser, Namespace

from hub.cli.proposals import report
from hub.home.paths import Home
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.decisions import reject
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("reason", nargs="*", metavar="REASON")
    parser.add_argument("--digest", help="refuse unless it still has this digest")


def run(home: Home, args: Namespace) -> None:
    with open_store(home) as store:
        proposal_id = reject(store, args.id, " ".join(args.reason), actor=local_actor(), digest=args.digest)
        report(store, proposal_id, args, f"Rejected {proposal_id}. `chain reopen {proposal_id}` brings it back.")
