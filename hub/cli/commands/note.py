"""Record a mistake and get its proposal at once. It is worded as a rule, for the repository that you are in.

Examples:
  chain note Claimed the tests passed without running them
  chain note "Edited the generated client" --path "src/generated/**"
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.checks.levels import stops
from hub.cli.catalogue import add_scope_flags
from hub.cli.output import interactive, say, say_json
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_proposal
from hub.clients.registry import agent_from_environment
from hub.delivery.announcements import TELL_THE_USER, leave_announcement
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.inbox.capture import origin_from_environment
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.intake.note import reworded_note
from hub.pipeline.proposals.actions import ADD
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.proposals.lifecycle import APPLIED, OPEN, PENDING
from hub.pipeline.review.views import ProposalView
from hub.store.database import Store, open_store


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("text", nargs="+", metavar="TEXT", help="what went wrong")
    add("--hub-wide", action="store_true", help="the lesson holds in every project")
    add_scope_flags(parser)


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    agent = agent_from_environment()
    fields = {name: getattr(args, name) for name in SCOPE_NAMES} | origin_from_environment()
    with open_store(home) as store:
        with progress_bar("Rewording"):
            text = " ".join(args.text)
            view = reworded_note(store, text, place, fields, drafter=local_actor(), hub_wide=args.hub_wide)
        if agent and view.status == PENDING:
            leave_announcement(home, view.summary, client=agent, session=fields["session_id"], place=place)
        if args.json:
            say_json(asdict(view))
            return
        say_proposal(view, diff=False, hints=not interactive())  # there, the review is one key away
        if view.status in OPEN and _only_advises(view):
            say("\nIt has no check, so it advises agents and stops nothing. K in the review adds one.")
        if view.status == APPLIED:
            say(f"\nThis lesson was written before and is no longer in force: see `chain show {view.learning_id}`.")
        elif view.status not in OPEN:
            say(f"\nThis lesson was {view.status} before. `chain reopen {view.id}` brings it back.")
        elif not _offer_review(store, place, view):
            say(f"\n✓ {view.id} is pending. `chain review` shows it.")
            if agent:
                say(f"  {TELL_THE_USER}")


def _only_advises(view: ProposalView) -> bool:
    return view.action == ADD and not (view.check or view.suggested_check or stops(view.enforce))


def _offer_review(store: Store, place: Place, view: ProposalView) -> bool:
    """On a terminal, offer to review the proposal now. Return whether it was reviewed."""
    if not interactive():
        return False
    from hub.cli.review.prompts import choose
    from hub.cli.review.session import Review
    from hub.pipeline.review import keys

    say()
    if choose({keys.OPEN: "Review now", keys.SKIP: "Keep pending"}, enter=keys.SKIP) == keys.SKIP:
        return False
    Review(store, place).go_through([view.id])
    return True
