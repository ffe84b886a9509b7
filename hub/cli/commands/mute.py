"""Lift a learning on this machine for a while: it is not pushed, and as a guard it stops nothing.

Without an id, it lists what is muted.

Examples:
  chain mute L-7k2m9q
  chain mute L-7k2m9q --for 2d
  chain mute L-7k2m9q --off
"""

from argparse import ArgumentParser, Namespace

from hub.cli.output import say, say_json
from hub.delivery.mutes import mute, muted, parse_duration
from hub.delivery.table import rule_key
from hub.errors import Invalid
from hub.home.clock import iso
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import shorten
from hub.knowledge.index import open_index


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="a learning's id, or the start of it")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--for", dest="duration", metavar="TIME", help="such as 30m, 8h or 2d (default: 1h)")
    how.add_argument("--off", action="store_true", help="end the mute now")


def run(home: Home, args: Namespace) -> None:
    if not args.ids:
        if args.off or args.duration:
            raise Invalid("missing_id", "No learning was named.", "Give its id; `chain mute` lists the muted ones.")
        _list(home, args)
        return
    seconds = 0 if args.off else parse_duration("1h" if args.duration is None else args.duration)
    with open_index(home, place=locate(home), sidecars=False) as index:
        learnings = [index.get(typed) for typed in args.ids]
    rows = []
    for learning in learnings:
        until = iso(mute(home, rule_key(learning), seconds))
        rows.append({"id": learning.id, "summary": learning.summary, "until": None if args.off else until})
        if not args.json:
            state = "is in force again" if args.off else f"is muted on this machine until {_minute(until)}"
            say(f"✓ {learning.id} {state}: {shorten(learning.summary, 80)}")
    if args.json:
        say_json(rows[0] if len(rows) == 1 else rows)


def _list(home: Home, args: Namespace) -> None:
    rows = [{"id": key, "until": iso(end)} for key, end in sorted(muted(home).items(), key=lambda item: item[1])]
    if args.json:
        say_json(rows)
    else:
        say("\n".join(f"{row['id']}  until {_minute(row['until'])}" for row in rows) or "No learning is muted.")


def _minute(moment: str) -> str:
    return f"{moment[:10]} {moment[11:16]} UTC"
