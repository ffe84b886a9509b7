"""Show corrections and repeats by week, the queue's age, what learnings cost, and which rules help or fail.

With an id, it shows that learning's record.

Examples:
  chain stats
  chain stats --project shop --weeks 26
  chain stats L-7k2m
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict

from hub.cli.display import say_table
from hub.cli.knowledge import index_here
from hub.cli.output import say, say_json
from hub.curation.record import Record, read_records
from hub.curation.stats import MOST_WEEKS, Stats, WeekCounts, read_stats
from hub.delivery.stale_marks import mark_stale
from hub.home.paths import Home
from hub.home.projects import find_project
from hub.home.text import counted, shorten
from hub.store.database import open_store

_BAR_WIDTH = 30


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a learning")
    parser.add_argument("--project", metavar="NAME")
    parser.add_argument("--weeks", type=_weeks, default=12, help="default: 12")


def run(home: Home, args: Namespace) -> None:
    project = find_project(home, args.project) if args.project else None
    with open_store(home) as store, index_here(home) as index:
        mark_stale(index)
        if args.id is not None:
            record, *earlier = read_records(store, index, args.id)
            if args.json:
                say_json(asdict(record) | {"earlier": [asdict(each) for each in earlier]})
            else:
                _say_record(record, earlier)
            return
        stats = read_stats(store, index, project=project, weeks=args.weeks)
    if args.json:
        say_json(asdict(stats))
    else:
        _say_stats(stats)


def _say_stats(stats: Stats) -> None:
    totals, queue = stats.totals, stats.queue
    age = f"; the oldest for {queue.oldest_days:g} days, the median for {queue.median_days:g}" if queue.waiting else ""
    tokens = f"about {totals.tokens_per_session:,} a session, in " if totals.sessions else ""
    facts = {
        "Corrections": f"{totals.corrections:,}, of which {counted(totals.repeats, 'repeat')}",
        "Delivered": f"{counted(totals.delivered, 'time')}; {counted(totals.blocked, 'command')} stopped",
        "Tokens": f"{tokens}{counted(totals.sessions, 'session')}",
        "In force": f"{counted(stats.active, 'learning')}, {stats.stale:,} stale",
        "Waiting": f"{counted(queue.waiting, 'proposal')}{age}",
        "Not counted": queue.inbox and f"{counted(queue.inbox, 'capture')} in the inbox; `chain review` takes them",
    }
    say(f"{stats.project or 'All projects'}, last {counted(len(stats.weeks), 'week')}\n")
    for label, text in facts.items():
        if text:
            say(f"  {label:<13}{text}")
    if totals.corrections:
        say()
        most = max(week.corrections for week in stats.weeks)
        rows = ((week.monday, week.corrections, week.repeats, _bar(week, most)) for week in stats.weeks)
        say_table(("Week of", "Corrections", "Repeats", "█ repeat  ░ new"), rows)
    for title, records in (("Signs of help", stats.helping), ("Repeated since approval", stats.failing)):
        if records:
            say(f"\n{title}")
            _say_records(records)
    if stats.failing or stats.stale:
        say("\n`chain audit` proposes fixes.")


def _bar(week: WeekCounts, most: int) -> str:
    whole, repeats = (-(-count * min(most, _BAR_WIDTH) // most) for count in (week.corrections, week.repeats))
    return "█" * repeats + "░" * (whole - repeats)


def _say_records(records: list[Record]) -> None:
    rows = ((r.ref, r.delivered, r.blocked, r.votes, r.repeated.total, shorten(r.summary, 80)) for r in records)
    say_table(("Id", "Delivered", "Stopped", "Votes", "Repeats", "Rule"), rows)


def _say_record(record: Record, earlier: list[Record]) -> None:
    again = record.repeated
    split = f": {again.delivered:,} though delivered, {again.not_delivered:,} not delivered, {again.unknown:,} unknown"
    facts = {
        "Since": (record.since or "unknown")[:10],
        "Delivered": counted(record.delivered, "time"),
        "Opened": counted(record.opened, "time"),
        "Stopped": counted(record.blocked, "command"),
        "Votes": f"{record.votes:,}" + (f", worth {record.vote_weight:.2f} now" if record.votes else ""),
        "Repeated": counted(again.total, "time") + (split if again.total else ""),
        "Last match": (record.last_matched or "never")[:10],
        "Replaced by": record.superseded_by,
    }
    say(f"{record.ref}  {record.status} · {record.project or 'hub-wide'}\n\n  {record.summary}\n")
    for label, text in facts.items():
        if text:
            say(f"  {label:<13}{text}")
    if earlier:
        say("\nEarlier versions")
        _say_records(earlier)


def _weeks(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MOST_WEEKS:
        raise ArgumentTypeError(f"give a number from 1 to {MOST_WEEKS}")
    return int(text)
