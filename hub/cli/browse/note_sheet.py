"""One learning laid out for reading: the rule, its body, check, results, evidence, entities and provenance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from hub.checks.check import Clause
from hub.checks.levels import LEVELS, stops
from hub.checks.wording import describe_clause
from hub.cli.browse.cells import dotted, edge_from, line, paragraph
from hub.cli.browse.markdown import Body
from hub.home.clock import iso
from hub.home.paths import with_tilde
from hub.home.text import counted, folded, printable, shorten
from hub.knowledge.body import body_tokens
from hub.knowledge.detail import Detail, detail, linked_note
from hub.knowledge.graph.ego import Node
from hub.knowledge.graph.of_note import NoteGraph, note_graph
from hub.knowledge.index import Index
from hub.knowledge.learning import Learning
from hub.knowledge.schema import confidence_word

if TYPE_CHECKING:
    from hub.cli.browse.ledger import Known
    from hub.curation.record import Record

_MOST_BODY = 30_000  # characters; laying out more would keep the keys waiting
_MOST_LISTED = 50


@dataclass(frozen=True)
class Note:
    """All that the index and the files say of a learning."""

    detail: Detail
    graph: NoteGraph
    body: Body
    linked: list[Learning]  # the notes that its body links to


def read_note(index: Index, ref: str) -> Note:
    found = detail(index, ref)
    learning = found.learning
    linked = []

    def link_to_note(relative_path: str) -> str | None:
        other = linked_note(index, learning, relative_path)
        if other is None:
            return None
        linked.append(other)
        return printable(other.id)

    body = Body(body_tokens(learning.explanation[:_MOST_BODY], learning.title, link_to_note))
    return Note(found, note_graph(index, learning, found.ref), body, list(dict.fromkeys(linked)))


def note_sheet(note: Note, known: "Known | Text", muted_until: float | None) -> Group:
    """Lay it out. Until the database has answered, or if it cannot, `known` says so."""
    found = note.detail
    learning = found.learning
    answer = None if isinstance(known, Text) else known
    sections: dict[str, Sequence[RenderableType]] = {
        "Key insight": [paragraph(learning.summary)] if learning.summary != learning.title else [],
        "Note": _body(note),
        "Check": _check(learning),
        "Results": [known] if isinstance(known, Text) else _results(known.records),
        "Evidence": _evidence(found, answer),
        "Entities": _facts((each.label, _kind_of(each)) for each in note.graph.entities),
        "Relationships": [
            Text.assemble(line(edge.source.label), " ", edge_from(edge.source, edge)) for edge in note.graph.edges
        ],
        "About": _about(learning),
        "Provenance": _provenance(found, answer),
    }
    parts: list[RenderableType] = [*_head(found), *_warnings(found, muted_until)]
    for title, content in sections.items():
        if content:
            parts += ["", Rule(line(title, "bold cyan"), align="left", style="dim"), *content]
    return Group(*parts)


def minute(moment: float) -> str:
    return f"{iso(moment)[:16].replace('T', ' ')} UTC"


def _head(found: Detail) -> list[Text]:
    learning = found.learning
    band = confidence_word(learning.confidence)
    confidence = f"{band} confidence ({learning.confidence:g})" if band else None
    facts = (found.ref, learning.status, learning.project, confidence)
    return [line(learning.title, "bold"), dotted(facts)]


def _warnings(found: Detail, muted_until: float | None) -> Iterator[Text]:
    learning = found.learning
    if learning.status != "active":
        yield line(f"{learning.status.capitalize()}: agents do not get it, and search leaves it out.", "yellow")
    if successors := _titles(found.superseded_by, learning.superseded_by):
        yield line(f"Superseded by: {successors}", "yellow")
    if predecessors := _titles(found.supersedes, learning.supersedes):
        yield line(f"Supersedes: {predecessors}")
    if found.stale:
        yield line(f"May be stale. {found.stale}", "yellow")
    if found.faults:
        yield line(f"Its file needs mending: {found.faults}.", "yellow")
    if muted_until:
        yield line(f"Muted on this machine until {minute(muted_until)}.", "yellow")


def _titles(notes: list[Learning], named: str | None) -> str | None:
    return "; ".join(note.title for note in notes) or named


def _body(note: Note) -> list[RenderableType]:
    parts = _facts((_name(key), paragraph("\n".join(texts))) for key, texts in note.detail.fields.items())
    if parts and note.body.parsed:
        parts.append("")
    if note.body.parsed:
        parts.append(note.body)
    if len(note.detail.learning.explanation) > _MOST_BODY:
        parts.append(line("The rest of this long note is in its file.", "yellow"))
    return parts


def _kind_of(entity: Node) -> Text:
    says_more = folded(entity.description) != folded(entity.type)
    return dotted((entity.type, entity.description if says_more else None))


def _check(learning: Learning) -> list[Text]:
    lines = [line(f"{describe_clause(Clause(clause))}.") for clause in learning.check]
    if learning.check or stops(learning.enforce):
        level = LEVELS[learning.enforce]
        lines.append(line(f"{level.label} ({level.name}).", "bold"))
    return lines + [line(f"Left out: {problem}", "yellow") for problem in learning.check_problems]


def _results(records: "list[Record]") -> list[Text]:
    record, *earlier = records
    lines = [_counts(record)]
    if record.overridden or record.muted:
        lines.append(dotted((f"{record.overridden:,} overridden", counted(record.muted, "mute"))))
    if record.last_matched:
        lines.append(line(f"Last matched {_day(record.last_matched)}", "dim"))
    for each in earlier[:_MOST_LISTED]:
        lines.append(line(f"Earlier, as {each.id}: {_counts(each).plain}", "dim"))
    return lines


def _counts(record: "Record") -> Text:
    counts = {
        "Delivered": record.delivered,
        "Opened": record.opened,
        "Stopped": record.blocked,
        "Votes": record.votes,
        "Repeated": record.repeated.total,
    }
    return dotted((f"{name} {count:,}" for name, count in counts.items()), "")


def _evidence(found: Detail, known: "Known | None") -> list[Text]:
    lines = []
    for citation in found.evidence[:_MOST_LISTED]:
        quote = known.origins.quotes.get(citation.capture or "") if known else None
        if quote:
            lines.append(line(f"“{shorten(quote.words, 600)}”"))
        proposal = quote.proposal_id if quote else None
        lines.append(dotted((citation.event, citation.capture, proposal, *citation.refs, _day(citation.at))))
    if len(found.evidence) > _MOST_LISTED:
        lines.append(line(f"and {len(found.evidence) - _MOST_LISTED:,} more in the note's files", "dim"))
    return lines


def _about(learning: Learning) -> list[RenderableType]:
    facts = {"Scope": learning.scope, "Project": learning.project, "Category": learning.category}
    facts |= {_name(kind): ", ".join(patterns) for kind, patterns in learning.applies_to.lists().items()}
    facts["Priority"] = str(learning.priority or "")
    facts["Tags"] = ", ".join(learning.tags)
    facts["Created"] = _day(learning.created)
    facts["Updated"] = _day(learning.updated)
    return _facts((name, line(value or "")) for name, value in facts.items())


def _provenance(found: Detail, known: "Known | None") -> list[RenderableType]:
    learning = found.learning
    facts: dict[str, str | None] = {"Read from": learning.source}
    facts |= {_name(key): value for key, value in found.provenance.items()}
    decisions = {"Approved": known.origins.written_by, "Retired": known.origins.retired_by} if known else {}
    for name, proposal in decisions.items():
        if proposal and proposal.decided_at:
            facts[name] = dotted((_day(iso(proposal.decided_at)), proposal.decided_by, proposal.id)).plain
    facts["Adopted from"] = learning.adopted_from
    facts["Line in"] = learning.line_in
    facts["File"] = with_tilde(learning.file)
    return _facts((name, line(value or "")) for name, value in facts.items())


def _facts(facts: Iterable[tuple[str, Text]]) -> list[RenderableType]:
    """Return a table of the values that are not empty, or nothing if all are."""
    table = Table.grid(padding=(0, 2))
    table.add_column(min_width=12, max_width=30, overflow="fold")
    table.add_column(overflow="fold")
    for name, value in facts:
        if value:
            table.add_row(line(name), value)
    return [table] if table.row_count else []


def _name(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _day(moment: str | None) -> str | None:
    return moment[:10] if moment else None
