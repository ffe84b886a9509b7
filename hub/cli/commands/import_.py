"""Take over the records of pi-learnings, and link their repository. Running it twice changes nothing.

Pending records become proposals, rejected ones are remembered, and applied ones become learnings without a second line.

Examples:
  chain import pi
  chain import pi ~/code/billing-api
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json, warn
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted
from hub.pipeline.intake.import_pi import import_pi
from hub.pipeline.proposals.activity import local_actor
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("tool", choices=("pi",))
    parser.add_argument("folder", nargs="?", metavar="DIR", help="the folder that holds .pi (default: this project)")


def run(home: Home, args: Namespace) -> int:
    with open_store(home) as store:
        imported = import_pi(store, _folder(home, args.folder), actor=local_actor())
    for problem in imported.problems:
        warn(f"✗ {problem}")
    if args.json:
        say_json(asdict(imported))
    else:
        say(
            f"✓ Imported {counted(imported.applied, 'learning')}, {counted(imported.pending, 'proposal')} and "
            f"{counted(imported.rejected, 'rejection')}; {imported.unchanged} known already."
        )
    return int(bool(imported.problems))


def _folder(home: Home, given: str | None) -> str:
    if given:
        path = os.path.abspath(os.path.expanduser(given))
        return path.removesuffix("/learnings").removesuffix("/.pi")
    checkout = locate(home).checkout
    return checkout.root if checkout and not os.path.isdir(".pi") else os.getcwd()
