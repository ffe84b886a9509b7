"""Delivery counts for a whole team: this machine's own, plus the totals that laptops have sent."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from sqlalchemy import func, select
from sqlmodel import col

from hub.delivery.usage import BYTES_PER_TOKEN, Tally, Usage, Week, open_usage
from hub.home.clock import DAY
from hub.store.database import Store
from hub.store.team_tables import LaptopDay, LaptopTally

_TALLIES = select(
    col(LaptopTally.learning_id),
    func.sum(LaptopTally.delivered),
    func.sum(LaptopTally.blocked),
    func.sum(LaptopTally.opened),
    func.min(LaptopTally.first_matched),
    func.max(LaptopTally.last_matched),
    func.sum(LaptopTally.overridden),
    func.sum(LaptopTally.reminded),
    func.sum(LaptopTally.muted),
).group_by(LaptopTally.learning_id)
_DAY_COUNTS = (LaptopDay.delivered, LaptopDay.blocked, LaptopDay.opened, LaptopDay.sessions, LaptopDay.bytes)
_DAYS = select(col(LaptopDay.day), *map(func.sum, _DAY_COUNTS)).group_by(col(LaptopDay.day))


class TeamUsage(Usage):
    """Read as `Usage` is. Single sessions stay on the laptops: `sessions` and `was_delivered` do not know them."""

    def __init__(self, own: Usage, store: Store) -> None:
        super().__init__(own._db)
        self._store = store

    def laptops(self) -> int:
        """Return how many have sent counts: 0 unless this is a team's hub."""
        both = select(col(LaptopTally.laptop)).union(select(col(LaptopDay.laptop))).subquery()
        return int(self._rows(select(func.count()).select_from(both))[0][0])

    def tallies(self) -> dict[str, Tally]:
        tallies = super().tallies()
        for learning_id, *counts in self._rows(_TALLIES):
            tallies[learning_id] = added(tallies.get(learning_id, Tally()), Tally(*counts))
        return tallies

    def tally(self, learning_id: str) -> Tally:
        own = super().tally(learning_id)
        rows = self._rows(_TALLIES.where(col(LaptopTally.learning_id) == learning_id))
        return added(own, Tally(*rows[0][1:])) if rows else own

    def weeks(self, project_id: str | None = None) -> list[Week]:
        own = [(day, *counts) for day, project, *counts in self.days() if project_id in (None, project)]
        sums: defaultdict[int, list[int]] = defaultdict(lambda: [0] * 5)
        for day, *counts in own + self._days(project_id):
            monday = day - (day + 3) % 7  # day 0 was a Thursday
            sums[monday] = [total + int(count) for total, count in zip(sums[monday], counts, strict=True)]
        weeks = []
        for monday, (delivered, blocked, opened, sessions, size) in sorted(sums.items()):
            start = date(1970, 1, 1) + timedelta(monday)
            weeks.append(Week(str(start), delivered, blocked, opened, sessions, size // BYTES_PER_TOKEN))
        return weeks

    def days_of_use(self, project_id: str | None = None, *, since: float = 0) -> list[int]:
        days = set(super().days_of_use(project_id, since=since))
        for day, delivered, blocked, _, sessions, _ in self._days(project_id):
            if day >= since // DAY and delivered + blocked + sessions:
                days.add(day)
        return sorted(days)

    def _days(self, project_id: str | None) -> list[tuple[Any, ...]]:
        return self._rows(_DAYS if project_id is None else _DAYS.where(col(LaptopDay.project_id) == project_id))

    def _rows(self, query: Any) -> list[tuple[Any, ...]]:
        with self._store.reading() as session:
            return list(map(tuple, session.connection().execute(query)))


@contextmanager
def open_team_usage(store: Store) -> Iterator[TeamUsage]:
    with open_usage(store.home) as own:
        yield TeamUsage(own, store)


def added(one: Tally, other: Tally) -> Tally:
    return Tally(
        one.delivered + other.delivered,
        one.blocked + other.blocked,
        one.opened + other.opened,
        min(filter(None, (one.first_matched, other.first_matched)), default=None),
        max(filter(None, (one.last_matched, other.last_matched)), default=None),
        one.overridden + other.overridden,
        one.reminded + other.reminded,
        one.muted + other.muted,
    )
