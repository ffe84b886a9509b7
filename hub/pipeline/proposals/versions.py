"""The versions of one rule. An edit makes a new note, which goes on with the old one's evidence, votes and results."""

from collections.abc import Iterator

from sqlmodel import Session, col, select

from hub.home.text import folded
from hub.knowledge.learning import Learning
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal


def is_next_version(update: Proposal, old: Learning) -> bool:
    """Whether an update edits the rule or says it again. Else it is another lesson, which takes the rule's place."""
    words = folded(old.summary)
    if words in (folded(update.summary), folded(update.own_words)) or update.origin.startswith("follow:"):
        return True
    return any(entry["relation"] == "same" and folded(entry["summary"]) == words for entry in update.related)


def written_by(session: Session, learning_id: str | None) -> Proposal | None:
    """Return the proposal that wrote a learning's note, if that was on this hub."""
    writing = select(Proposal).where(Proposal.learning_id == learning_id, col(Proposal.action).in_(NEW_WORDING))
    return session.exec(writing).first()


def successors(now: Snapshot, learning: Learning) -> Iterator[Learning]:
    """Yield the note that superseded this one, then the one that superseded that, and so on."""
    seen = {learning.id}
    while learning.status == "superseded":
        later = next(iter(now.index.lineage(learning)[1]), None)
        if later is None or later.id in seen:
            return
        seen.add(later.id)
        yield later
        learning = later


def last_with_its_words(now: Snapshot, learning: Learning) -> Learning:
    """Return the newest version that still says what this one says, whatever its scope or its check."""
    for later in successors(now, learning):
        if folded(later.summary) != folded(learning.summary):
            break
        learning = later
    return learning


def is_replaced_in_force(now: Snapshot, learning: Learning) -> bool:
    return any(later.status == "active" for later in successors(now, learning))
