"""Write approved proposals to their destinations. It goes on past a failure, and exits 1 if there was one.

Examples:
  chain apply             all that are approved
  chain apply P-7k2m
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_outcomes
from hub.errors import Invalid
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.write.apply import apply
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID")
    parser.add_argument("--digest", help="refuse unless it still has this digest")


def run(home: Home, args: Namespace) -> int:
    if args.digest and len(args.ids) != 1:
        raise Invalid("one_at_a_time", "--digest is about one proposal.", "Give one id.")
    seen = dict.fromkeys(args.ids, args.digest)
    with open_store(home) as store, progress_bar("Applying") as progress:
        result = apply(store, args.ids or None, actor=local_actor(), seen=seen, place=locate(home), progress=progress)
    say_outcomes(result.outcomes, failures_only=args.json)
    failed = len(result.outcomes) - result.applied
    if args.json:
        say_json(asdict(result) | {"applied": result.applied, "failed": failed})
    elif not result.outcomes:
        say("Nothing is approved, so nothing was written. `chain review` shows what waits.")
    return int(failed > 0)
