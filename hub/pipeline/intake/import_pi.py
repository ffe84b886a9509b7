"""Takes over pi-learnings records, copying the decisions that a person made there. It never adds a line."""

from dataclasses import dataclass, field, replace

from hub.errors import HubError
from hub.home import destinations
from hub.home.clock import parse_time
from hub.home.ids import derived_id
from hub.home.projects import Place, locate
from hub.home.text import folded, slugify
from hub.inbox.batches import archive_at_once
from hub.inbox.capture import make_capture
from hub.inbox.record import Capture
from hub.inbox.redact import redact
from hub.knowledge.bullets import bullet_for, find_text, without_marker
from hub.pipeline.destinations.linking import link_checkout
from hub.pipeline.destinations.routing import route
from hub.pipeline.intake.generate import generate
from hub.pipeline.intake.pi_records import STATUSES, PiRecord, read_records
from hub.pipeline.proposals import actions, lifecycle
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.decisions import decide, deciding, mark_approved
from hub.pipeline.review.edit import Changes, revise
from hub.pipeline.write.apply import apply
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal


@dataclass
class Imported:
    applied: int = 0
    rejected: int = 0
    pending: int = 0
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)


def import_pi(store: Store, folder: str, *, actor: str) -> Imported:
    records, problems = read_records(folder)
    records = _told_apart(records)
    imported = Imported(problems=problems)
    if locate(store.home, folder).project is None:
        link_checkout(store.home, folder, destination=destinations.REPO.name)
    place = locate(store.home, folder)
    for status in STATUSES:  # learnings first, so that a pending duplicate is shown beside its rule
        captures = {}
        for record in records:
            if record.status != status:
                continue
            try:
                captures[record] = _capture(store, record, place)
            except HubError as error:
                problems.append(f"{record.file}: {error.cause}")
        _make_proposals(store, list(captures.values()), place)
        for record, capture in captures.items():
            try:
                outcome = _take_over(store, record, capture["id"], actor, place)
                setattr(imported, outcome, getattr(imported, outcome) + 1)
            except HubError as error:
                problems.append(f"{record.file}: {error}")
    return imported


def _told_apart(records: list[PiRecord]) -> list[PiRecord]:
    """Have a second rule from one issue go by its own words, since a lesson is known by its issue."""
    first_rules: dict[str, str] = {}
    found = []
    for record in records:
        first = first_rules.setdefault(folded(record.issue), folded(record.rule))
        same_lesson = not record.rule or folded(record.rule) == first
        found.append(record if same_lesson else replace(record, issue=record.rule, excerpt=record.issue))
    return found


def _capture(store: Store, record: PiRecord, place: Place) -> Capture:
    given = {
        "id": derived_id("C", f"pi-learnings {record.id}".encode()),
        "ts": record.created if parse_time(record.created) else None,
        "event": "correction",
        "summary": record.issue,
        "excerpt": record.excerpt if record.excerpt != record.issue else None,
        "destination": destinations.REPO.name,
        "client": "pi",
        "story": True,
    }
    return make_capture(store.home, given, place)


def _make_proposals(store: Store, captures: list[Capture], place: Place) -> None:
    with snapshot(store, place) as now, store.reading() as session:
        cited = now.index.cited(capture["id"] for capture in captures)
        new = [row for row in captures if row["id"] not in cited and session.get(Evidence, row["id"]) is None]
    if new:
        generate(store, only=archive_at_once(store.home, new), place=place)


def _take_over(store: Store, record: PiRecord, capture_id: str, actor: str, place: Place) -> str:
    """Copy the record's wording and decision to its proposal. Return the count that it falls under."""
    proposal_id = _open_proposal(store, record, capture_id)
    if proposal_id is None:
        return "unchanged"
    with deciding(store, proposal_id, place) as (now, session, proposal):
        revise(now, session, proposal, Changes(summary=record.rule or None, global_file=record.global_file))
        proposal.origin = f"pi:{record.status}"
        proposal.rationale = redact(record.rationale)
        proposal.category = slugify(record.classification).replace("-", "_") or proposal.category
        if record.status == "pending":
            return "pending"
        if record.status == "rejected" or not _is_written(now, proposal):
            decide(session, proposal, lifecycle.REJECT, actor, _why_rejected(record))
            return "rejected"
        mark_approved(now, session, proposal, actor, append=True, confirm_global=True)
    apply(store, [proposal.id], actor=actor, place=place).raise_first_failure()
    return "applied"


def _open_proposal(store: Store, record: PiRecord, capture_id: str) -> str | None:
    """Return the id of the record's proposal, unless it has been imported as it is, or decided here."""
    with store.reading() as session:
        evidence = session.get(Evidence, capture_id)
        known = session.get(Proposal, evidence.proposal_id) if evidence else None
    if known is None or known.status != lifecycle.PENDING or known.action != actions.ADD:
        return None
    is_behind = known.origin in ("capture", "pi:pending") and known.origin != f"pi:{record.status}"
    return known.id if is_behind else None


def _why_rejected(record: PiRecord) -> str:
    if record.status == "rejected":
        return redact(record.rejection) or "Rejected in Pi."
    return "Its line was changed or removed after Pi wrote it."


def _is_written(now: Snapshot, proposal: Proposal) -> bool:
    file = route(now, proposal).line_file
    line = without_marker(bullet_for(proposal.summary, proposal.learning_id))
    return bool(file and find_text(now.text(file) or "", line))
