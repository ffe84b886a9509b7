"""The counts behind Insights and `chain stats`."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any

from sqlmodel import Session, col, func, select

from hub.curation.record import Record, TrackRecords, open_records, without_team_copies
from hub.curation.repeats import Repeat
from hub.delivery.usage import Week
from hub.home.clock import DAY, now_utc
from hub.home.projects import Project, list_projects, matching_projects
from hub.inbox.batches import read_inbox
from hub.knowledge.index import Index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import list_sources
from hub.pipeline.proposals import lifecycle
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal

MOST_WEEKS = 104
_MISTAKES = ("correction", "failure")
_BEST_FEW = 10
_MOST_STOPPING = 50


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
    failing: list[Record]  # those in force whose present version was repeated
    stopping: list[Record]  # those in force that stopped something or were muted, most first
    learnings: list[Record]  # each with anything on its record


def read_stats(store: Store, index: Index, *, project: Project | None = None, weeks: int = 12) -> Stats:
    with open_records(store) as records, store.reading() as session:
        learnings = _counted_learnings(index, records, project)
        rules = _as_rules(index, records, learnings)
        all_records = records.of(index, [versions[0] for versions in rules])
        used = records.usage.weeks(project.id if project else None)
        belongs = _belongs_to(store, session, project) if project else None
        counts = _weeks(session, belongs, _mondays(weeks), _repeats(records, rules), used)
        queue = _queue(store, session, belongs)
        laptops = records.usage.laptops()
    in_force = [record for record in all_records if record.status in ("active", "stale")]
    return Stats(
        project=project.name if project else None,
        weeks=counts,
        totals=_totals(counts),
        queue=queue,
        active=len(in_force),
        stale=sum(record.status == "stale" for record in in_force),
        laptops=laptops,
        helping=_helping(in_force),
        failing=_failing(in_force),
        stopping=_stopping(in_force),
        learnings=list(filter(_has_a_count, all_records)),
    )


def _mondays(weeks: int) -> list[datetime]:
    today = now_utc().date()
    midnight = datetime(today.year, today.month, today.day, tzinfo=UTC)
    this_monday = midnight - timedelta(days=today.weekday())
    return [this_monday - timedelta(weeks=ago) for ago in reversed(range(weeks))]


def _as_rules(index: Index, records: TrackRecords, learnings: list[Learning]) -> list[list[Learning]]:
    """Return the versions of each rule, newest first, so that an edited rule counts once."""
    rules = [records.versions(index, learning) for learning in learnings]
    earlier = {each.id for versions in rules for each in versions[1:]}
    return [versions for versions in rules if versions[0].status == "active" or versions[0].id not in earlier]


def _repeats(records: TrackRecords, rules: list[list[Learning]]) -> list[Repeat]:
    """Return each repeat once, however many learnings cover it."""
    by_capture = {}
    for versions in rules:
        for repeat in records.history.repeats(*versions):
            by_capture[repeat.capture["id"]] = repeat
    return list(by_capture.values())


def _has_a_count(record: Record) -> bool:
    uses = (record.delivered, record.opened, record.reminded, record.votes, record.repeated.total)
    return any(uses) or any(_stops(record))


def _helping(records: list[Record]) -> list[Record]:
    helping = [record for record in records if _merit(record) > (0, 0)]
    return sorted(helping, key=_merit, reverse=True)[:_BEST_FEW]


def _failing(records: list[Record]) -> list[Record]:
    failing = [record for record in records if record.repeated.since_edit]
    failing.sort(key=lambda record: (-record.repeated.since_edit, -record.repeated.delivered))
    return failing[:_BEST_FEW]


def _stopping(records: list[Record]) -> list[Record]:
    stopping = [record for record in records if any(_stops(record))]
    return sorted(stopping, key=_stops, reverse=True)[:_MOST_STOPPING]


def _stops(record: Record) -> tuple[int, int, int]:
    return record.blocked, record.overridden, record.muted


def _merit(record: Record) -> tuple[float, int]:
    """Rank a record: stops that held and votes count for it, repeats and mutes against it. Deliveries break ties."""
    held = record.blocked - record.overridden
    signs = held + record.vote_weight - record.repeated.since_edit - record.muted
    return signs, 0 if record.repeated.total or record.overridden else record.delivered


def _counted_learnings(index: Index, records: TrackRecords, project: Project | None) -> list[Learning]:
    """Return the learnings that the counts are about.

    A source may be huge, so of one that agents are not given, only notes with a count are read.
    """
    whole = {OWN_SOURCE, *(each.name for each in list_sources(index.home) if each.push or each.kind == "orbit")}
    found: list[Learning] = []
    for source in sorted(whole):
        found += index.learnings(source=source)
    if index.sizes().keys() - whole:
        with_a_count = records.tallies.keys() | records.history.echoed
        for learning_id in sorted(with_a_count - {each.id for each in found}):
            found += index.with_id(learning_id)
    found = without_team_copies(found)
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
    per_session = round(sums["tokens"] / sums["sessions"]) if sums["sessions"] else None
    return Totals(**sums, tokens_per_session=per_session)


def _queue(store: Store, session: Session, belongs: Any) -> Queue:
    waiting = select(Proposal.created_at, Proposal.origin).where(col(Proposal.status).in_(lifecycle.OPEN))
    if belongs is not None:
        waiting = waiting.where(belongs)
    rows = session.exec(waiting).all()
    today = now_utc()
    ages = [max((today - created).total_seconds() / DAY, 0) for created, _ in rows]
    return Queue(
        waiting=len(rows),
        from_audit=sum(origin.startswith("audit:") for _, origin in rows),
        oldest_days=round(max(ages), 1) if ages else None,
        median_days=round(median(ages), 1) if ages else None,
        inbox=len(read_inbox(store.home).captures),
    )


def _belongs_to(store: Store, session: Session, project: Project) -> Any:
    """Return an SQL condition for the project's proposals, those from before it was linked too."""
    unlinked = col(Proposal.project_id).is_(None)
    keyless = col(Proposal.project_key).is_(None)
    tags = session.exec(select(Proposal.project_name).where(unlinked, keyless).distinct())
    projects = list_projects(store.home)
    names = [name for name in tags if [each.id for each in matching_projects(projects, name)] == [project.id]]
    by_tag = col(Proposal.project_key).in_([*project.keys, *project.usual_keys]) | (
        keyless & col(Proposal.project_name).in_(names)
    )
    return col(Proposal.project_id).in_(project.ids) | (unlinked & by_tag)
