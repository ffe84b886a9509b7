"""Make a proposal's captures evidence for a related proposal or learning, instead of a rule of their own.

Examples:
  chain merge P-7k2m              into its closest related rule
  chain merge P-7k2m L-4f8a
"""

from argparse import ArgumentParser, Namespace

from hub.cli.proposals import report
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.merge import merge
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("into", nargs="?", metavar="INTO")


def run(home: Home, args: Namespace) -> None:
    with open_store(home) as store:
        holder = merge(store, args.id, args.into, actor=local_actor(), place=locate(home))
        report(
            store, holder, args, f"Merged. The evidence is now with {holder}. `chain undo {args.id}` takes that back."
        )
