"""Connect your agents: hooks, the MCP server, /learn, /recall and /memory, and links to the home's skills.

It adds to each client's settings and keeps all else. Run it again after you move Chain or add a skill.

Examples:
  chain setup                   every client that is installed
  chain setup codex --dry-run   show the changes and make none
  chain setup --remove          take out what it added
  chain setup --scan --drafting-model claude
"""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import dataclass

from hub.agents.clients import NAMES, Client, all_clients
from hub.cli.connecting import SetupOutcome, carry_out, warn_of_failures
from hub.cli.output import confirm, interactive, say, say_json
from hub.errors import NotFound
from hub.home.paths import Home, with_tilde
from hub.home.scaffold import init_home
from hub.home.settings import change_settings, settings_or_defaults

_SCAN = "brainPipeline.scanTranscripts"
_DRAFTING = "modelOverrides.draftRule.model"


@dataclass(frozen=True)
class Offer:
    key: str
    value: object
    question: str


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("clients", nargs="*", type=_client_name, metavar="CLIENT", help=f"any of {', '.join(NAMES)}")
    add("--dry-run", action="store_true", help="show the diff and change nothing")
    add("--remove", action="store_true", help="disconnect; the home and its settings stay")
    add("--scan", action=BooleanOptionalAction, help="look for standing rules in linked projects' transcripts")
    add("--drafting-model", type=_client_name, metavar="CLIENT", help="let this client word the rules")


def run(home: Home, args: Namespace) -> int:
    clients = [
        client for client in all_clients() if client.name in args.clients or (not args.clients and client.installed)
    ]
    if not clients and not args.remove:
        remedy = "Install one, or name it: `chain setup claude`. Other agents can use `chain recall` and `chain mcp`."
        raise NotFound("no_clients", "None of Claude Code, Codex, Gemini CLI and Pi was found.", remedy)
    connecting = not (args.remove or args.dry_run)
    if connecting:
        init_home(home)
    outcomes = carry_out(home, clients, remove=args.remove, dry_run=args.dry_run)
    connected = [outcome.client for outcome in outcomes if connecting and not outcome.failure]
    if args.json:
        say_json([_row(outcome) for outcome in outcomes])
    else:
        _report(outcomes, args)
    warn_of_failures(outcomes)
    if connected:
        _settle_offers(home, connected, args, ask=any(outcome.plan.is_first for outcome in outcomes))
    return int(any(outcome.failure for outcome in outcomes))


def _client_name(typed: str) -> str:
    name = typed.lower().removesuffix("-code").removesuffix("-cli")
    if name not in NAMES:
        raise ArgumentTypeError(f"{typed!r} is not one of {', '.join(NAMES)}")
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
    from hub.cli.display import say_diff

    for outcome in outcomes:
        title, changes = outcome.client.title, outcome.plan.changes
        if outcome.failure:
            continue
        if not changes:
            say(f"✓ {title} {'has nothing of Chain in it' if args.remove else 'is already connected'}.")
        elif args.dry_run:
            say(f"{title}:")
            say_diff("".join(change.diff() for change in changes))
        else:
            say(f"✓ {'Disconnected' if args.remove else 'Connected'} {title}.")
            for change in changes:
                say(f"    {change.action:<7}{with_tilde(str(change.path))}")
        for note in outcome.plan.notes:
            say(f"  ! {note}")
    if not outcomes:
        say("No client was found, so there is nothing to remove.")
    elif args.dry_run:
        say("Nothing was changed.")
    elif not args.remove and any(outcome.plan.changes for outcome in outcomes):
        say("Restart any agent that is running. `chain doctor` checks the connection.")


def _settle_offers(home: Home, connected: list[Client], args: Namespace, *, ask: bool) -> None:
    """Both settings reach beyond the home, to transcripts and to a model, so each needs the user's yes."""
    chosen = {
        key: value for key, value in {_SCAN: args.scan, _DRAFTING: args.drafting_model}.items() if value is not None
    }
    mentioned = set()
    for offer in _offers(home, connected) if ask and not args.json else ():
        if offer.key in chosen or offer.key in mentioned:
            continue
        if not interactive():
            say(f"{offer.question}\n    chain config set {offer.key} {str(offer.value).lower()}")
            mentioned.add(offer.key)
        elif confirm(offer.question):
            chosen[offer.key] = offer.value
    if chosen:
        change_settings(home, chosen)
    if not args.json:
        for key, value in chosen.items():
            say(f"✓ {key} is {str(value).lower()}.")


def _offers(home: Home, connected: list[Client]) -> list[Offer]:
    settings, offers = settings_or_defaults(home), []
    if not settings[_SCAN]:
        question = "Look for your standing rules in the transcripts of linked projects, on this machine only?"
        offers.append(Offer(_SCAN, True, question))
    for client in connected:
        if client.on_path and not settings[_DRAFTING]:
            question = f"Let {client.title} word rules for review? It sends captures to its model, on your account."
            offers.append(Offer(_DRAFTING, client.name, question))
    return offers
