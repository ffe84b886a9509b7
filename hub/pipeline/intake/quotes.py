"""Looks for the quotes of agents' captures in what the user really typed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from sqlmodel import col, select

from hub.clients.events import UserTurn
from hub.errors import Unavailable
from hub.home.clock import DAY, parse_time
from hub.home.paths import Home
from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.intake.human_turns import MOST_TEXT
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.snapshot import snapshot
from hub.pipeline.write.journal import pipeline_lock
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal
from hub.transcripts.ledger import open_ledger
from hub.transcripts.quotes import Typed
from hub.transcripts.redacted import both_ends
from hub.transcripts.sessions import Transcript, past_sessions, status_of, transcript_files


@dataclass(frozen=True)
class _Quote:
    proposal_id: str
    said: str
    captured: float


def verify_quotes(store: Store) -> None:
    """Take the mark `unverified` off each waiting proposal whose quote stands in a human turn.

    It reads only the sessions that were open when the agent captured, and keeps nothing from them.
    """
    quotes = _unverified(store)
    if not quotes:
        return
    verified: dict[str, str] = {}
    for transcript in past_sessions(_files_since(store.home, min(quote.captured for quote in quotes) - DAY)):
        with suppress(OSError):
            wanted = [quote for quote in quotes if quote.proposal_id not in verified]
            verified |= dict(_found_in(transcript, wanted))
    if not verified:
        return
    with pipeline_lock(store), snapshot(store) as now, store.writing() as session:
        proposals = session.exec(select(Proposal).where(col(Proposal.id).in_(verified))).all()
        for proposal in proposals:
            proposal.unverified = False
            proposal.own_words = verified[proposal.id]
        store_risk(now, session, proposals)


def _unverified(store: Store) -> list[_Quote]:
    waiting = select(Evidence).join(Proposal).where(col(Proposal.status).in_(lifecycle.OPEN), col(Proposal.unverified))
    with store.reading() as session:
        rows = [row for row in session.exec(waiting) if "said" in row.capture]
        return [_Quote(row.proposal_id, row.capture["said"], row.at.timestamp()) for row in rows]


def _files_since(home: Home, moment: float) -> Iterator[str]:
    files = transcript_files()
    with suppress(Unavailable), open_ledger(home, keep=False) as ledger:
        files += ledger.files()  # those that were named to a scan
    for file in dict.fromkeys(files):
        with suppress(OSError):
            if status_of(file).st_mtime >= moment:
                yield file


def _found_in(transcript: Transcript, quotes: Iterable[_Quote]) -> Iterator[tuple[str, str]]:
    """Find each proposal whose quote is in the session, with the words as they were typed."""
    started = parse_time(transcript.session.started or "")
    changed = status_of(transcript.path).st_mtime
    earliest = started.timestamp() - DAY if started else 0
    wanted = [quote for quote in quotes if earliest <= quote.captured <= changed + DAY]
    if not wanted or transcript.is_history:  # a repository or the agent itself could have written one
        return
    for event in transcript.events():
        if isinstance(event, UserTurn):
            typed = Typed(both_ends(event.text, 10 * MOST_TEXT))
            for quote in wanted:
                if words := typed.passage(quote.said):
                    yield quote.proposal_id, " ".join(words.split())
