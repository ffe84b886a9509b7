"""The counts behind Insights and `chain stats`."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any

from sqlmodel import Session, col, func, select

from hub.curation.record import Record, TrackRecords, open_records
from hub.curation.repeats import Repeat
from hub.delivery.usage import Week
from hub.home.clock import DAY, now_utc
from hub.home.projects import Project, list_projects, matching_projects
from hub.inbox.batches import read_inbox
from hub.knowledge.index import Index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import TEAM_SOURCE, list_sources
from hub.store.database import Store
from hub.store.tables import OPEN, Evidence, Proposal

MOST_WEEKS = 104
_MISTAKES = ("correction", "failure")
_BEST_FEW = 10


@dataclass(frozen=True)
class WeekCounts:
    monday: str  # in UTC
    corrections: int  # captured corrections and failures, and any other capture that is a repeat
    repeats: int  # those of them that a learning covered already
    delivered: int
    blocked: int
    sessions: int
    tokens: int


@dataclass(frozen=True)
class Totals:
    corrections: int
    repeats: int
    delivered: int
    blocked: int
    sessions: int
    tokens: int
    tokens_per_session: int | None


@dataclass(frozen=True)
class Queue:
    waiting: int
    from_audit: int
    oldest_days: float | None
    median_days: float | None
    inbox: int  # captures, of any project, that are in no count yet


@dataclass(frozen=True)
class Stats:
    project: str | None
    weeks: list[WeekCounts]  # oldest first; the last is this one
    totals: Totals  # of those weeks
    queue: Queue
    active: int
    stale: int
    laptops: int  # of a team, whose deliveries are included
    helping: list[Record]
    failing: list[Record]
    learnings: list[Record]  # each with anything on its record


def read_stats(store: Store, index: Index, *, project: Project | None = None, weeks: int = 12) -> Stats:
    today = now_utc().date()
    first = datetime(today.year, today.month, today.day, tzinfo=UTC) - timedelta(today.weekday(), weeks=weeks - 1)
    mondays = [first + timedelta(weeks=number) for number in range(weeks)]
    with open_records(store) as records, store.reading() as session:
        learnings = _counted_learnings(index, records, project)
        all_records = records.of(index, learnings)
        repeats = {each.capture["id"]: each for learning in learnings for each in records.history.repeats(learning)}
        used = records.usage.weeks(project.id if project else None)
        belongs = _belongs_to(store, session, project) if project else None
        counts = _weeks(session, belongs, mondays, list(repeats.values()), used)
        queue, laptops = _queue(store, session, belongs), records.usage.laptops()
    in_force = [record for record in all_records if record.status in ("active", "stale")]
    helping = [record for record in in_force if _merit(record) > (0, 0)]
    failing = [record for record in in_force if record.repeated.total]
    return Stats(
        project=project.name if project else None,
        weeks=counts,
        totals=_totals(counts),
        queue=queue,
        active=len(in_force),
        stale=sum(record.status == "stale" for record in in_force),
        laptops=laptops,
        helping=sorted(helping, key=_merit, reverse=True)[:_BEST_FEW],
        failing=sorted(failing, key=lambda each: (-each.repeated.total, -each.repeated.delivered))[:_BEST_FEW],
        learnings=[r for r in all_records if r.delivered or r.opened or r.blocked or r.votes or r.repeated.total],
    )


def _merit(record: Record) -> tuple[float, int]:
    """A stopped command or a vote is a sign of help, and a repeat one against it. Deliveries only break ties."""
    signs = record.blocked + record.vote_weight - record.repeated.total
    return signs, 0 if record.repeated.total else record.delivered


def _counted_learnings(index: Index, records: TrackRecords, project: Project | None) -> list[Learning]:
    """A source may be huge, so of one that agents are not given, only the notes with a count are read."""
    whole = {OWN_SOURCE, *(each.name for each in list_sources(index.home) if each.push or each.kind == "orbit")}
    found = [each for source in sorted(whole) for each in index.learnings(source=source)]
    if index.sizes().keys() - whole:
        others = sorted((records.tallies.keys() | records.history.echoed) - {each.id for each in found})
        found += [each for learning_id in others for each in index.with_id(learning_id)]
    own = {each.id for each in found if each.source == OWN_SOURCE}
    found = [each for each in found if not (each.source == TEAM_SOURCE and each.id in own)]
    return [each for each in found if project is None or each.project_id == project.id]


def _weeks(
    session: Session, belongs: Any, mondays: list[datetime], repeats: list[Repeat], used: list[Week]
) -> list[WeekCounts]:
    def week_of(repeat: Repeat) -> int:
        return int((repeat.at - mondays[0].timestamp()) // (7 * DAY))

    repeated = Counter(map(week_of, repeats))
    other_events = Counter(week_of(repeat) for repeat in repeats if repeat.capture["event"] not in _MISTAKES)
    use_by_monday = {week.monday: week for week in used}
    mistakes = select(func.count()).select_from(Evidence).where(col(Evidence.event).in_(_MISTAKES))
    if belongs is not None:
        mistakes = mistakes.join(Proposal).where(belongs)
    counts = []
    for number, monday in enumerate(mondays):
        within = (col(Evidence.at) >= monday, col(Evidence.at) < monday + timedelta(weeks=1))
        captured = session.exec(mistakes.where(*within)).one() + other_events[number]
        day = monday.date().isoformat()
        use = use_by_monday.get(day, Week(day, 0, 0, 0, 0, 0))
        counts.append(WeekCounts(day, captured, repeated[number], use.delivered, use.blocked, use.sessions, use.tokens))
    return counts


def _totals(weeks: list[WeekCounts]) -> Totals:
    sums = {name: sum(vars(week)[name] for week in weeks) for name in vars(weeks[0]) if name != "monday"}
    return Totals(**sums, tokens_per_session=round(sums["tokens"] / sums["sessions"]) if sums["sessions"] else None)


def _queue(store: Store, session: Session, belongs: Any) -> Queue:
    waiting = select(Proposal.created_at, Proposal.origin).where(col(Proposal.status).in_(OPEN))
    rows, today = session.exec(waiting if belongs is None else waiting.where(belongs)).all(), now_utc()
    ages = [max((today - created).total_seconds() / DAY, 0) for created, _ in rows]
    return Queue(
        waiting=len(rows),
        from_audit=sum(origin.startswith("audit:") for _, origin in rows),
        oldest_days=round(max(ages), 1) if ages else None,
        median_days=round(median(ages), 1) if ages else None,
        inbox=len(read_inbox(store.home).captures),
    )


def _belongs_to(store: Store, session: Session, project: Project) -> Any:
    """Also what was captured before the project was linked, under any spelling of its name."""
    unlinked, keyless = col(Proposal.project_id).is_(None), col(Proposal.project_key).is_(None)
    tags = session.exec(select(Proposal.project_name).where(unlinked, keyless).distinct())
    projects = list_projects(store.home)
    names = [name for name in tags if [each.id for each in matching_projects(projects, name)] == [project.id]]
    by_tag = col(Proposal.project_key).in_(project.keys) | (keyless & col(Proposal.project_name).in_(names))
    return (col(Proposal.project_id) == project.id) | (unlinked & by_tag)
