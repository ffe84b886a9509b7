"""Generate in a team: a laptop leaves shared captures to the hub, and the hub names their authors."""

import os
from collections import defaultdict
from functools import cache
from typing import Any

from sqlalchemy import delete
from sqlmodel import Session, col, select

from hub.errors import HubError
from hub.home import destinations, layout
from hub.home.paths import Home
from hub.home.text import shorten
from hub.inbox.batches import read_archive
from hub.inbox.outbox import bound_for_team, tag_of
from hub.inbox.record import Capture
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.activity import log
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.database import Store, in_chunks, open_store
from hub.store.tables import Proposal, Reflection
from hub.store.team_tables import Token


def serves_a_team(home: Home) -> bool:
    """Return whether the hub is on PostgreSQL or has tokens.

    It makes no database, and leaves a broken one for others to report.
    """
    if os.environ.get("CHAIN_DATABASE_URL"):
        return True
    if not os.path.exists(home.database):
        return False
    try:
        with open_store(home) as store, store.reading() as session:
            return _has_tokens(session)
    except HubError:
        return False


def reviewed_here(now: Snapshot, archived: list[tuple[str, Capture]]) -> list[tuple[str, Capture]]:
    """Leave out the captures that are bound for the team.

    Only a laptop can write a repository, so it keeps the lessons that go there.
    """

    @cache
    def default_for(name: str | None, key: str | None) -> str:
        blank = Proposal(id="", learning_id="", summary="", project_name=name, project_key=key)
        return route(now, blank).destination

    def goes_to_a_repository(capture: Capture) -> bool:
        destination = capture.get("destination") or default_for(*tag_of(capture))
        return destination == destinations.REPO.name

    bound = bound_for_team(now.home, [capture for _, capture in archived])
    return [(name, each) for name, each in archived if each["id"] not in bound or goes_to_a_repository(each)]


def review_here_again(store: Store, were_bound: set[str]) -> None:
    """Have generate take up captures that it left to the team, after their share has ended."""
    names = []
    for name in layout.ARCHIVED_BATCH.names(store.home):
        captures = read_archive(store.home, name).captures
        if any(capture["id"] in were_bound for capture in captures):
            names.append(name)
    with store.writing() as session:
        for chunk in in_chunks(names):
            session.execute(delete(Reflection).where(col(Reflection.name).in_(chunk)))


def credit_authors(session: Session, evidence: list[dict[str, Any]], proposals: dict[str, Proposal]) -> None:
    """Log a line of Activity for each person and project, unless the hub has no tokens and so one author."""
    if not _has_tokens(session):
        return
    by_author: defaultdict[tuple[str, str | None], list[Proposal]] = defaultdict(list)
    for row in evidence:
        if actor := row["capture"].get("actor"):
            proposal = proposals[row["proposal_id"]]
            by_author[actor, proposal.project_id or proposal.project_name].append(proposal)
    for (actor, _), (first, *rest) in by_author.items():
        summary = f"{shorten(first.summary, 200)} (and {len(rest):,} more)" if rest else first.summary
        log(session, "capture", actor, summary, first)


def _has_tokens(session: Session) -> bool:
    return session.exec(select(Token.id).limit(1)).first() is not None
