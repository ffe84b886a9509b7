"""Create what the home lacks, and fetch the embedding model. Nothing is overwritten.

Examples:
  chain init
  chain init --no-model     search and delivery then run on words alone
"""

from argparse import ArgumentParser, Namespace

from hub.cli.output import say, say_json
from hub.home.paths import Home, with_tilde
from hub.home.scaffold import init_home


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--no-model", action="store_true", help="do not fetch the embedding model")


def run(home: Home, args: Namespace) -> None:
    created = init_home(home)
    has_model = False
    if not args.no_model:
        from hub.cli.commands.model import pull_or_warn

        has_model = pull_or_warn(home)
    if args.json:
        say_json({"home": home.root, "created": created, "model": has_model})
        return
    say(f"✓ Your home is ready at {with_tilde(home.root)}.")
    if created:
        say("  Next: `chain setup` connects your agents, and `chain memory init` links the project that you are in.")
