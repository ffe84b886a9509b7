"""Print the learnings that apply here, as a block to put before any agent's prompt. Prints nothing if none does.

Without a prompt, path, command or tag, it prints the lessons that open a session.

Examples:
  chain recall --prompt "Add a refund endpoint"
  chain recall --path migrations/0042_refunds.sql --command "npm install" --json
  chain recall --start --prompt "$TASK" --session "$RUN_ID"
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from hub.cli.output import say, say_json, warn
from hub.cli.progress import progress_bar
from hub.delivery.recall import block, recall
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.knowledge.embedding import model_folder


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--prompt", metavar="TEXT", help="what the agent is asked to do")
    add("--path", dest="paths", action="append", default=[], metavar="PATH", help="a file to be touched (repeatable)")
    add("--command", metavar="LINE", help="a shell line to be run")
    add("--tag", dest="tags", action="append", default=[], metavar="TAG", help="a subject (repeatable)")
    add("--start", action="store_true", help="add the lessons that open a session")
    add("--session", metavar="ID", help="give each learning once to this session, and count it as delivered")


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    with progress_bar("Reading new notes") as progress:
        rows = recall(
            home,
            place,
            prompt=args.prompt or "",
            paths=args.paths,
            command=args.command or "",
            tags=args.tags,
            start=args.start or not _has_subject(args),
            session=args.session,
            cwd=os.getcwd() if place.checkout else None,
            progress=progress,
        )
    if args.json:
        say_json(rows)
    elif rows:
        say(block(rows))
    elif sys.stderr.isatty():
        _explain_silence(place)
    if args.prompt and not model_folder(home):
        warn("Matched on words alone. `chain model pull` fetches the model that matches by meaning.")


def _has_subject(args: Namespace) -> bool:
    return args.prompt is not None or args.command is not None or bool(args.paths or args.tags)


def _explain_silence(place: Place) -> None:
    message = "No learning applies."
    if place.checkout and not place.project:
        message += " This project is not linked: see `chain memory init`."
    warn(message)
