"""Approve proposals. Without --confirm it only shows the diff; without --apply nothing is written yet.

Examples:
  chain approve P-7k2m --confirm --apply
  chain approve P-7k2m --confirm --apply --update      replace the related rule
  chain approve P-7k2m --confirm-global --apply        for the global destination
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json, warn
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_outcomes, say_proposal
from hub.errors import Invalid, Refused
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.bulk import approve_many
from hub.pipeline.review.decisions import approve
from hub.pipeline.review.views import ProposalView, get_proposals
from hub.pipeline.write.apply import apply
from hub.store.database import Store, open_store


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="+", metavar="ID")
    add("--confirm", action="store_true", help="I have read it")
    add("--confirm-global", action="store_true", help="I have read it, and know that it reaches every project")
    add("--apply", action="store_true", help="also write it")
    add("--digest", help="refuse unless it still has this digest")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--update", nargs="?", const=True, default=False, metavar="ID", help="replace a related rule")
    choice.add_argument("--append", action="store_true", help="keep the related rule too")


def run(home: Home, args: Namespace) -> int:
    place = locate(home)
    with open_store(home) as store:
        views = get_proposals(store, args.ids, place=place)
        if not (args.confirm or args.confirm_global):
            _show_and_refuse(views, args)
        approved = _approve(store, views, args, place)
        failed = len(approved) < len(views)
        if args.apply and approved:
            with progress_bar("Applying") as progress:
                outcomes = apply(store, approved, actor=local_actor(), place=place, progress=progress).outcomes
            say_outcomes(outcome for outcome in outcomes if not (args.json and outcome.ok))
            failed = failed or not all(outcome.ok for outcome in outcomes)
        if args.json:
            say_json([asdict(view) for view in get_proposals(store, [view.id for view in views], place=place)])
        elif not args.apply and approved:
            say(f"✓ Approved {', '.join(approved)}. Nothing is written yet: run `chain apply`.")
    return int(failed)


def _show_and_refuse(views: list[ProposalView], args: Namespace) -> None:
    if args.json:
        say_json([asdict(view) for view in views])
    for view in () if args.json else views:
        say_proposal(view)
    flag = "--confirm-global" if views[0].needs_global_confirmation else "--confirm"
    raise Refused("not_confirmed", "Nothing was approved.", f"If this is what you want, add {flag} --apply.")


def _approve(store: Store, views: list[ProposalView], args: Namespace, place: Place) -> list[str]:
    """The ids that are now approved, which includes those that were already."""
    if len(views) > 1 and (args.digest or isinstance(args.update, str)):
        raise Invalid("one_at_a_time", "--digest and --update ID are about one proposal.", "Give one id.")
    waiting = [view for view in views if view.status not in ("approved", "failed") or args.update or args.digest]
    if len(views) == 1:
        choices = {"update": args.update, "append": args.append, "confirm_global": args.confirm_global}
        for view in waiting:
            approve(store, view.id, actor=local_actor(), digest=args.digest, place=place, **choices)
        return [views[0].id]
    seen = {view.id: view.digest for view in waiting}
    outcomes = approve_many(store, seen, actor=local_actor(), update=args.update, append=args.append, place=place)
    refused = {outcome.id: outcome.error for outcome in outcomes if not outcome.ok}
    for proposal_id, error in refused.items():
        warn(f"✗ {proposal_id}: {error}")
    return [view.id for view in views if view.id not in refused]
