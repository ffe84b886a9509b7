"""Connect your agents: hooks, the MCP server, /learn, /recall and /memory, and links to the home's skills.

It adds to each client's settings and keeps all else. Run it again after you move Chain or add a skill.

Examples:
  chain setup                   every client that is installed
  chain setup codex --dry-run   show the changes and make none
  chain setup --remove          take out what it added
  chain setup --scan --drafting-model claude
"""

import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import suppress
from dataclasses import dataclass

from hub.cli.connecting import SetupOutcome, carry_out, warn_of_failures
from hub.cli.output import confirm, interactive, say, say_json
from hub.clients.registry import CLIENTS, EXAMPLE, titles
from hub.clients.setup import Setup, all_setups
from hub.errors import HubError, NotFound
from hub.home import layout
from hub.home.paths import Home, with_tilde
from hub.home.scaffold import init_home
from hub.home.settings import change_settings, settings_or_defaults

_SCAN = "brainPipeline.scanTranscripts"
_REWORDING = "modelOverrides.draftRule.model"


@dataclass(frozen=True)
class Offer:
    key: str
    value: object
    question: str


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("clients", nargs="*", type=_client_name, metavar="CLIENT", help=f"any of {', '.join(CLIENTS)}")
    add("--dry-run", action="store_true", help="show the diff and change nothing")
    add("--remove", action="store_true", help="disconnect; the home and its settings stay")
    add("--scan", action=BooleanOptionalAction, help="look for standing rules in linked projects' transcripts")
    add("--drafting-model", type=_client_name, metavar="CLIENT", help="let this client word the rules")


def run(home: Home, args: Namespace) -> int:
    clients = _chosen_clients(args)
    connecting = not (args.remove or args.dry_run)
    if connecting:
        init_home(home)
    outcomes = carry_out(home, clients, remove=args.remove, dry_run=args.dry_run)
    if args.json:
        say_json([_row(outcome) for outcome in outcomes])
    else:
        _report(outcomes, args)
    warn_of_failures(outcomes)
    succeeded = [outcome.client for outcome in outcomes if not outcome.failure]
    if connecting and succeeded:
        _follow_a_move(home)
        is_first = any(outcome.plan.is_first for outcome in outcomes)
        _settle_offers(home, succeeded, args, ask=is_first)
    return int(len(succeeded) < len(outcomes))


def _follow_a_move(home: Home) -> None:
    """Have guards hold from the very next call: the table of a home that has moved names its notes' old paths."""
    from hub.cli.knowledge import publish_changes

    if os.path.exists(layout.DELIVERY_TABLE.path(home)):
        with suppress(HubError, OSError):  # the first session tries again, and says why it fails
            publish_changes(home)


def _chosen_clients(args: Namespace) -> list[Setup]:
    if args.clients:
        return [client for client in all_setups() if client.name in args.clients]
    installed = [client for client in all_setups() if client.installed]
    if not installed and not args.remove:
        remedy = f"Install one, or name it: `chain setup {EXAMPLE}`."
        remedy += " Other agents can use `chain recall` and `chain mcp`."
        raise NotFound("no_clients", f"None of {titles()} was found.", remedy)
    return installed


def _client_name(typed: str) -> str:
    name = typed.lower().removesuffix("-code").removesuffix("-cli")
    if name not in CLIENTS:
        raise ArgumentTypeError(f"{typed!r} is not one of {', '.join(CLIENTS)}")
    return name


def _row(outcome: SetupOutcome) -> dict[str, object]:
    failure = outcome.failure
    return {
        "client": outcome.client.name,
        "changes": [
            {"file": str(each.path), "action": each.action, "diff": each.diff()} for each in outcome.plan.changes
        ],
        "notes": outcome.plan.notes,
        "error": failure and str(failure),
        "code": failure and failure.code,
    }


def _report(outcomes: list[SetupOutcome], args: Namespace) -> None:
    for outcome in outcomes:
        if not outcome.failure:
            _say_outcome(outcome, args)
    if not outcomes:
        say("No client was found, so there is nothing to remove.")
    elif args.dry_run:
        say("Nothing was changed.")
    elif not args.remove and any(outcome.plan.changes for outcome in outcomes):
        say("Restart any agent that is running. `chain doctor` checks the connection.")


def _say_outcome(outcome: SetupOutcome, args: Namespace) -> None:
    from hub.cli.display import say_diff

    title = outcome.client.title
    changes = outcome.plan.changes
    if not changes:
        state = "has nothing of Chain in it" if args.remove else "is already connected"
        say(f"✓ {title} {state}.")
    elif args.dry_run:
        say(f"{title}:")
        say_diff("".join(change.diff() for change in changes))
    else:
        done = "Disconnected" if args.remove else "Connected"
        say(f"✓ {done} {title}.")
        for change in changes:
            say(f"    {change.action:<7}{with_tilde(str(change.path))}")
    for note in outcome.plan.notes:
        say(f"  ! {note}")


def _settle_offers(home: Home, connected: list[Setup], args: Namespace, *, ask: bool) -> None:
    """Save the two settings that need the user's yes, because they reach transcripts and a model."""
    flags = {_SCAN: args.scan, _REWORDING: args.drafting_model}
    chosen = {key: value for key, value in flags.items() if value is not None}
    if ask and not args.json:
        chosen |= _accepted(_offers(home, connected), settled=set(chosen))
    if chosen:
        change_settings(home, chosen)
    if not args.json:
        for key, value in chosen.items():
            say(f"✓ {key} is {str(value).lower()}.")


def _accepted(offers: list[Offer], settled: set[str]) -> dict[str, object]:
    """Ask about each setting that is not settled. Without a terminal, print the command that sets it."""
    accepted = {}
    for offer in offers:
        if offer.key in settled:
            continue
        if not interactive():
            say(f"{offer.question}\n    chain config set {offer.key} {str(offer.value).lower()}")
            settled.add(offer.key)
        elif confirm(offer.question):
            accepted[offer.key] = offer.value
            settled.add(offer.key)
    return accepted


def _offers(home: Home, connected: list[Setup]) -> list[Offer]:
    settings = settings_or_defaults(home)
    offers = []
    if not settings[_SCAN]:
        question = "Look for your standing rules in the transcripts of linked projects, on this machine only?"
        offers.append(Offer(_SCAN, True, question))
    for client in connected:
        if client.on_path and not settings[_REWORDING]:
            question = f"Let {client.title} word rules for review? It sends captures to its model, on your account."
            offers.append(Offer(_REWORDING, client.name, question))
    return offers
