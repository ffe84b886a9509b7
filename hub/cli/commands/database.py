"""Show which database the hub uses, or move its SQLite database into an empty PostgreSQL one.

A move copies every table in one transaction and commits only if the counts agree. The old file is kept as
hub.db.moved, and the home's other files stay where they are. Stop the hub first.

Examples:
  chain database
  CHAIN_DATABASE_URL=postgresql://chain@db.example.com/chain chain database move
"""

import os
from argparse import ArgumentParser, Namespace

from sqlmodel import col, func, select

from hub.cli.display import say_table
from hub.cli.output import say, say_json, warn
from hub.cli.progress import progress_bar
from hub.home import layout
from hub.home.destinations import DESTINATIONS, LOCAL_ONLY
from hub.home.paths import Home, with_tilde
from hub.home.text import counted
from hub.pipeline.proposals.lifecycle import OPEN
from hub.store.database import Store, open_store
from hub.store.migrate import known_revisions
from hub.store.tables import Proposal
from hub.team.moving import move_to_postgres, row_counts


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")
    actions.add_parser("show", help="migrate it if need be, and count its rows")
    move = actions.add_parser("move", help="move the SQLite database to PostgreSQL", description=__doc__)
    move.add_argument("url", nargs="?", metavar="URL", help="default: CHAIN_DATABASE_URL")


def run(home: Home, args: Namespace) -> None:
    moving = args.action == "move"
    url = getattr(args, "url", None)
    if moving:
        with progress_bar("Moving") as progress:
            move_to_postgres(home, url, progress)
    with open_store(home, url) as store:
        with store.reading() as session:
            rows = row_counts(session.connection())
        if store.is_team:
            _warn_of_local_destinations(store)
    if args.json:
        say_json({"database": store.engine.name, "schema": known_revisions()[-1], "rows": rows, "moved": moving})
        return
    say(f"✓ Moved to the {store.name}. Every count agrees." if moving else f"The hub uses the {store.name}.")
    say_table(("Rows", "Table"), ((f"{count:,}", name) for name, count in rows.items()))
    if moving:
        say(f"The old file is kept as {with_tilde(layout.MOVED_DATABASE.path(home))}.")
        if url and url != os.environ.get("CHAIN_DATABASE_URL"):
            say("Set CHAIN_DATABASE_URL to that URL for `chain hub` and every other command.")


def _warn_of_local_destinations(store: Store) -> None:
    """Warn of waiting proposals whose destination a team hub cannot write."""
    query = select(func.count()).where(col(Proposal.status).in_(OPEN), col(Proposal.destination).in_(LOCAL_ONLY))
    with store.reading() as session:
        stuck = session.exec(query).one()
    if stuck:
        local = " or ".join(f"`{name}`" for name in LOCAL_ONLY)
        others = " or ".join(name for name in DESTINATIONS if name not in LOCAL_ONLY)
        warn(f"Warning: {local} is the destination of {counted(stuck, 'proposal')}. Choose {others}.")
