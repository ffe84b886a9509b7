"""Process the inbox, then go through the proposals with one key for each decision.

Without a terminal it lists them, with the commands to use.

Examples:
  chain review
  chain review --project shop
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import interactive, say, say_json, warn
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_proposals
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.activity import local_actor
from hub.pipeline.intake.scan import scan_linked
from hub.pipeline.queue import list_proposals, proposal_ids
from hub.pipeline.runs import process_inbox
from hub.pipeline.views import ProposalView
from hub.store.database import open_store

_COMMANDS = """
  chain show ID                         its evidence and diff
  chain approve ID --confirm --apply    write it
  chain edit ID --summary "…"           reword it
  chain reject ID [REASON]              it will not come back"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="NAME", help="only this project's, or `hub-wide`")


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with open_store(home) as store:
        with progress_bar("Processing the inbox") as progress:
            scan_linked(home, progress)
            processed = process_inbox(store, actor=local_actor(), place=place, progress=progress)
        for bad in processed.set_aside[:20]:
            warn(f"Inbox line {bad.line} was set aside. {bad.cause}")
        if interactive() and not args.json:
            from hub.cli.review.session import Review

            Review(store, place).go_through(proposal_ids(store, project=args.project))
            return
        views, _ = list_proposals(store, project=args.project, place=place)
    if args.json:
        say_json([asdict(view) for view in views])
    else:
        _list(views)


def _list(views: list[ProposalView]) -> None:
    if not views:
        say("Nothing to review. `chain note`, `chain capture` or `chain scan` records a lesson.")
        return
    say_proposals(views)
    say(_COMMANDS)
    unlinked = {view.project: view.blocked for view in views if view.blocked_code == "project_not_linked"}
    for reason in unlinked.values():
        say(f"\n{reason}")
