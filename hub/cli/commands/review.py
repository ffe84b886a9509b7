"""Process the inbox, then go through the proposals with one key for each decision.

Without a terminal it lists them, with the commands to use.

Examples:
  chain review
  chain review --project shop
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say_json
from hub.cli.reviewing import open_review, process_for_review
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.review.queue import list_proposals
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="NAME", help="only this project's, or `hub-wide`")


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with open_store(home) as store:
        process_for_review(store, place, quiet=args.json)
        if args.json:
            views, _ = list_proposals(store, project=args.project, by_project=True, place=place)
            say_json([asdict(view) for view in views])
        else:
            open_review(store, place, args.project)
