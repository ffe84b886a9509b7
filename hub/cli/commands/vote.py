"""Say that a learning helped, so that it ranks higher. A task gives a learning one vote, which halves in 180 days.

Examples:
  chain vote L-7k2m
  chain vote L-7k2m --task PR-412
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.clients.registry import session_from_environment
from hub.curation.votes import vote
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted
from hub.pipeline.proposals.activity import local_actor


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--task", metavar="REF", default="", help="default: the agent's session, else today")


def run(home: Home, args: Namespace) -> None:
    session = session_from_environment()
    cast = vote(home, args.id, voter=local_actor(), task=args.task, session=session, place=locate(home))
    if args.json:
        say_json(asdict(cast))
    elif cast.queued:
        say(f"✓ Voted for {cast.id}. The next `chain sync` takes it to the team hub.")
    elif cast.counted:
        say(f"✓ Voted for {cast.id}, which has {counted(cast.votes, 'vote')}.")
    else:
        say(f"{cast.id} has the vote of “{cast.task}” already. --task names another task.")
