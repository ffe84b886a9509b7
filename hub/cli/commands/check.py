"""Hold a diff to the `file` and `content` clauses of the rules here, and exit 1 on a breach. `remind` only warns.

It reads the working tree, with untracked files, unless told otherwise. It needs no home: the notes in the repository
are enough. The commit trailer `Chain-Allow: ID` waives a rule for that commit.

Examples:
  chain check
  chain check --staged
  chain check --base origin/main --format github
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from hub.cli.output import say, say_json, warn
from hub.delivery.diffs import reports
from hub.delivery.diffs.repository import find_root
from hub.delivery.diffs.verdict import Verdict, check_branch, check_staged, check_working_tree
from hub.home.paths import Home

_FORMATS = ("text", "json", "github", "sarif")


def configure(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--staged", action="store_true", help="what the next commit would change")
    what.add_argument("--base", metavar="REF", help="what the commits since REF have changed; REF's rules hold too")
    what.add_argument("--message", metavar="FILE", help="as --staged, with the trailers of this commit message")
    parser.add_argument("--format", type=str.lower, choices=_FORMATS, help="default: text")


def run(home: Home, args: Namespace) -> int:
    verdict = _verdict(home, args)
    form = args.format or ("json" if args.json else "text")
    try:
        _report(verdict, form)
        if form == "text" and _is_idle(verdict, args):
            say("Nothing has changed since the last commit. To check a branch's commits: chain check --base REF")
        sys.stdout.flush()
    except BrokenPipeError:  # piped into `head`, which must not turn a breach into a pass
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return int(any(violation.fails for violation in verdict.violations))


def _verdict(home: Home, args: Namespace) -> Verdict:
    root = find_root(".")
    if args.base is not None:
        return check_branch(home, root, args.base)
    if args.message is not None:
        with open(args.message, "rb") as file:
            return check_staged(home, root, file.read())
    return check_staged(home, root) if args.staged else check_working_tree(home, root)


def _is_idle(verdict: Verdict, args: Namespace) -> bool:
    """Whether it read a clean working tree, which passes whatever has been committed."""
    reads_working_tree = args.base is None and args.message is None and not args.staged
    return reads_working_tree and bool(verdict.rules) and not verdict.files


def _report(verdict: Verdict, form: str) -> None:
    if form == "github":
        say("\n".join(reports.github_lines(verdict)))
        return
    for warning in verdict.warnings:
        warn(f"Warning: {warning}")
    if form == "text":
        say("\n".join(reports.text_lines(verdict)))
        return
    say_json(reports.sarif(verdict) if form == "sarif" else reports.rows(verdict))
    warn(reports.tally(verdict))
