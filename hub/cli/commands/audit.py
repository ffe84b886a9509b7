"""Find learnings that are stale, repeated, in conflict, too broad or unused, and instruction files over their budget.

Each fix is proposed once, for you to review. With --check nothing is proposed, and any finding makes it exit 1. That
covers the repository that it runs in, and needs no home there.

Examples:
  chain audit
  chain audit --check
  chain audit --check --skip too-broad --budget 16000
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.knowledge import late_bar, name_unreadable
from hub.cli.output import say, say_json
from hub.curation.audit import MOST_PROPOSED, AuditRow, audit, audit_repository
from hub.curation.finding import KINDS
from hub.errors import Invalid, Refused
from hub.home.git import ask_git
from hub.home.paths import Home, repo_notes
from hub.home.progress import Progress
from hub.home.projects import find_project, locate
from hub.home.settings import settings_or_defaults
from hub.home.text import counted, one_line, shorten
from hub.pipeline.proposals.activity import local_actor
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="propose nothing, and exit 1 on findings")
    parser.add_argument("--project", metavar="NAME", help="only this project's learnings and the hub-wide ones")
    parser.add_argument(
        "--skip", action="append", default=[], type=str.lower, choices=KINDS, metavar="FINDING", help=", ".join(KINDS)
    )
    parser.add_argument("--budget", type=int, metavar="BYTES", help="in place of audit.instructionFileBytes")


def run(home: Home, args: Namespace) -> int:
    if args.budget is not None and args.budget < 0:
        raise Invalid("invalid_budget", "A budget cannot be negative.", "Give a number of bytes, or 0 for none.")
    with late_bar("Comparing rules") as progress:
        rows = _rows(home, args, progress)
    if args.json:
        say_json([asdict(row) for row in rows])
    else:
        _say_rows(rows)
    return int(args.check and bool(rows))


def _rows(home: Home, args: Namespace, progress: Progress) -> list[AuditRow]:
    place = locate(home)
    project = find_project(home, args.project) if args.project else place.project if args.check else None
    checkout = place.checkout if place.checkout and place.checkout.is_git and not args.project else None
    if args.check and checkout and ask_git(checkout.root, "rev-parse", "--git-dir") is None:
        remedy = "Run `git status` there to see why. In a container it often needs `safe.directory`."
        raise Refused("git_failed", f"Git cannot read {checkout.root}, so nothing was checked.", remedy)
    rows = []
    if checkout and not place.project and (args.check or os.path.isdir(repo_notes(checkout.root))):
        budget = settings_or_defaults(home)["audit.instructionFileBytes"] if args.budget is None else args.budget
        rows = audit_repository(
            checkout.root, skip=args.skip, budget=budget, progress=progress, on_read=name_unreadable
        )
        if args.check or not os.path.isdir(home.root):
            return rows
    if not os.path.isdir(home.root):
        cause = f"There is nothing to audit: no home at {home.root}, and no notes in a repository here."
        raise Refused("nothing_to_audit", cause, "Run it in a git repository, or run `chain init`.")
    with open_store(home) as store:
        return rows + audit(
            store,
            actor=local_actor(),
            place=place,
            propose=not args.check,
            project=project,
            skip=args.skip,
            budget=args.budget,
            progress=progress,
            on_read=name_unreadable,
        )


def _say_rows(rows: list[AuditRow]) -> None:
    for row in rows:
        source = f"{row.source}, read-only" if row.source not in (None, "chain") else None
        say(f"{row.finding:<12} {' · '.join(filter(None, (row.id, row.project, source)))}")
        proposals = ", ".join(f"{each.id}, {'new' if each.is_new else each.status}" for each in row.proposals[:3])
        fix = row.fix and f"→ {row.fix}" + (f" ({proposals}{', …' * (len(row.proposals) > 3)})" if proposals else "")
        for line in filter(None, (row.summary and f"“{shorten(one_line(row.summary), 100)}”", row.detail, fix)):
            say(f"{'':<12} {line}")
        say()
    new = sum(each.is_new for row in rows for each in row.proposals)
    more = " The next run proposes more." if new >= MOST_PROPOSED else ""
    proposed = f" {counted(new, 'new proposal')}: `chain review` shows {'it' if new == 1 else 'them'}.{more}"
    say(f"{counted(len(rows), 'finding')}.{proposed if new else ''}" if rows else "✓ No findings.")
