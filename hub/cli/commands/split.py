"""Take apart captures that were grouped as one lesson, so that each is reviewed by itself.

Examples:
  chain split P-7k2m                    each grouped wording becomes a proposal
  chain split P-7k2m C-4f8a C-9b1e      these two become one new proposal
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.cli.proposals import say_proposals
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.split import split
from hub.pipeline.review.views import get_proposals
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("captures", nargs="*", metavar="CAPTURE", help="as `chain show` lists them")


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with open_store(home) as store:
        made = split(store, args.id, args.captures, actor=local_actor(), place=place)
        views = get_proposals(store, made, place=place)
    if args.json:
        say_json([asdict(view) for view in views])
        return
    say(f"✓ Split off {counted(len(views), 'proposal')}.\n")
    say_proposals(views)
