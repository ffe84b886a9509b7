"""Approve proposals. Without --confirm it shows the diff and exits 1; without --apply nothing is written yet.

Examples:
  chain approve P-7k2m --confirm --apply
  chain approve P-7k2m --confirm --apply --update       replace the related rule
  chain approve P-7k2m --confirm --apply --with-check   with the suggested check
  chain approve P-7k2m --adopt CLAUDE.md:14 --with-check   only show that diff
  chain approve P-7k2m --confirm-global --apply         for a global file
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_outcomes, say_proposal
from hub.errors import Invalid, Refused
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.proposals.lifecycle import APPLY, APPROVE
from hub.pipeline.review.bulk import approve_many
from hub.pipeline.review.choices import Choice, digest_of_plan
from hub.pipeline.review.decisions import approve
from hub.pipeline.review.views import ProposalView, get_as_chosen, get_proposals
from hub.pipeline.write.apply import apply
from hub.store.database import Store, open_store


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="+", metavar="ID")
    add("--confirm", action="store_true", help="I have read it")
    add("--confirm-global", action="store_true", help="I have read it, and know that it reaches every project")
    add("--apply", action="store_true", help="also write it")
    add("--with-check", action="store_true", help="also accept the suggested check of each that has one")
    add("--digest", help="refuse unless it is as shown: an option's digest, its own, or its digest_with_check")
    add(
        "--force", action="store_true", help="with --update or --with-check: also if the rule's line was edited by hand"
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--update", nargs="?", const=True, default=False, metavar="ID", help="replace a related rule")
    meaning = "adopt the rule that your file has already, in place of a second copy"
    choice.add_argument("--adopt", nargs="?", const=True, default=False, metavar="FILE:LINE", help=meaning)
    choice.add_argument("--append", action="store_true", help="keep the related rule too")


def run(home: Home, args: Namespace) -> int:
    place = locate(home)
    with open_store(home) as store:
        views = get_proposals(store, args.ids, place=place)
        if not (args.confirm or args.confirm_global):
            _show_and_refuse([_as_chosen(store, view, args, place) for view in views], args)
        if len(views) == 1:
            approved = _approve_one(store, views[0], args, place)
        else:
            approved = _approve_several(store, views, args, place)
        failures = len(views) - len(approved)
        if approved and args.apply:
            failures += _apply(store, approved, _plans_seen(views[0], args), args, place)
        elif approved and not args.json:
            say(f"✓ Approved {', '.join(approved)}. Nothing is written yet: run `chain apply`.")
        if args.json:
            views = get_proposals(store, [view.id for view in views], place=place)
            say_json([asdict(view) for view in views])
    return int(failures > 0)


def _choice(args: Namespace) -> Choice:
    return Choice(update=args.update, adopt=args.adopt, append=args.append, with_check=args.with_check)


def _as_chosen(store: Store, view: ProposalView, args: Namespace, place: Place) -> ProposalView:
    if view.status in APPROVE.sources and (args.update or args.adopt):
        return get_as_chosen(store, view.id, _choice(args), place=place)
    return view


def _show_and_refuse(views: list[ProposalView], args: Namespace) -> None:
    if args.json:
        say_json([asdict(view) for view in views])
    else:
        for view in views:
            say_proposal(view, with_check=args.with_check)
    flag = "--confirm-global" if views[0].needs_global_confirmation else "--confirm"
    raise Refused("not_confirmed", "Nothing was approved.", f"If this is what you want, add {flag} --apply.")


def _needs_approval(view: ProposalView, args: Namespace) -> bool:
    """Return False for a proposal that is approved already, unless a flag asks for a new decision."""
    accepts_check = args.with_check and view.suggested_check
    return view.status not in APPLY.sources or bool(args.update or args.adopt or args.digest or accepts_check)


def _digest(view: ProposalView, args: Namespace) -> str:
    if args.with_check and view.digest_with_check:
        return view.digest_with_check
    return view.digest


def _approve_one(store: Store, view: ProposalView, args: Namespace, place: Place) -> list[str]:
    if _needs_approval(view, args):
        choices = asdict(_choice(args)) | {"confirm_global": args.confirm_global, "force": args.force}
        approve(store, view.id, actor=local_actor(), digest=args.digest, place=place, **choices)
    return [view.id]


def _approve_several(store: Store, views: list[ProposalView], args: Namespace, place: Place) -> list[str]:
    """Return the ids that are now approved, and warn of the others."""
    if args.digest or isinstance(args.update, str) or isinstance(args.adopt, str):
        cause = "--digest, --update ID and --adopt FILE:LINE are about one proposal."
        raise Invalid("one_at_a_time", cause, "Give one id.")
    seen = {view.id: _digest(view, args) for view in views if _needs_approval(view, args)}
    outcomes = approve_many(store, seen, actor=local_actor(), choice=_choice(args), force=args.force, place=place)
    say_outcomes(outcomes, failures_only=True)
    refused = {outcome.id for outcome in outcomes if not outcome.ok}
    return [view.id for view in views if view.id not in refused]


def _plans_seen(view: ProposalView, args: Namespace) -> dict[str, str]:
    """Return what to hold the writing to, if --digest is an option's and so covers a diff."""
    covers_diff = any(option.digest == args.digest for option in view.options)
    return {view.id: digest_of_plan(args.digest)} if covers_diff else {}


def _apply(store: Store, ids: list[str], seen: dict[str, str], args: Namespace, place: Place) -> int:
    """Write the proposals, and return how many were not written."""
    with progress_bar("Applying") as progress:
        result = apply(store, ids, actor=local_actor(), seen=seen, place=place, progress=progress)
    say_outcomes(result.outcomes, failures_only=args.json)
    return len(result.outcomes) - result.applied
