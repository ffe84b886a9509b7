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
from hub.home.projects import HUB_WIDE, Place, locate
from hub.home.text import counted
from hub.pipeline.assess.risk import LEVELS
from hub.pipeline.proposals.lifecycle import STATUSES, status_named, word_for
from hub.pipeline.review.queue import HELD_BACK, list_proposals
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    words = [*map(word_for, STATUSES), HELD_BACK, "all"]
    meaning = f"{', '.join(words)} (default: pending, approved and failed)"
    parser.add_argument("--status", type=_status_word, choices=words, metavar="STATUS", help=meaning)
    whose = parser.add_mutually_exclusive_group()
    whose.add_argument("--project", metavar="NAME", help="only this project's, or `hub-wide`")
    whose.add_argument("--here", action="store_true", help="only the current project's and the hub-wide ones")
    parser.add_argument("--risk", type=str.lower, choices=LEVELS)


def run(home: Home, args: Namespace) -> None:
    status = args.status and status_named(args.status)
    place = locate(home)
    views = []
    with open_store(home) as store:
        for project in _projects_at(place) if args.here else [args.project]:
            views += list_proposals(store, status=status, project=project, risk=args.risk, place=place)[0]
    if args.json:
        say_json([asdict(view) for view in views])
    elif views:
        say_proposals(views)
        say(f"\n{counted(len(views), 'proposal')}. `chain show ID` gives the diff; `chain review` goes through them.")
    else:
        say("No proposals. `chain note` makes one, and `chain review` makes them from the inbox.")


def _projects_at(place: Place) -> list[str]:
    own = place.project.id if place.project else place.name
    return [own, HUB_WIDE] if own else [HUB_WIDE]


def _status_word(typed: str) -> str:
    """Take a status as it is stored, too."""
    return word_for(typed.lower())
