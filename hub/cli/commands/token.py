"""Create, list and revoke the hub's access tokens. Once one exists, every request needs one, on loopback too.

An agent captures, reads learnings and votes. A reviewer also decides. An admin also changes settings, projects and
tokens. Run this where the hub runs, with the same CHAIN_DATABASE_URL.

Examples:
  chain token create ops --role admin
  chain token create build-bot --role agent --json
  chain token list
  chain token revoke build-bot
  chain token clear --confirm     forget them all, which opens loopback again
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.display import say_table
from hub.cli.output import confirm, say, say_json
from hub.errors import Refused
from hub.home.paths import Home
from hub.home.text import counted
from hub.pipeline.proposals.activity import local_actor
from hub.store.database import Store, open_store
from hub.team.tokens import ROLES, asks_for_tokens, clear_tokens, create_token, list_tokens, revoke_token


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    create = actions.add_parser("create", help="make a token, and show it this once", description=__doc__)
    create.add_argument("name", metavar="NAME", help="the person or job, as Activity will name them")
    create.add_argument("--role", required=True, type=str.lower, choices=ROLES)
    actions.add_parser("list", help="list names, roles and last use")
    actions.add_parser("revoke", help="end one at once").add_argument("name", metavar="NAME", help="its name or id")
    actions.add_parser("clear", help="forget them all").add_argument("--confirm", action="store_true")


def run(home: Home, args: Namespace) -> None:
    actions = {"create": _create, "list": _list, "revoke": _revoke, "clear": _clear}
    with open_store(home) as store:
        actions[args.action](store, args)


def _create(store: Store, args: Namespace) -> None:
    is_first = not asks_for_tokens(store)
    made = create_token(store, args.name, args.role, actor=local_actor())
    if args.json:
        say_json(asdict(made))
        return
    say(f"✓ Created a token for {made.name} ({made.role}) in the {store.name}. It is shown only now:")
    say(f"\n  {made.token}\n")
    say("It signs in to the hub's pages. On a laptop, `chain remote set URL` asks for it.")
    if is_first:
        say("From now on every request to this hub needs a token, on loopback too.")


def _list(store: Store, args: Namespace) -> None:
    rows = list_tokens(store)
    if args.json:
        say_json([asdict(row) for row in rows])
    elif rows:
        cells = []
        for row in rows:
            role = "revoked" if row.revoked_at else row.role
            used = row.used_at or "never"
            cells.append((row.id, role, row.created_at[:10], used[:10], row.name))
        say_table(("Id", "Role", "Created", "Used", "Name"), cells)
    else:
        say(f"The {store.name} has no tokens. `chain token create NAME --role admin` makes the first.")


def _revoke(store: Store, args: Namespace) -> None:
    row = revoke_token(store, args.name, actor=local_actor())
    if args.json:
        say_json(asdict(row))
    else:
        say(f"✓ Revoked the token of {row.name}, and ended its browser sessions.")


def _clear(store: Store, args: Namespace) -> None:
    confirmed = args.confirm
    if not confirmed and not args.json:
        confirmed = confirm("End every token, and let anyone on this machine use the hub?")
    if not confirmed:
        raise Refused("not_confirmed", "This would end every token, so nothing was changed.", "Add --confirm.")
    cleared = clear_tokens(store, actor=local_actor())
    if args.json:
        say_json({"cleared": cleared})
    else:
        say(f"✓ Removed {counted(cleared, 'token')}. The hub now answers only on this machine.")
