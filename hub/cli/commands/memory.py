"""Link the current project, so that its lessons can be written and delivered. Writes only in the home.

Examples:
  chain memory init
  chain memory init --name shop --destination repo --agents-file docs/AGENTS.md
  chain memory init --same-as shop     this checkout is that linked project
  chain memory join shop shop-1a2b3c   two linked projects are one
  chain memory unlink shop             its rules stop, until you link it again
  chain memory list
"""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from hub.cli.identity import add_identity_flags, settle_identity
from hub.cli.output import interactive, say, say_json
from hub.errors import NotFound
from hub.home.destinations import IN_PROJECT, REPO
from hub.home.paths import Home, with_tilde
from hub.home.projects import Project, linked_checkout, list_projects, locate
from hub.pipeline.destinations.linking import join_records, link_by_tag, link_checkout, unlink


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    init = actions.add_parser("init", help="link the current project", description=__doc__)
    init.add_argument("--name", help="what to call it (default: its folder's name)")
    init.add_argument("--destination", choices=IN_PROJECT, help="where its lessons go by default")
    init.add_argument("--agents-file", metavar="PATH", help="its instruction file (default: AGENTS.md)")
    add_identity_flags(init)
    link = actions.add_parser("link", help="link a project by its tag alone, without a checkout")
    link.add_argument("name")
    join = actions.add_parser("join", help="make two linked projects one; every lesson of both is kept")
    join.add_argument("kept", metavar="PROJECT", help="the one whose name and settings stay")
    join.add_argument("other", metavar="OTHER", help="the other one, by name or id, or `.` for this one")
    undo = actions.add_parser("unlink", help="stop delivering a project's rules; no file is removed")
    undo.add_argument("project", nargs="?", default=".", metavar="PROJECT", help="its name or id (default: this one)")
    actions.add_parser("list", help="list the linked projects")


def run(home: Home, args: Namespace) -> None:
    if args.action == "list":
        _list(home, args)
        return
    if args.action == "link":
        project = link_by_tag(home, args.name)
    elif args.action == "unlink":
        project = unlink(home, _meant(home, args.project))
    elif args.action == "join":
        project = join_records(home, _meant(home, args.kept), _meant(home, args.other))
    else:
        settle_identity(home, args, may_ask=interactive() and not args.json)
        project = link_checkout(home, os.getcwd(), args.name, args.destination, args.agents_file)
    if args.json:
        say_json(_row(home, project))
    elif args.action == "unlink":
        say(f"✓ Unlinked {project.name}. Chain no longer delivers or enforces its rules for agents.")
        say("  Lines in its instruction files stay. `chain start` in its folder brings everything back.")
    elif args.action == "join":
        say(f"✓ Joined. {project.name} has the lessons and the checkouts of both.")
    elif project.destination == REPO.name:
        say(f"✓ Linked {project.name}. Its lessons go to the repository, for you to commit.")
    else:
        say(f"✓ Linked {project.name}. Its memory is in {with_tilde(project.folder(home))}.")


def _meant(home: Home, name: str) -> str:
    if name != ".":
        return name
    here = locate(home).project
    if here is None:
        raise NotFound("unknown_project", "No project is linked here.", "Name one; `chain memory list` has them.")
    return here.id


def _list(home: Home, args: Namespace) -> None:
    rows = [_row(home, project) for project in list_projects(home)]
    if args.json:
        say_json(rows)
    elif rows:
        from hub.cli.display import say_table

        say_table(("Name", "Id", "Checkout"), ((row["name"], ", ".join(row["ids"]), row["checkout"]) for row in rows))
    else:
        say("No project is linked. Run `chain start` in one.")


def _row(home: Home, project: Project) -> dict[str, Any]:
    shown = ("id", "name", "keys", "destination", "agents_file", "ids")
    return {name: getattr(project, name) for name in shown} | {"checkout": linked_checkout(home, project)}
