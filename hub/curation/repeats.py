"""Repeats: captures of a mistake that came after the learning about it was approved."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import String, cast
from sqlmodel import Session, col, select

from hub.delivery.usage import Usage
from hub.home.clock import parse_time
from hub.knowledge.learning import Learning
from hub.pipeline.proposals import actions, lifecycle
from hub.pipeline.proposals.versions import is_next_version
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence, Proposal


@dataclass(frozen=True)
class Repeat:
    at: float
    delivered: bool | None  # whether the session had the learning by then; None if no hook saw the session
    capture: dict[str, Any]


class History:
    """What the database knows of learnings: when each was approved, and which captures say the same."""

    def __init__(self, store: Store, usage: Usage) -> None:
        self._usage = usage
        self._echoes: defaultdict[str, list[Evidence]] = defaultdict(list)
        written = select(Proposal.id, Proposal.learning_id, Proposal.applied_at).where(
            Proposal.status == lifecycle.APPLIED, col(Proposal.action).in_((actions.ADD, actions.UPDATE))
        )
        with store.reading() as session:
            rows = session.exec(written).all()
            self._approved = {learning_id: at.timestamp() for _, learning_id, at in rows if at}
            replacing = select(Proposal).where(Proposal.status == lifecycle.APPLIED, Proposal.action == actions.UPDATE)
            self._updates = {row.learning_id: row for row in session.exec(replacing)}
            subjects: defaultdict[str, set[str]] = defaultdict(set)
            for proposal_id, learning_id in _echoing(session, {row[0]: row[1] for row in rows}):
                subjects[proposal_id].add(learning_id)
            mistakes = select(Evidence).where(Evidence.event != "success")
            for ids in in_chunks(list(subjects)):
                for evidence in session.exec(mistakes.where(col(Evidence.proposal_id).in_(ids))):
                    for learning_id in subjects[evidence.proposal_id]:
                        self._echoes[learning_id].append(evidence)
        self._credit_earlier_versions()

    def _credit_earlier_versions(self) -> None:
        """Count a capture for the version of its time too, since its waiting reinforcement followed the edit."""
        for edit in sorted(self._updates.values(), key=lambda row: -row.number):
            if edit.subject_id and not edit.evidence_count and edit.learning_id in self._echoes:
                approved = self._approved.get(edit.learning_id, 0)
                earlier = [row for row in self._echoes[edit.learning_id] if row.at.timestamp() < approved]
                self._echoes[edit.subject_id] += earlier

    @property
    def echoed(self) -> set[str]:
        """Return the ids of the learnings that may have repeats."""
        return set(self._echoes)

    def approved_at(self, learning: Learning) -> float:
        """Return when it was approved here, or else the date in its note, or else 0."""
        if learning.id in self._approved:
            return self._approved[learning.id]
        created = parse_time(learning.created) if learning.created else None
        return created.timestamp() if created else 0

    def continues(self, learning: Learning, earlier: Learning) -> bool:
        """Whether it is the next version of the note that it supersedes. One that was approved elsewhere is."""
        update = self._updates.get(learning.id)
        return update is None or is_next_version(update, earlier)

    def repeats(self, *versions: Learning) -> list[Repeat]:
        """Return the repeats of a learning, or of several versions of it, oldest first."""
        echoes = {row.capture_id: row for each in versions for row in self._echoes.get(each.id, ())}
        if not echoes:
            return []
        since = min(map(self.approved_at, versions)) - 0.001  # a capture's time is rounded to the millisecond
        repeats = []
        for row in sorted(echoes.values(), key=lambda row: row.at):
            at = row.at.timestamp()
            if at > since:
                answers = [self._usage.was_delivered(each.id, row.session_id, before=at) for each in versions]
                repeats.append(Repeat(at, any(answers) or answers[0], row.capture))
        return repeats


def _echoing(session: Session, written_by: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each proposal that says what a learning says, with that learning. Rejected ones count."""
    reinforcing = select(Proposal.id, Proposal.learning_id).where(Proposal.action == actions.REINFORCE)
    yield from session.exec(reinforcing)
    alike = select(Proposal.id, Proposal.related).where(cast(Proposal.related, String).like('%"same"%'))
    for proposal_id, related in session.exec(alike.where(Proposal.evidence_count > 0)).all():
        for entry in related:
            if entry["relation"] == "same" and "elsewhere" not in entry:
                if entry["kind"] in ("learning", "source"):
                    yield proposal_id, entry["id"]
                elif entry["id"] in written_by:
                    yield proposal_id, written_by[entry["id"]]
