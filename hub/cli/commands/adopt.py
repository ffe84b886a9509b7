"""Propose the rules in this repository's instruction files to which Chain can add something.

That is a check, or reach to your agents that do not load the file. The rules that were broken most come first.
Your files stay as they are. Running it again proposes nothing twice, and follows lines that you have changed.

Examples:
  chain adopt
  chain adopt --with claude       have a model suggest the checks
  chain adopt CLAUDE.md --all     every rule of one file
  chain adopt --dry-run           list the rules that Chain reads
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.adopting import adopt_with_progress, say_adoption
from hub.cli.display import say_table
from hub.cli.identity import add_identity_flags, settle_identity
from hub.cli.output import interactive, say, say_json, warn
from hub.cli.reviewing import review_these
from hub.clients.registry import EXAMPLE
from hub.errors import NotFound, Refused
from hub.home.paths import Home
from hub.home.projects import Project, locate
from hub.home.scaffold import init_home
from hub.home.text import counted
from hub.knowledge.on_file.finding import rules_on_file
from hub.llm.models import describe, named_model
from hub.pipeline.destinations.linking import link_checkout
from hub.pipeline.intake.adoption.listing import rule_row
from hub.pipeline.intake.adoption.suggesting import model_for_rules
from hub.pipeline.review.views import get_proposals
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="read only these")
    add("--all", action="store_true", help="propose every rule, whatever Chain adds to it")
    add("--dry-run", action="store_true", help="list the rules that are read; propose nothing and ask no model")
    add("--with", dest="model", metavar="MODEL", help=f"the model that suggests checks, such as {EXAMPLE}")
    add_identity_flags(parser)


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    if place.checkout is None:
        raise Refused(
            "no_project", f"{os.getcwd()} is not a project.", "Run `chain adopt` in one of your repositories."
        )
    files = [_existing(typed) for typed in args.files]
    if args.dry_run:
        _list_rules(place.checkout.root, files, args)
        return
    model = model_for_rules(home)
    if args.model is not None:
        model = named_model(home, "findLessons", args.model)
        describe(model)  # a name that leads nowhere is refused before anything is changed
    project = place.project or _link(home, args)
    place = locate(home)
    with open_store(home) as store:
        result = adopt_with_progress(store, project, place, model, files=files, every=args.all)
        ids = result.followed_ids + result.proposal_ids
        if args.json:
            say_json([asdict(view) for view in get_proposals(store, ids, place=place)])
            return
        say_adoption(result, model)
        if ids:
            say()
            review_these(store, place, ids)


def _link(home: Home, args: Namespace) -> Project:
    init_home(home)
    settle_identity(home, args, may_ask=interactive() and not args.json)
    project = link_checkout(home, os.getcwd())
    warn(f"✓ Linked {project.name}.")
    return project


def _existing(typed: str) -> str:
    if not os.path.exists(typed):
        raise NotFound("no_such_file", f"There is no file {typed}.", "Name none, and Chain finds them itself.")
    return os.path.abspath(typed)


def _list_rules(root: str, files: list[str], args: Namespace) -> None:
    found = rules_on_file(root, files)
    for problem in found.problems:
        warn(problem)
    if args.json:
        say_json([asdict(rule_row(rule)) for rule in found.rules])
        return
    if found.rules:
        rows = ((rule.id, ", ".join(rule.paths), rule.text) for rule in found.rules)
        say_table(("Where", "Paths", "Rule"), rows)
        say()
    say(f"Read {counted(len(found.rules), 'rule')} in {counted(len(found.files), 'file')}. Nothing was proposed.")
