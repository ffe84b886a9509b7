"""Asking whether a checkout is a project that is linked already, for `memory init` and `start`."""

import os
from argparse import ArgumentParser, Namespace

from hub.cli.output import confirm, warn
from hub.home.doubts import Doubt, doubt_at
from hub.home.paths import Home
from hub.home.project_links import is_shared, link_folder, set_apart
from hub.home.projects import Place, locate
from hub.pipeline.destinations.identity import settle_doubt


def add_identity_flags(parser: ArgumentParser) -> None:
    answers = parser.add_mutually_exclusive_group()
    answers.add_argument("--same-as", metavar="PROJECT", help="this checkout is that linked project")
    answers.add_argument("--new", action="store_true", help="it is not the linked project that it resembles")


def settle_identity(home: Home, args: Namespace, *, may_ask: bool) -> None:
    """Take the answer from the flags or the user. With none it is a new project, which can be joined later."""
    folder = os.getcwd()
    if args.same_as:
        link_folder(home, folder, same_as=args.same_as)
        return
    if args.new:
        set_apart(home, folder)
        return
    place = locate(home, folder)
    doubt = doubt_at(home, place)
    if doubt is None:
        return
    if may_ask:
        _ask(home, folder, place, doubt)
    else:
        join = f"chain memory join {doubt.project.id} {place.project.id if place.project else '.'}"
        warn(f"{doubt.reason} It is kept apart. If they are one, run `{join}`.")


def _ask(home: Home, folder: str, place: Place, doubt: Doubt) -> None:
    shared = " Its captures go to your team." if is_shared(home, doubt.project) else ""
    is_same = confirm(f"{doubt.reason}{shared} Is it the same project?")
    settle_doubt(home, folder, place, doubt, is_same=is_same)
