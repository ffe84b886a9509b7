"""Change a proposal, which makes it pending again. With no flag, it opens in $EDITOR.

Given a learning's id, it proposes that change to the learning. A check is set at `pause`, unless --enforce is given
or the rule stops already.

Examples:
  chain edit P-7k2m --summary "Use pnpm, never npm" --enforce block
  chain edit P-7k2m --destination repo --path "migrations/**"
  chain edit P-7k2m --destination hub --skill testing   make it hub-wide
  chain edit P-7k2m --path ""                           clear its paths
  chain edit P-7k2m --accept-reach                      as `chain show` suggests
  chain edit P-7k2m --check '[{"kind": "command", "commands": ["npm install"]}]'
  chain edit L-4f8a --check                             prompts ask for it
"""

import json
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from dataclasses import asdict, fields, replace

from hub.checks.clauses import parse_clauses
from hub.checks.levels import LEVELS, stops
from hub.cli.catalogue import add_scope_flags
from hub.cli.editor import changes_from_editor
from hub.cli.output import interactive, say, say_json
from hub.cli.proposals import say_proposal
from hub.errors import Invalid, Refused
from hub.home.assets import KINDS
from hub.home.destinations import DESTINATIONS
from hub.home.paths import Home
from hub.home.projects import Place, locate
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.intake.own_checks import edit_and_prove, rule_in_force, suggestion_for
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.rules import pending_edit
from hub.pipeline.review.showing import accepted_reach
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.store.database import Store, open_store

_ASK = object()  # `--check` without a value


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID")
    add("--summary", help="the rule")
    add("--destination", type=str.lower, choices=tuple(DESTINATIONS))
    add("--skill", metavar="SLUG", help="the asset, for the hub destination")
    add("--target", type=str.lower, choices=KINDS, help="that asset's kind")
    add("--repo", metavar="NAME", help="the project")
    add("--global-file", metavar="PATH", help="a file of the setting globalFiles")
    add_scope_flags(parser)
    add("--tag", dest="tags", action="append", metavar="TAG", help="a subject")
    add("--check", nargs="?", const=_ASK, metavar="JSON", help="its clauses; [] removes them; no value asks for them")
    add("--enforce", type=str.lower, choices=tuple(LEVELS), help="what happens on a breach")
    add("--priority", type=int, help="higher is delivered first")
    add("--accept-reach", action="store_true", help="take the suggested reach: a scope, or every project")


def run(home: Home, args: Namespace) -> None:
    given = _given(args)
    place = locate(home)
    is_learning = args.id.upper().startswith("L-")
    with (
        open_store(home) as store,
        pending_edit(store, args.id, place=place) if is_learning else nullcontext(args.id) as proposal_id,
    ):
        view = get_proposal(store, proposal_id, place=place)
        if is_learning and args.check is _ASK and interactive():
            view = _with_suggestion(store, view, args.id, place)
        changes = _changes(view, given, args)
        view = edit_and_prove(store, view.id, changes, actor=local_actor(), digest=view.digest, place=place)
    if args.json:
        say_json(asdict(view))
        return
    say_proposal(view)
    confirm = "--confirm-global" if view.needs_global_confirmation else "--confirm"
    say(f"\nNothing is written until: chain approve {view.id} {confirm} --apply")


def _given(args: Namespace) -> dict[str, object]:
    """Return the flags that change a field, and were given."""
    names = {field.name for field in fields(Changes)} | set(SCOPE_NAMES)
    given = {name: value for name, value in vars(args).items() if name in names and value is not None}
    if isinstance(args.check, str):
        given["check"] = _clauses(args.check)
    return given


def _clauses(text: str) -> list[dict[str, object]]:
    remedy = """Give a list such as '[{"kind": "command", "commands": ["npm install"]}]', or [] to remove it."""
    try:
        data = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Invalid("invalid_check", f"--check is not valid JSON: {error}.", remedy) from None
    if not isinstance(data, list | dict):
        raise Invalid("invalid_check", "--check holds no clauses.", remedy)
    return parse_clauses(data)


def _changes(view: ProposalView, given: dict[str, object], args: Namespace) -> Changes:
    if args.check is _ASK:
        asked = _ask_for_check(view)
        given = {"enforce": asked.enforce} | given | {"check": asked.check}
    if args.accept_reach:
        suggested = asdict(accepted_reach(view))
        scope = suggested.pop("scope")
        return Changes.from_fields(suggested | scope | given)
    return Changes.from_fields(given) if given else changes_from_editor(view)


def _with_suggestion(store: Store, view: ProposalView, learning_id: str, place: Place) -> ProposalView:
    """Give the prompts something to start from, for a rule in force that has no check."""
    if view.check or view.suggested_check or stops(view.enforce):
        return view
    try:
        clauses, _ = suggestion_for(store, rule_in_force(store, learning_id, place))
    except Refused:
        return view
    return replace(view, suggested_check=clauses)


def _ask_for_check(view: ProposalView) -> Changes:
    if not interactive():
        raise Invalid("no_terminal", "--check without a value needs a terminal.", "Give the clauses as JSON.")
    from hub.cli.review.check_editor import CheckEditor

    changes = CheckEditor(view).changes()
    if changes is None:
        raise Refused("not_saved", "The check was not saved.", "Nothing was changed.")
    return changes
