"""Where a learning came from, as far as this hub's database knows: the captured words, and who decided on it."""

from dataclasses import dataclass

from sqlmodel import col, select

from hub.errors import Unavailable
from hub.knowledge.learning import OWN_SOURCE, Citation, Learning
from hub.pipeline.proposals.actions import NEW_WORDING, RETIRE
from hub.pipeline.proposals.lifecycle import APPLIED
from hub.store.database import Store, in_chunks
from hub.store.tables import Evidence, Proposal


@dataclass(frozen=True)
class Captured:
    words: str
    proposal_id: str


@dataclass(frozen=True)
class Origins:
    quotes: dict[str, Captured]  # by capture id; a teammate's capture is not here
    written_by: Proposal | None = None
    retired_by: Proposal | None = None


UNKNOWN = Origins({})


def read_origins(store: Store, learning: Learning, evidence: list[Citation]) -> Origins:
    """Look them up. A note is a file, and can be read while the database is down: nothing is known then."""
    if learning.source != OWN_SOURCE:
        return UNKNOWN
    captures = [citation.capture for citation in evidence if citation.capture]
    applied = select(Proposal).where(Proposal.learning_id == learning.id, Proposal.status == APPLIED)
    quotes = {}
    try:
        with store.reading() as session:
            newest_first = session.exec(applied.order_by(col(Proposal.number).desc())).all()
            for some in in_chunks(captures):
                for row in session.exec(select(Evidence).where(col(Evidence.capture_id).in_(some))):
                    quotes[row.capture_id] = Captured(
                        row.capture.get("said") or row.capture["summary"], row.proposal_id
                    )
    except (Unavailable, OSError):
        return UNKNOWN
    written_by = next((each for each in newest_first if each.action in NEW_WORDING), None)
    retired_by = next((each for each in newest_first if each.action == RETIRE), None)
    return Origins(quotes, written_by, retired_by)
