"""In a repository: everything from a new machine to a review of what its past sessions teach.

It creates the home, links the repository, connects your agents, reads this repository's sessions, proposes checks for
the rules in its instruction files, and opens the review. Running it again only adds what is missing.

It asks whether to share rules through the repository, and offers your own agent as the model that reads the sessions,
in at most 10 calls. Enter answers no to both. With --yes or no terminal it asks nothing, and uses a model only if
--with or the setting modelOverrides.findLessons names one.

Examples:
  chain start
  chain start --with claude --yes
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict

from hub.cli.adopting import adopt_with_progress, say_adoption
from hub.cli.commands.model import pull_or_warn
from hub.cli.connecting import connect_installed
from hub.cli.extraction import gather, has_consent, read_with, say_extracted
from hub.cli.identity import add_identity_flags, settle_identity
from hub.cli.output import confirm, interactive, say, say_json, warn
from hub.cli.reviewing import open_review, process_for_review
from hub.cli.scanning import client_to_offer, read_transcripts, say_what_a_model_adds
from hub.clients.registry import EXAMPLE
from hub.errors import Refused
from hub.home.destinations import MEMORY, REPO
from hub.home.paths import Home, with_tilde
from hub.home.projects import Project, locate
from hub.home.scaffold import init_home
from hub.home.settings import settings_or_defaults
from hub.home.text import counted
from hub.knowledge.embedding import model_folder
from hub.llm.models import Model, ModelFailed, configured_model, describe, named_model
from hub.pipeline.destinations.ignoring import ignored_warnings
from hub.pipeline.destinations.linking import link_checkout
from hub.pipeline.destinations.repo import agents_file
from hub.pipeline.intake.extract.unread import Unread
from hub.pipeline.intake.picking import capture_findings, dismiss_findings, rules_to_capture
from hub.pipeline.intake.scan import Scan, Selection, waiting_in
from hub.pipeline.review.queue import list_proposals
from hub.store.database import open_store
from hub.transcripts.ledger import open_ledger

_MOST_CALLS = 10
_MOST_CALLS_FOR_RULES = 4
_JOB = "findLessons"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--with", dest="model", metavar="MODEL", help=f"the model that reads the sessions, such as {EXAMPLE}")
    add("--yes", action="store_true", help="ask nothing, and use no model unless one is named")
    add_identity_flags(parser)


def run(home: Home, args: Namespace) -> int:
    may_ask = interactive() and not (args.yes or args.json)
    _require_a_project(home, may_ask=may_ask)
    named = named_model(home, _JOB, args.model) if args.model is not None else None
    if named:
        describe(named)  # a name that leads nowhere is refused before anything is changed
    with redirect_stdout(sys.stderr) if args.json else nullcontext():
        _make_home(home)
        settle_identity(home, args, may_ask=may_ask)
        project = _link(home, may_ask=may_ask)
        all_connected = connect_installed(home)
        model = _learn_from_sessions(home, project, named or configured_model(home, _JOB), may_ask=may_ask)
    place = locate(home)
    with open_store(home) as store:
        process_for_review(store, place, quiet=args.json)
        adoption = adopt_with_progress(store, project, place, model, most_calls=_MOST_CALLS_FOR_RULES)
        if adoption.rules and not args.json:
            say_adoption(adoption, model)
        views, total = list_proposals(store, project=project.id, place=place)
        if args.json:
            say_json({"home": home.root, "project": project.name, "proposals": [asdict(view) for view in views]})
        elif total:
            say(f"\n{counted(total, 'proposal')} to review.")
            open_review(store, place, project.id)
        else:
            _say_what_happens_next(home)
    return 0 if all_connected else 1


def _require_a_project(home: Home, *, may_ask: bool) -> None:
    """Refuse a folder that cannot be a project. Ask about one without git, which would take in all that is below it."""
    place = locate(home, remember=False)
    folder = with_tilde(os.getcwd())
    remedy = "Run `chain start` in one of your repositories."
    if place.checkout is None:
        raise Refused("no_project", f"{'Your home folder' if folder == '~' else folder} is not a project.", remedy)
    if place.checkout.is_git or place.project or not may_ask:
        return
    if not confirm(f"{folder} is not a git repository. Set it up as a project, with the folders in it?"):
        raise Refused("no_project", "Nothing was set up.", remedy)


def _make_home(home: Home) -> None:
    init_home(home)
    if not model_folder(home):
        pull_or_warn(home)
    say(f"✓ Chain's home is {with_tilde(home.root)}.")


def _link(home: Home, *, may_ask: bool) -> Project:
    place = locate(home)
    repository = place.checkout.root if place.checkout and place.checkout.is_git else None
    destination = None
    if may_ask and repository and place.project is None:
        say(f"Rules can be shared with your team through this repository ({agents_file(None, repository)}).")
        destination = REPO.name if confirm("Share approved rules? Else they stay private.") else MEMORY.name
    project = link_checkout(home, os.getcwd(), destination=destination)
    where = {
        REPO.name: " Approved rules go to the repository, for you to commit.",
        MEMORY.name: " Approved rules stay private, in Chain's home.",
    }
    say(f"✓ Linked {project.name}.{where.get(project.destination or '', '')}")
    if repository and project.destination == REPO.name:
        for warning in ignored_warnings(repository, agents_file(project, repository)):
            say(f"  ! {warning}")
    return project


def _learn_from_sessions(home: Home, project: Project, model: Model | None, *, may_ask: bool) -> Model | None:
    """Capture what the sessions teach. Return the model, unless the user has declined it or it did not answer."""
    selection = Selection(home, project_id=project.id)
    found = read_transcripts(selection, is_final=False)
    if model or may_ask:
        unread = gather(selection, most_calls=_MOST_CALLS)
        if unread.turns:
            agreed = _agreed_model(home, model, unread, may_ask=may_ask)
            model = _read_sessions(home, agreed, unread) if agreed else None
    with open_ledger(home, keep=False) as ledger:
        found.findings = waiting_in(selection, ledger)
    rules = rules_to_capture(selection, found.findings, has_model=model is not None)
    captures = capture_findings(home, rules)
    if model is None:
        _go_on_without_a_model(home, found, len(captures), may_ask=may_ask)
    return model


def _agreed_model(home: Home, model: Model | None, unread: Unread, *, may_ask: bool) -> Model | None:
    """Return the model that was named, or the user's own client if they accept the offer."""
    is_offer = model is None
    if model is None:
        client = client_to_offer(turn.session.client for turn in unread.turns)
        if client is None:
            return None
        model = named_model(home, _JOB, client)
        say(f"\n{client} can read your past sessions and the rules in your files here, on your account.")
    try:
        return model if has_consent(home, model, unread, may_ask=may_ask, is_offer=is_offer) else None
    except ModelFailed as failure:
        warn(f"No turn was sent. {failure}")
        return None


