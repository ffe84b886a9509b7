"""The rules that a proposal repeats, contradicts or resembles: found at generate, and shown as they now stand."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from hub.errors import HubError
from hub.home.progress import Progress, silently
from hub.home.text import name_key
from hub.inbox.finders import SCAN
from hub.judge.related import Relation, RuleText, relate
from hub.judge.rewording import settle_relation
from hub.knowledge.bullets import Bullet, find_text, hand_written
from hub.knowledge.learning import OWN_SOURCE
from hub.pipeline.assess.verdicts import line_name, with_verdicts
from hub.pipeline.destinations.routing import Route, route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.database import in_chunks
from hub.store.tables import OPEN, Proposal

MOST_RELATED = 5
_MOST_PUT_TO_A_MODEL = 10  # in one generate, since each question may take seconds
_FIRST = {"conflict": 0, "same": 0, "related": 1}


@dataclass(frozen=True)
class Related:
    id: str
    summary: str
    relation: str  # same, conflict or related
    kind: str  # learning, source (read-only), bullet (hand-written) or proposal
    status: str  # `active`, or a proposal's status
    proposal_id: str | None = None  # of a learning that was a proposal when the two were compared

    @property
    def needs_choice(self) -> bool:
        """Whether approval has to say `update` or `append`: only for a rule that is in force, or about to be."""
        return self.relation != "related" and self.status in ("active", "approved")


def find_relations(
    now: Snapshot, session: Session, proposals: Sequence[Proposal], progress: Progress = silently
) -> dict[str, list[dict[str, Any]]]:
    """The new `related` of each of these proposals, and of the older open ones that gain a neighbour."""
    if not (new := {proposal.id: proposal for proposal in proposals if proposal.action in ("add", "update")}):
        return {}
    undecided = select(Proposal).where(
        col(Proposal.status).in_((*OPEN, "rejected")), col(Proposal.action).in_(("add", "update"))
    )
    others = {row.id: row for row in session.exec(undecided) if row.id not in new and not row.merged_into}
    everyone = others | new
    routes = {key: route(now, proposal) for key, proposal in everyone.items()}
    rules = {key: RuleText(key, proposal.summary, _owner(proposal, routes[key])) for key, proposal in everyone.items()}
    written = _bullets(now, [(routes[key], rules[key].project) for key in new])
    known = [rules[key] for key in others] + [rule for rule, _ in written.values()]
    found = relate(now.home, now.index, [rules[key] for key in new], known, progress)
    found = with_verdicts(now, found, new, rules | {line_name(rule.text): rule for rule, _ in written.values()})

    entries: dict[str, list[dict[str, Any]]] = {key: [] for key in new}
    questions = _MOST_PUT_TO_A_MODEL
    for key, proposal in new.items():
        for relation in found.get(key, []):
            entry = _entry(now, relation, routes[key], written, everyone)
            if entry is None or relation.id in (proposal.subject_id, proposal.learning_id):
                continue
            if proposal.noise and relation.id in everyone and everyone[relation.id].noise:
                continue  # "Session started" does not contradict "Session ended"
            if relation.project not in (None, rules[key].project):
                entry["elsewhere"] = relation.project
            elif relation.relation == "related" and questions and _may_ask(proposal, everyone.get(relation.id)):
                questions -= 1
                entry["relation"] = settle_relation(now.home, proposal.summary, relation.summary) or "related"
            entries[key].append(entry)
            if relation.id in others and others[relation.id].status in OPEN:
                back = {"id": key, "summary": proposal.summary, "relation": entry["relation"], "kind": "proposal"}
                if rules[key].project not in (None, relation.project):
                    back["elsewhere"] = rules[key].project
                if "elsewhere" not in back or back["relation"] == "same":
                    earlier = entries.get(relation.id, others[relation.id].related)
                    entries[relation.id] = [old for old in earlier if old["id"] != key] + [back]
    return {key: sorted(rows, key=lambda row: _FIRST[row["relation"]])[:10] for key, rows in entries.items()}


def neighbours_of(session: Session, proposals: Sequence[Proposal]) -> dict[str, Proposal]:
    """The proposals that these are related to, by id."""
    ids = list({entry["id"] for proposal in proposals for entry in proposal.related if entry["kind"] == "proposal"})
    chunks = (session.exec(select(Proposal).where(col(Proposal.id).in_(chunk))) for chunk in in_chunks(ids))
    return {row.id: row for chunk in chunks for row in chunk}


def current_relations(now: Snapshot, proposal: Proposal, where: Route, others: dict[str, Proposal]) -> list[Related]:
    """Those in its own project or hub-wide, less the ones that have since been changed, undone or retired."""
    found = (_current(now, entry, where, others) for entry in proposal.related if "elsewhere" not in entry)
    unique = {related.id: related for related in found if related}
    replaced = (proposal.subject_id, proposal.learning_id)
    return [related for related in unique.values() if related.id not in replaced][:MOST_RELATED]


def also_in(now: Snapshot, proposal: Proposal) -> list[str]:
    """The other projects that have the same lesson: a reason to make it hub-wide."""
    names = {project.id: project.name for project in now.projects}
    owners = [entry["elsewhere"] for entry in proposal.related if "elsewhere" in entry]
    return sorted({names.get(owner) or owner.partition(" ")[0] for owner in owners})


def _may_ask(proposal: Proposal, other: Proposal | None) -> bool:
    """Whether a model is to compare the two. Scanned words go only to the model that was named for transcripts."""
    is_scanned = proposal.found_by == SCAN or (other is not None and other.found_by == SCAN)
    return not is_scanned and not proposal.extraction.get("compared")


def _owner(proposal: Proposal, where: Route) -> str | None:
    if where.project or proposal.project_name is None:
        return where.project.id if where.project else None
    return f"{name_key(proposal.project_name)} {proposal.project_key or ''}"


def _bullets(now: Snapshot, routes: list[tuple[Route, str | None]]) -> dict[str, tuple[RuleText, Bullet]]:
    found = {}
    for file, owner in {where.line_file: owner for where, owner in routes if where.line_file}.items():
        try:
            text = now.text(file) or ""
        except HubError:
            continue  # the proposal says why the file cannot be read
        for bullet in hand_written(text):
            key = f"{file}:{bullet.number}"
            found[key] = RuleText(key, bullet.rule, owner), bullet
    return found


def _entry(
    now: Snapshot,
    relation: Relation,
    where: Route,
    written: dict[str, tuple[RuleText, Bullet]],
    proposals: dict[str, Proposal],
) -> dict[str, Any] | None:
    entry = {"id": relation.id, "summary": relation.summary, "relation": relation.relation}
    if relation.id in proposals:
        return entry | {"kind": "proposal"}
    if relation.id in written:
        _, bullet = written[relation.id]
        in_its_file = relation.id.rpartition(":")[0] == where.line_file
        named = {"id": f"{where.line_in}:{bullet.number}", "kind": "bullet", "text": bullet.line.text}
        return entry | named if in_its_file else None
    try:
        learning = now.index.get(relation.id)
    except HubError:
        return entry | {"kind": "source"}  # two sources share the id
    if learning.source != OWN_SOURCE:
        return entry | {"kind": "source"}
    return entry | {"kind": "learning", "file": now.home.relative(learning.file)}


def _current(now: Snapshot, entry: dict[str, Any], where: Route, others: dict[str, Proposal]) -> Related | None:
    kind, relation = entry["kind"], entry["relation"]
    if kind == "source":
        return Related(entry["id"], entry["summary"], relation, kind, "active")
    if kind == "bullet":
        try:
            still_there = where.line_file and find_text(now.text(where.line_file) or "", entry["text"])
        except HubError:
            still_there = None
        return Related(entry["id"], entry["summary"], relation, kind, "active") if still_there else None
    if kind == "learning":
        return _active(now, entry["file"], relation)
    other = others.get(entry["id"])
    if other is None or other.merged_into or other.summary != entry["summary"] or other.status == "undone":
        return None
    if other.status == "applied":
        return _active(now, other.note_file or "", relation, other.id)
    if other.status == "rejected" and relation == "conflict":
        return None
    return Related(other.id, other.summary, relation, kind, other.status)


def _active(now: Snapshot, file: str, relation: str, proposal_id: str | None = None) -> Related | None:
    learning = now.note(file)
    while learning and learning.superseded_by and learning.status == "superseded":
        successor = now.note(os.path.join(os.path.dirname(file), f"{os.path.basename(learning.superseded_by)}.md"))
        # What was said of a rule need not hold for its successor, so that is only pointed out.
        learning, relation = (successor if successor and successor.supersedes == learning.id else None), "related"
        if learning and learning.status != "active":
            return None
    if learning is None or learning.status != "active":
        return None
    return Related(learning.id, learning.summary, relation, "learning", "active", proposal_id)
