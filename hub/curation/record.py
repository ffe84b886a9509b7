"""A learning's record: what happened to it, counted from what Chain sees anyway."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce

from hub.curation.repeats import History
from hub.curation.votes import votes_of
from hub.delivery.usage import Tally
from hub.home.clock import iso
from hub.knowledge.index import Index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import TEAM_SOURCE
from hub.store.database import Store
from hub.store.team_usage import TeamUsage, added, open_team_usage


@dataclass(frozen=True)
class Repeated:
    total: int
    delivered: int  # in a session that had the learning
    not_delivered: int
    unknown: int
    last: str | None
    before_edit: int  # of the total: those that an earlier version of the rule had

    @property
    def since_edit(self) -> int:
        return self.total - self.before_edit


@dataclass(frozen=True)
class Record:
    id: str
    ref: str
    summary: str
    status: str
    project: str | None
    source: str
    since: str | None  # the approval of its first version
    delivered: int
    opened: int
    blocked: int  # calls and finishes that it stopped
    overridden: int  # pauses after which the agent went ahead
    muted: int
    reminded: int
    votes: int
    vote_weight: float
    repeated: Repeated
    last_matched: str | None
    supersedes: str | None
    superseded_by: str | None


class TrackRecords:
    def __init__(self, store: Store, usage: TeamUsage) -> None:
        self.usage = usage
        self.history = History(store, usage)
        self.tallies = usage.tallies()

    def of(self, index: Index, learnings: list[Learning]) -> list[Record]:
        """Return their records, each with what its earlier versions gathered."""
        pairs = zip(learnings, index.rows(learnings), strict=True)
        return [self._record(self.versions(index, each), row["ref"], row["status"]) for each, row in pairs]

    def versions(self, index: Index, learning: Learning) -> list[Learning]:
        """Return the learning and the notes that were edited into it, newest first."""
        versions = [learning]
        while learning.supersedes and learning.source in (OWN_SOURCE, TEAM_SOURCE):
            earlier = next((each for each in index.lineage(learning)[0] if each not in versions), None)
            if earlier is None or not self.history.continues(learning, earlier):
                break
            versions.append(earlier)
            learning = earlier
        return versions

    def repeated(self, *versions: Learning) -> Repeated:
        repeats = self.history.repeats(*versions)
        answers = [repeat.delivered for repeat in repeats]
        return Repeated(
            total=len(repeats),
            delivered=answers.count(True),
            not_delivered=answers.count(False),
            unknown=answers.count(None),
            last=iso(repeats[-1].at) if repeats else None,
            before_edit=len(repeats) - len(self.history.repeats(versions[0])) if versions[1:] else 0,
        )

    def _record(self, versions: list[Learning], ref: str, status: str) -> Record:
        learning = versions[0]
        tally = reduce(added, (self.tallies.get(each.id, Tally()) for each in versions))
        since = self.history.approved_at(versions[-1])
        votes, weight = votes_of(*versions)
        return Record(
            id=learning.id,
            ref=ref,
            summary=learning.summary,
            status=status,
            project=learning.project,
            source=learning.source,
            since=iso(since) if since else None,
            delivered=tally.delivered,
            opened=tally.opened,
            blocked=tally.blocked,
            overridden=tally.overridden,
            muted=tally.muted,
            reminded=tally.reminded,
            votes=votes,
            vote_weight=weight,
            repeated=self.repeated(*versions),
            last_matched=tally.last_matched,
            supersedes=learning.supersedes,
            superseded_by=learning.superseded_by,
        )


@contextmanager
def open_records(store: Store) -> Iterator[TrackRecords]:
    with open_team_usage(store) as usage:
        yield TrackRecords(store, usage)


def read_records(store: Store, index: Index, learning_id: str) -> list[Record]:
    """Return the learning's record, then those of the versions that it replaced, newest first."""
    versions = [index.get(learning_id)]
    for version in versions:
        versions += [earlier for earlier in index.lineage(version)[0] if earlier not in versions]
    with open_records(store) as records:
        return records.of(index, versions)


def without_team_copies(learnings: list[Learning]) -> list[Learning]:
    """Leave out the team's copy of a learning that this hub has itself, so that it counts once."""
    own = {each.id for each in learnings if each.source == OWN_SOURCE}
    return [each for each in learnings if each.source != TEAM_SOURCE or each.id not in own]
