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
from hub.home.text import one_line, shorten
from hub.knowledge.detail import Detail, detail
from hub.knowledge.index import open_index
from hub.knowledge.learning import OWN_SOURCE, Learning

_MOST_CITATIONS = 10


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
        found = detail(index, args.id)
        learning = found.learning
        if learning.project_id:
            mark_stale(index, project_id=learning.project_id)
        row = asdict(learning) | dict(index.rows([learning])[0])
        row["supersedes"] = next(iter(index.refs(found.supersedes)), learning.supersedes)
        row["superseded_by"] = next(iter(index.refs(found.superseded_by)), learning.superseded_by)
    row["fields"] = found.fields
    row["evidence"] = _evidence_rows(home, found)
    record(home, "opened", [learning.id], session=session_from_environment(), project_id=learning.project_id)
    if args.json:
        say_json(row)
    else:
        _say_learning(learning, row)


def _evidence_rows(home: Home, found: Detail) -> list[dict[str, Any]]:
    """Return the citations, each with the captured `words` and its `proposal_id` if this hub has them."""
    quotes = {}
    if found.learning.source == OWN_SOURCE and any(citation.capture for citation in found.evidence):
        from hub.curation.origins import read_origins  # other notes are shown without loading the database
        from hub.store.database import Store, database_url

        with Store(home, database_url(home)) as store:
            known = read_origins(store, found.learning, found.evidence)
        quotes = {capture: asdict(quote) for capture, quote in known.quotes.items()}
    unknown = {"words": None, "proposal_id": None}
    return [asdict(citation) | quotes.get(citation.capture or "", unknown) for citation in found.evidence]


def _say_learning(learning: Learning, row: dict[str, Any]) -> None:
    say(f"{learning.id}  {row['status']} · {learning.project or 'hub-wide'} · {learning.source}")
    say(f"\n  {learning.summary}\n")
    if not learning.summary.startswith(learning.title.rstrip("…")):
        say_facts({"Title": learning.title})
    for kind, patterns in learning.applies_to.lists().items():
        say_facts({kind.capitalize(): ", ".join(patterns)})
    _say_check(learning)
    for key, texts in row["fields"].items():
        _say_lines(key.replace("_", " ").capitalize(), "\n".join(texts).splitlines())
    facts = {
        "Tags": ", ".join(learning.tags),
        "Line in": learning.line_in,
        "Adopted from": learning.adopted_from,
        "Stale": row["stale_reason"],
        "Replaces": row["supersedes"],
        "Replaced by": row["superseded_by"],
        "Note": with_tilde(learning.file),
    }
    say_facts(facts)
    _say_evidence(row["evidence"])
    if learning.explanation:
        say(f"\n{learning.explanation}")


def _say_evidence(rows: list[dict[str, Any]]) -> None:
    lines = []
    for row in rows[:_MOST_CITATIONS]:
        if row["words"]:
            lines.append(f"“{shorten(one_line(row['words']), 300)}”")
        facts = (row["capture"], row["event"], (row["at"] or "")[:10], row["proposal_id"], *row["refs"])
        lines.append(" · ".join(fact for fact in facts if fact))
    if len(rows) > _MOST_CITATIONS:
        lines.append(f"and {len(rows) - _MOST_CITATIONS:,} more, which --json lists")
    _say_lines("Evidence", lines)


def _say_lines(label: str, lines: list[str]) -> None:
    for line in filter(None, lines):
        say_facts({label: line})
        label = ""


def _say_check(learning: Learning) -> None:
    _say_lines("Check", [f"{describe_clause(Clause(clause))}." for clause in learning.check])
    if learning.check or stops(learning.enforce):
        level = LEVELS[learning.enforce]
        say_facts({"Level": f"{level.name}: {level.label.lower()}"})
    for problem in learning.check_problems:
        say_facts({"Left out": problem})
