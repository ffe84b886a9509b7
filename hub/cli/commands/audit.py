"""Find rules that are stale, repeated, in conflict, written twice, too broad or unused, and files over their budget.

It covers learnings and the rules in your own files, such as AGENTS.md. Each fix is proposed once, for you to review.
With --check nothing is proposed, and any finding makes it exit 1. That covers the repository that it runs in, and needs
no home there.

Examples:
  chain audit
  chain audit --check
  chain audit --check --skip too-broad --budget 16000
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.knowledge import late_bar, name_unreadable
from hub.cli.output import say, say_json, warn
from hub.curation.audit import MOST_PROPOSED, AuditRow, audit, audit_repository
from hub.curation.finding import KINDS
from hub.errors import Invalid, Refused
from hub.home.git import ask_git
from hub.home.paths import Home, repo_notes
from hub.home.progress import Progress
from hub.home.projects import Place, find_project, locate
from hub.home.settings import settings_or_defaults
from hub.home.text import counted, one_line, shorten
from hub.knowledge.on_file.places import places_in
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.proposals.lifecycle import word_for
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
    """Audit the repository here if no project stands for it, and then the home."""
    place = locate(home)
    project = place.project if args.check else None
    if args.project:
        project = find_project(home, args.project)
    has_home = os.path.isdir(home.root)
    rows = []
    root = _unlinked_repository(place, args)
    if root:
        budget = args.budget
        if budget is None:
            budget = settings_or_defaults(home)["audit.instructionFileBytes"]
        rows = audit_repository(root, skip=args.skip, budget=budget, progress=progress, on_read=name_unreadable)
        if rows and not args.check:
            warn("This repository is not linked, so no fix is proposed for it. Run `chain start` here first.")
        if args.check or not has_home:
            return rows
    if not has_home:
        cause = f"There is nothing to audit: no home at {home.root}, and no rules in a repository here."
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


def _unlinked_repository(place: Place, args: Namespace) -> str | None:
    """Return the root of the repository here if it must be audited apart from the home.

    With --check, refuse any repository that git cannot read, since it would pass unseen.
    """
    if args.project or place.checkout is None or not place.checkout.is_git:
        return None
    root = place.checkout.root
    if args.check and ask_git(root, "rev-parse", "--git-dir") is None:
        remedy = "Run `git status` there to see why. In a container it often needs `safe.directory`."
        raise Refused("git_failed", f"Git cannot read {root}, so nothing was checked.", remedy)
    if place.project:
        return None
    return root if args.check or os.path.isdir(repo_notes(root)) or places_in(root) else None


def _say_rows(rows: list[AuditRow]) -> None:
    if not rows:
        say("✓ No findings.")
        return
    new = 0
    for row in rows:
        _say_row(row)
        new += sum(proposal.is_new for proposal in row.proposals)
    tally = f"{counted(len(rows), 'finding')}."
    if new:
        them = "it" if new == 1 else "them"
        tally += f" {counted(new, 'new proposal')}: `chain review` shows {them}."
    if new >= MOST_PROPOSED:
        tally += " The next run proposes more."
    say(tally)


def _say_row(row: AuditRow) -> None:
    about = [row.id, row.project]
    if row.source not in (None, "chain"):
        about.append(f"{row.source}, read-only")
    say(f"{row.finding:<12} {' · '.join(filter(None, about))}")
    indent = " " * 13
    if row.summary:
        say(f"{indent}“{shorten(one_line(row.summary), 100)}”")
    if row.detail:
        say(indent + row.detail)
    if row.fix:
        say(f"{indent}→ {row.fix}{_proposals_in_brackets(row)}")
    say()


def _proposals_in_brackets(row: AuditRow) -> str:
    named = []
    for proposal in row.proposals[:3]:
        state = "new" if proposal.is_new else word_for(proposal.status)
        named.append(f"{proposal.id}, {state}")
    if len(row.proposals) > 3:
        named.append("…")
    return f" ({', '.join(named)})" if named else ""
