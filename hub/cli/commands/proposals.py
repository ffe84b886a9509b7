"""List proposals, most useful first.

Examples:
  chain proposals
  chain proposals --status rejected --project shop
  chain proposals --status held-back     rejected, and captured again since
  chain proposals --status all --json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.cli.proposals import say_proposals
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted
from hub.pipeline.assess.risk import LEVELS
from hub.pipeline.proposals.lifecycle import STATUSES, status_named, word_for
from hub.pipeline.review.queue import HELD_BACK, list_proposals
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    words = [*map(word_for, STATUSES), HELD_BACK, "all"]
    parser.add_argument("--status", type=_status_word, choices=words, help="default: those that still wait")
    parser.add_argument("--project", metavar="NAME", help="only this project's, or `hub-wide`")
    parser.add_argument("--risk", type=str.lower, choices=LEVELS)


def run(home: Home, args: Namespace) -> None:
    status = args.status and status_named(args.status)
    with open_store(home) as store:
        views, total = list_proposals(store, status=status, project=args.project, risk=args.risk, place=locate(home))
    if args.json:
        say_json([asdict(view) for view in views])
    elif views:
        say_proposals(views)
        say(f"\n{counted(total, 'proposal')}. `chain show ID` gives the diff; `chain review` goes through them.")
    else:
        say("No proposals. `chain reflect --improve` makes them from the inbox.")


def _status_word(typed: str) -> str:
    """Take a status as it is stored, too."""
    return word_for(typed.lower())
