"""Show a proposal with its evidence and diff, or a learning. Any unique start of an id will do.

Examples:
  chain show P-7k2m
  chain show L-4f8a --json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from hub.checks.check import Clause
from hub.checks.levels import LEVELS, stops
from hub.checks.wording import describe_clause
from hub.cli.output import say, say_facts, say_json
from hub.clients.registry import session_from_environment
from hub.delivery.log import record
from hub.delivery.stale_marks import mark_stale
from hub.errors import NotFound
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place, locate
from hub.knowledge.index import open_index
from hub.knowledge.learning import Learning


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")


def run(home: Home, args: Namespace) -> None:
    place = locate(home)
    if args.id.upper().startswith("P-"):
        _show_proposal(home, place, args)
        return
    try:
        _show_learning(home, place, args)
    except NotFound as no_learning:
        try:
            _show_proposal(home, place, args)
        except NotFound:
            raise no_learning from None


def _show_proposal(home: Home, place: Place, args: Namespace) -> None:
    from hub.cli.proposals import say_proposal
    from hub.cli.replays import say_quick_replay
    from hub.pipeline.review.views import get_proposal
    from hub.store.database import open_store

    with open_store(home) as store:
        view = get_proposal(store, args.id, place=place)
    if args.json:
        say_json(asdict(view))
    else:
        say_proposal(view, whole=True)
        say_quick_replay(home, view)


def _show_learning(home: Home, place: Place, args: Namespace) -> None:
    with open_index(home, place=place) as index:
        learning = index.get(args.id)
        if learning.project_id:
            mark_stale(index, project_id=learning.project_id)
        earlier, later = index.lineage(learning)
        row = asdict(learning) | dict(index.rows([learning])[0])
        row["supersedes"] = next(iter(index.refs(earlier)), learning.supersedes)
        row["superseded_by"] = next(iter(index.refs(later)), learning.superseded_by)
    record(home, "opened", [learning.id], session=session_from_environment(), project_id=learning.project_id)
    if args.json:
        say_json(row)
    else:
        _say_learning(learning, row)


def _say_learning(learning: Learning, row: dict[str, Any]) -> None:
    say(f"{learning.id}  {row['status']} · {learning.project or 'hub-wide'} · {learning.source}")
    say(f"\n  {learning.summary}\n")
    for kind, patterns in learning.applies_to.lists().items():
        say_facts({kind.capitalize(): ", ".join(patterns)})
    captures = [cited.capture for cited in learning.evidence if cited.capture]
    _say_check(learning)
    facts = {
        "Tags": ", ".join(learning.tags),
        "Line in": learning.line_in,
        "Adopted from": learning.adopted_from,
        "Stale": row["stale_reason"],
        "Replaces": row["supersedes"],
        "Replaced by": row["superseded_by"],
        "Evidence": ", ".join(captures),
        "Note": with_tilde(learning.file),
    }
    say_facts(facts)
    body = learning.body.strip().removeprefix(learning.summary).strip()
    if body:
        say(f"\n{body}")


def _say_check(learning: Learning) -> None:
    label = "Check"
    for clause in learning.check:
        say_facts({label: f"{describe_clause(Clause(clause))}."})
        label = ""
    if learning.check or stops(learning.enforce):
        level = LEVELS[learning.enforce]
        say_facts({"Level": f"{level.name}: {level.label.lower()}"})
    for problem in learning.check_problems:
        say_facts({"Left out": problem})
