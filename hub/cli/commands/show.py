"""Show a proposal with its evidence and diff, or a learning. Any unique start of an id will do.

Examples:
  chain show P-7k2m
  chain show L-4f8a --json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.delivery.log import record
from hub.delivery.stale_marks import mark_stale
from hub.errors import NotFound
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place, locate
from hub.inbox.capture import session_from_environment
from hub.knowledge.index import open_index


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
        earlier, later = (next(iter(index.refs(kin)), None) for kin in index.lineage(learning))
        lineage = {"supersedes": earlier or learning.supersedes, "superseded_by": later or learning.superseded_by}
        row = asdict(learning) | dict(index.rows([learning])[0]) | lineage
    record(home, "opened", [learning.id], session=session_from_environment(), project_id=learning.project_id)
    if args.json:
        say_json(row)
        return
    say(f"{learning.id}  {row['status']} · {learning.project or 'hub-wide'} · {learning.source}")
    say(f"\n  {learning.summary}\n")
    facts = {
        **{kind.capitalize(): ", ".join(values) for kind, values in vars(learning.applies_to).items()},
        "Guard": "stops the command" if learning.enforce == "block" else None,
        "Tags": ", ".join(learning.tags),
        "Line in": learning.line_in,
        "Stale": row["stale_reason"],
        "Replaces": row["supersedes"],
        "Replaced by": row["superseded_by"],
        "Evidence": ", ".join(filter(None, (cited.capture for cited in learning.evidence))),
        "Note": with_tilde(learning.file),
    }
    for label, value in facts.items():
        if value:
            say(f"  {label:<13}{value}")
    if body := learning.body.strip().removeprefix(learning.summary).strip():
        say(f"\n{body}")