def _read_sessions(home: Home, model: Model, unread: Unread) -> Model | None:
    """Have the model read. Returns None if it answered nothing, so that the local findings are used."""
    result = read_with(home, model, unread)
    if not result.read:
        return None
    say_extracted(model, result)
    if model.overridden:
        value = model.name if model.overridden == "model" else model.base_url
        say(f"  To use it for every scan: chain config set modelOverrides.{_JOB}.{model.overridden} {value}")
    return model


def _go_on_without_a_model(home: Home, found: Scan, rules: int, *, may_ask: bool) -> None:
    if found.turns:
        say(f"✓ Read {counted(found.turns, 'turn')} of past sessions, and found {counted(rules, 'standing rule')}.")
    say_what_a_model_adds(home, found)
    others = [finding for finding in found.findings if finding.kind != "correction"]
    if not others:
        return
    waiting = f"{counted(len(others), 'more turn')} may hold a lesson."
    later = "`chain scan` lets you pick from them."
    if not may_ask:
        say(f"{waiting} {later}")
        return
    if not confirm(f"\n{waiting} Pick from them now?"):
        say(later)
        return
    from hub.cli.scan_picker import pick

    picked, dismissed = pick(others)
    capture_findings(home, picked)
    dismiss_findings(home, dismissed)


def _say_what_happens_next(home: Home) -> None:
    say("\nThere is nothing to review yet. Work with your agent as usual.")
    if settings_or_defaults(home)["capture.askAgents"]:
        say("When you correct it, it captures a rule, and you are told that one waits.")
    say("Approve a rule in `chain review`, and every later session gets it.")
    say('To add one now: chain note "Use pnpm, never npm"')
