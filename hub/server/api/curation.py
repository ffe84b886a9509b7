"""Whether learnings help: their records, votes, replay and the audit."""

from dataclasses import dataclass
from typing import Annotated

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from hub.curation.audit import AuditRow, audit
from hub.curation.record import Record, read_records
from hub.curation.replay import Replay, find_subject, replay
from hub.curation.stats import MOST_WEEKS, Stats, read_stats
from hub.curation.votes import Vote, vote
from hub.home.paths import Home
from hub.home.projects import Place, find_project
from hub.server.bodies import Camel, Count
from hub.server.knowledge import served_index
from hub.store.database import Store

Weeks = Annotated[int, QueryParameter(ge=1, le=MOST_WEEKS)]
_TAGS = ["Curation"]


class Ballot(Camel, frozen=True):
    task: str = ""


@dataclass(frozen=True)
class LearningRecord:
    record: Record
    earlier: list[Record]


@dataclass(frozen=True)
class Findings:
    findings: list[AuditRow]
    total: int


@get("/api/stats", tags=_TAGS, sync_to_thread=True)
def get_stats(
    store: NamedDependency[Store],
    place: NamedDependency[Place],
    project: FromQuery[str | None] = None,
    weeks: Weeks = 12,
) -> Stats:
    """Corrections and repeats by week, the queue's age, tokens per session, and the rules that help or fail."""
    chosen = find_project(store.home, project) if project else None
    with served_index(store.home, place) as index:
        return read_stats(store, index, project=chosen, weeks=weeks)


@get("/api/learnings/{learning_id:str}/record", tags=_TAGS, opt={"role": "agent"}, sync_to_thread=True)
def get_record(
    store: NamedDependency[Store], place: NamedDependency[Place], learning_id: FromPath[str]
) -> LearningRecord:
    """A learning's counts, and those of the versions that it replaced."""
    with served_index(store.home, place) as index:
        record, *earlier = read_records(store, index, learning_id)
    return LearningRecord(record, earlier)


@post("/api/learnings/{learning_id:str}/vote", tags=_TAGS, opt={"role": "agent"}, status_code=200, sync_to_thread=True)
def cast_vote(
    home: NamedDependency[Home],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    learning_id: FromPath[str],
    data: JSONBody[Ballot | None] = None,
) -> Vote:
    """Say that a learning helped. A task gives it one vote; without a task, a caller's day does."""
    return vote(home, learning_id, voter=actor, task=data.task if data else "", place=place)


@get("/api/replay/{id:str}", tags=_TAGS, opt={"role": "admin"}, sync_to_thread=True)
def get_replay(store: NamedDependency[Store], place: NamedDependency[Place], id: FromPath[str]) -> Replay:
    """How often a proposal or a learning would have fired in the past sessions on the hub's machine."""
    return replay(store.home, find_subject(store, id, place))


@get("/api/audit", tags=_TAGS, sync_to_thread=True)
def get_findings(
    store: NamedDependency[Store],
    actor: NamedDependency[str],
    place: NamedDependency[Place],
    limit: Count = 200,
    offset: Count = 0,
) -> Findings:
    """What the audit finds now. It proposes nothing."""
    rows = audit(store, actor=actor, place=place, propose=False)
    return Findings(rows[offset : offset + limit], len(rows))


@post("/api/audit", tags=_TAGS, status_code=200, sync_to_thread=True)
def run_audit(store: NamedDependency[Store], actor: NamedDependency[str], place: NamedDependency[Place]) -> Findings:
    """Audit, and propose each fix that was not proposed before."""
    rows = audit(store, actor=actor, place=place)
    return Findings(rows, len(rows))


routes = [get_stats, get_record, cast_vote, get_replay, get_findings, run_audit]
