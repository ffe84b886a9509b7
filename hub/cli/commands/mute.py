"""Lift a learning on this machine for a while: it is not pushed, and its check stops nothing.

Without an id, it lists what is muted.

Examples:
  chain mute L-7k2m9q
  chain mute L-7k2m9q --for 2d
  chain mute L-7k2m9q --off
"""

from argparse import ArgumentParser, Namespace

from hub.cli.output import say, say_json
from hub.curation.muting import mute_learning
from hub.delivery.mutes import muted, parse_duration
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
    if args.ids:
        _mute(home, args)
    elif args.off or args.duration:
        raise Invalid("missing_id", "No learning was named.", "Give its id; `chain mute` lists the muted ones.")
    else:
        _list(home, args)


def _mute(home: Home, args: Namespace) -> None:
    duration = "1h" if args.duration is None else args.duration
    seconds = 0 if args.off else parse_duration(duration)
    with open_index(home, place=locate(home), sidecars=False) as index:
        learnings = [index.get(typed) for typed in args.ids]
    rows = []
    for learning in learnings:
        end = mute_learning(home, learning, seconds)
        until = None if args.off else iso(end)
        rows.append({"id": learning.id, "summary": learning.summary, "until": until})
        if not args.json:
            state = f"is muted on this machine until {_minute(until)}" if until else "is in force again"
            say(f"✓ {learning.id} {state}: {shorten(learning.summary, 80)}")
    if args.json:
        say_json(rows[0] if len(rows) == 1 else rows)


def _list(home: Home, args: Namespace) -> None:
    ends = muted(home)
    soonest_first = sorted(ends, key=lambda key: ends[key])
    rows = [{"id": key, "until": iso(ends[key])} for key in soonest_first]
    if args.json:
        say_json(rows)
        return
    for row in rows:
        say(f"{row['id']}  until {_minute(row['until'])}")
    if not rows:
        say("No learning is muted.")


def _minute(moment: str) -> str:
    return f"{moment[:10]} {moment[11:16]} UTC"
