"""Make Chain's lines agree with the notes, and resolve a merge conflict that holds only those lines.

It adds missing lines, and removes second copies and the lines of learnings that are out of use. What a person wrote
or edited stays. It exits 1 if a conflict or a broken note is left.

Examples:
  chain rebuild             this repository and the home
  chain rebuild AGENTS.md --dry-run
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.write.rebuild import Rebuilt, rebuild
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="only these; a global file has to be named")
    parser.add_argument("--dry-run", action="store_true", help="show the diff, and write nothing")


def run(home: Home, args: Namespace) -> int:
    with open_store(home) as store:
        result = rebuild(store, args.files, dry_run=args.dry_run, place=locate(home))
    if args.json:
        say_json(asdict(result))
    else:
        _report(result, args.dry_run)
    return int(bool(result.failures))


def _report(result: Rebuilt, dry_run: bool) -> None:
    if result.diff:
        say(result.diff.rstrip("\n"))
    for message in (*result.kept, *result.failures):
        say(message)
    if dry_run:
        say("Nothing was written.")
    elif result.resolved:
        say(f"Resolved the conflict. Finish the merge with `git add {' '.join(result.resolved)}`, and commit.")
    elif result.changed:
        say(f"Rebuilt {', '.join(result.changed)}.")
    elif not result.failures:
        say("There is nothing to rebuild.")
