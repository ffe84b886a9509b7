"""List the captures that wait, oldest first, and say which look like noise.

Examples:
  chain inbox
  chain inbox --project shop --json
  chain inbox --delete C-4f8a     take one out; it is kept in a backup
  chain inbox --clean-up          take out the noise, then distill and generate
  chain inbox --restore           take back the last of those two
  chain inbox --restore cleanup   take back the last cleanup, not a deletion
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from hub.cli.display import say_table
from hub.cli.output import say, say_json, warn
from hub.home.paths import Home
from hub.home.text import counted
from hub.inbox.batches import read_inbox
from hub.pipeline.intake.noise import inbox_rows


def configure(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--project", metavar="NAME", help="only this project's")
    action.add_argument("--delete", nargs="+", metavar="ID", help="take these captures out")
    action.add_argument("--clean-up", action="store_true", help="take out the noise, distill and generate")
    restoring = "bring back the last captures taken out, or those of the last cleanup"
    action.add_argument("--restore", nargs="?", const="last", choices=("last", "cleanup"), help=restoring)


def run(home: Home, args: Namespace) -> None:
    if args.delete or args.clean_up or args.restore:
        counts = _tidy(home, args)
        if args.json:
            say_json(counts)
        else:
            done = ", ".join(f"{name} {count}" for name, count in counts.items())
            say(f"✓ {done.capitalize()}.")
        return
    rows = inbox_rows(home, args.project)
    for bad in read_inbox(home).bad[:20]:
        warn(f"Inbox line {bad.line} will be set aside. {bad.cause}")
    if args.json:
        say_json(rows)
    elif rows:
        say_table(("Id", "Event", "Project", "Summary"), map(_cells, rows))
        say(f"\n{counted(len(rows), 'capture')}. `chain review` turns them into proposals.")
    else:
        say("The inbox is empty. `chain capture` or `chain scan` fills it.")


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    summary = row["summary"]
    if row["noise"]:
        summary += f"  [noise: {row['noise']}]"
    return row["id"], row["event"], row.get("repo_hint", "hub-wide"), summary


def _tidy(home: Home, args: Namespace) -> dict[str, int]:
    from hub.pipeline.intake.runs import clean_up
    from hub.pipeline.intake.triage import delete_captures, restore_cleanup
    from hub.pipeline.proposals.activity import local_actor
    from hub.store.database import open_store

    with open_store(home) as store:
        if args.delete:
            return {"deleted": delete_captures(store, args.delete, actor=local_actor())}
        if args.restore:
            return {"restored": restore_cleanup(store, actor=local_actor(), or_deletion=args.restore == "last")}
        done = clean_up(store, actor=local_actor())
        return {"deleted": done.deleted, "distilled": done.distilled, "generated": done.generated}
