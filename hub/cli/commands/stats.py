"""Show corrections and repeats by week, the queue's age, what learnings cost, and which rules stop, help or fail.

With an id, it shows that learning's record.

Examples:
  chain stats
  chain stats --project shop --weeks 26
  chain stats L-7k2m
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from itertools import dropwhile
from math import ceil

from hub.cli.display import say_table
from hub.cli.knowledge import index_here
from hub.cli.output import say, say_facts, say_json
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
    say(f"{stats.project or 'All projects'}, last {counted(len(stats.weeks), 'week')}\n")
    _say_totals(stats)
    if stats.totals.corrections:
        say()
        most = max(week.corrections for week in stats.weeks)
        weeks = dropwhile(lambda week: not week.corrections, stats.weeks)  # the time before the first says nothing
        rows = ((week.monday, week.corrections, week.repeats, _bar(week, most)) for week in weeks)
        say_table(("Week of", "Corrections", "Repeats", "█ repeat  ░ new"), rows)
    _say_stops(stats.stopping)
    _say_records("Signs of help", stats.helping)
    _say_records("Repeated since approval", stats.failing)
    if stats.failing or stats.stale:
        say("\n`chain audit` proposes fixes.")


def _say_totals(stats: Stats) -> None:
    totals = stats.totals
    queue = stats.queue
    tokens = "no session seen yet"
    if totals.sessions:
        tokens = f"about {totals.tokens_per_session:,} a session, in {counted(totals.sessions, 'session')}"
    waiting = counted(queue.waiting, "proposal")
    if queue.waiting:
        waiting += f"; the oldest for {queue.oldest_days:g} days, the median for {queue.median_days:g}"
    facts = {
        "Corrections": f"{totals.corrections:,}, of which {counted(totals.repeats, 'repeat')}",
        "Delivered": f"{counted(totals.delivered, 'time')}; {counted(totals.blocked, 'stop')}",
        "Tokens": tokens,
        "In force": f"{counted(stats.active, 'learning')}, {stats.stale:,} stale",
        "Waiting": waiting,
    }
    if queue.inbox:
        facts["Not counted"] = f"{counted(queue.inbox, 'capture')} in the inbox; `chain review` takes them"
    say_facts(facts)


def _bar(week: WeekCounts, most: int) -> str:
    width = min(most, _BAR_WIDTH)
    whole = ceil(week.corrections * width / most)
    repeats = ceil(week.repeats * width / most)
    return "█" * repeats + "░" * (whole - repeats)


def _say_records(title: str, records: list[Record]) -> None:
    if not records:
        return
    say(f"\n{title}")
    rows = []
    for record in records:
        rule = shorten(record.summary, 80)
        rows.append((record.ref, record.delivered, record.blocked, record.votes, record.repeated.total, rule))
    say_table(("Id", "Delivered", "Stopped", "Votes", "Repeats", "Rule"), rows)


def _say_stops(records: list[Record]) -> None:
    if not records:
        return
    say("\nStops by rule")
    rows = []
    for record in records:
        rows.append((record.ref, record.blocked, record.overridden, record.muted, shorten(record.summary, 80)))
    say_table(("Id", "Stopped", "Overridden", "Muted", "Rule"), rows)


def _say_record(record: Record, earlier: list[Record]) -> None:
    again = record.repeated
    repeated = counted(again.total, "time")
    if again.total:
        repeated += f": {again.delivered:,} though delivered, {again.not_delivered:,} not delivered"
        repeated += f", {again.unknown:,} unknown"
    if again.before_edit:
        repeated += f"; {again.before_edit:,} before its last edit"
    votes = f"{record.votes:,}"
    if record.votes:
        votes += f", worth {record.vote_weight:.2f} now"
    facts = {
        "Since": (record.since or "unknown")[:10],
        "Delivered": counted(record.delivered, "time"),
        "Opened": counted(record.opened, "time"),
        "Stopped": counted(record.blocked, "time"),
        "Overridden": record.overridden and counted(record.overridden, "time"),
        "Muted": record.muted and counted(record.muted, "time"),
        "Reminded": record.reminded and counted(record.reminded, "time"),
        "Votes": votes,
        "Repeated": repeated,
        "Last match": (record.last_matched or "never")[:10],
        "Replaced by": record.superseded_by,
    }
    say(f"{record.ref}  {record.status} · {record.project or 'hub-wide'}\n\n  {record.summary}\n")
    say_facts(facts)
    _say_records("Earlier versions", earlier)


def _weeks(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MOST_WEEKS:
        raise ArgumentTypeError(f"give a number from 1 to {MOST_WEEKS}")
    return int(text)
