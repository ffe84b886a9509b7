"""Change a proposal, which makes it pending again. With no flag, it opens in $EDITOR.

Given a learning's id, it proposes that change to the learning.

Examples:
  chain edit P-7k2m --summary "Use pnpm, never npm" --command "npm install" --enforce block
  chain edit P-7k2m --destination repo --path "migrations/**"
  chain edit P-7k2m --destination hub --skill testing      make it hub-wide
  chain edit P-7k2m --path ""                              clear its paths
  chain edit P-7k2m --accept-reach                         take the reach that `chain show` suggests
"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from dataclasses import asdict, fields

from hub.checks.levels import LEVELS
from hub.cli.catalogue import add_scope_flags
from hub.cli.editor import changes_from_editor
from hub.cli.output import say, say_json
from hub.cli.proposals import say_proposal
from hub.home.assets import KINDS
from hub.home.destinations import DESTINATIONS
from hub.home.paths import Home
from hub.home.projects import locate
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.edit import Changes, edit
from hub.pipeline.review.rules import drafting_edit
from hub.pipeline.review.showing import accepted_reach
from hub.pipeline.review.views import get_proposal
from hub.store.database import open_store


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
    add("--enforce", type=str.lower, choices=tuple(LEVELS), help="what happens on a matching command")
    add("--priority", type=int, help="higher is delivered first")
    add("--accept-reach", action="store_true", help="take the suggested reach: a scope, or every project")


def run(home: Home, args: Namespace) -> None:
    given = _given(args)
    place = locate(home)
    is_learning = args.id.upper().startswith("L-")
    with (
        open_store(home) as store,
        drafting_edit(store, args.id, place=place) if is_learning else nullcontext(args.id) as proposal_id,
    ):
        view = get_proposal(store, proposal_id, place=place)
        if args.accept_reach:
            suggested = asdict(accepted_reach(view))
            scope = suggested.pop("scope")
            changes = Changes.from_fields(suggested | scope | given)
        elif given:
            changes = Changes.from_fields(given)
        else:
            changes = changes_from_editor(view)
        edit(store, view.id, changes, actor=local_actor(), digest=view.digest, place=place)
        view = get_proposal(store, view.id, place=place)
    if args.json:
        say_json(asdict(view))
        return
    say_proposal(view)
    confirm = "--confirm-global" if view.needs_global_confirmation else "--confirm"
    say(f"\nNothing is written until: chain approve {view.id} {confirm} --apply")


def _given(args: Namespace) -> dict[str, object]:
    """Return the flags that change a field, and were given."""
    names = {field.name for field in fields(Changes)} | set(SCOPE_NAMES)
    return {name: value for name, value in vars(args).items() if name in names and value is not None}
