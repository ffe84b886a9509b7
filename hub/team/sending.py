"""What goes up in a sync: shared captures, votes and delivery counts. Each is marked as sent once the hub has it."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from hub.delivery.usage import open_usage
from hub.home import layout
from hub.home.addresses import is_remote_key
from hub.home.files import read_bytes
from hub.home.paths import Home
from hub.home.progress import Progress
from hub.home.projects import Project, last_checkout, portable_keys
from hub.inbox.batches import Sorting, drain, read_archive, read_inbox
from hub.inbox.outbox import Outbox, Shares, tag_of
from hub.inbox.record import Capture
from hub.team import wire
from hub.team.client import HubClient, SlowDown

_BATCH = 1000
_BATCH_BYTES = 900 * 1024
_LONGEST_WAIT = 15  # seconds; a full batch's worth at the default rate limit is 10
_STAYS_HERE = ("excerpt", "said", "actor")


@dataclass
class Unsent:
    captures: list[Capture] = field(default_factory=list)
    archives: dict[str, list[str]] = field(default_factory=dict)  # each that was read, and the ids of these in it


def unsent(home: Home, outbox: Outbox, shares: Shares) -> Unsent:
    """Find the shared captures that the hub does not have.

    The inbox is read first, so that a capture which a reflect moves meanwhile is met twice rather than never.
    """
    found = Unsent()
    if shares.are_none:
        return found
    by_id = {capture["id"]: capture for capture in _inbox(home, shares)}
    finished = outbox.finished_archives(shares.basis)
    for name in layout.ARCHIVED_BATCH.names(home):
        if name not in finished:
            archived = read_archive(home, name).captures
            shared = {capture["id"]: capture for capture in archived if shares.covers(capture)}
            found.archives[name] = list(shared)
            by_id |= shared
    sent = outbox.sent(list(by_id))
    found.captures = [capture for capture_id, capture in by_id.items() if capture_id not in sent]
    return found


def send_captures(
    home: Home, hub: HubClient, outbox: Outbox, shares: Shares, progress: Progress
) -> tuple[int, list[str]]:
    """Send what is unsent. Return how many the hub took, and the cause for each that it refused."""
    waiting = unsent(home, outbox, shares)
    rows = list(_portable(home, shares, waiting.captures))
    refused: dict[str, str] = {}
    done = 0
    while done < len(rows):
        progress(done, len(rows))
        done += _send_batch(hub, outbox, rows[done : done + _BATCH], refused)
    finished = [name for name, ids in waiting.archives.items() if refused.keys().isdisjoint(ids)]
    outbox.finish_archives(finished, shares.basis)
    causes = [f"{capture_id}: {cause}" for capture_id, cause in refused.items()]
    return done - len(refused), causes


def _send_batch(hub: HubClient, outbox: Outbox, batch: list[dict[str, Any]], refused: dict[str, str]) -> int:
    """Send as much of the batch as fits in one request, and add to `refused`. Return how many were dealt with."""
    body = msgspec.json.encode(wire.CaptureBatch(batch))
    if len(body) > _BATCH_BYTES and len(batch) > 1:
        return _send_batch(hub, outbox, batch[: len(batch) // 2], refused)
    try:
        receipt = hub.ask("/api/team/captures", wire.Receipt, body)
    except SlowDown as limit:
        _wait(limit.seconds)
        return 0
    ids = [row["id"] for row in batch[: receipt.taken]]
    if not ids:
        raise hub.not_a_hub()
    for refusal in receipt.refused:
        if not 0 <= refusal.position < len(ids):
            raise hub.not_a_hub()
        refused[ids[refusal.position]] = refusal.error
    outbox.mark_sent([capture_id for capture_id in ids if capture_id not in refused])
    if len(ids) < len(batch):
        _wait(receipt.retry_after)
    return len(ids)


def send_votes(hub: HubClient, outbox: Outbox) -> int:
    votes = outbox.votes()
    for start in range(0, len(votes), wire.MOST_FILES):
        batch = votes[start : start + wire.MOST_FILES]
        body = wire.Votes([wire.Vote(learning_id, task[:500]) for learning_id, task in batch])
        hub.ask("/api/team/votes", wire.Recorded, body)
        outbox.drop_votes(batch)
    return len(votes)


def send_counts(home: Home, hub: HubClient, outbox: Outbox, shares: Shares, team_ids: set[str]) -> int:
    """Send the delivery counts that have changed, and return how many rows those were."""
    rows = _count_rows(home, shares, team_ids)
    known = outbox.counts()
    changed = [key for key, row in rows.items() if known.get(key) != repr(row)]
    for start in range(0, len(changed), _BATCH):
        batch = {key: rows[key] for key in changed[start : start + _BATCH]}
        learnings = [row for row in batch.values() if isinstance(row, wire.LearningCounts)]
        days = [row for row in batch.values() if isinstance(row, wire.DayCounts)]
        hub.ask("/api/team/counts", wire.Recorded, wire.Counts(outbox.laptop_id(), learnings, days))
        outbox.mark_counts((key, repr(row)) for key, row in batch.items())
    return len(changed)


def _count_rows(home: Home, shares: Shares, team_ids: set[str]) -> dict[str, wire.LearningCounts | wire.DayCounts]:
    """Return the counts that may leave: for the team's own learnings, and by day for what is shared."""
    keys: dict[str, str] = {}
    for project in shares.projects:
        keys |= dict.fromkeys(project.ids, portable_keys(project)[-1])
    if shares.hub_wide:
        keys[""] = ""
    rows: dict[str, wire.LearningCounts | wire.DayCounts] = {}
    with open_usage(home) as usage:
        for learning_id, tally in usage.tallies().items():
            if learning_id in team_ids:
                rows[learning_id] = wire.LearningCounts(learning_id, **vars(tally))
        for day, project_id, delivered, blocked, opened, sessions, size in usage.days():
            if project_id in keys:
                with suppress(msgspec.ValidationError):  # a day from a clock that was far out
                    row = wire.DayCounts(day, keys[project_id], delivered, blocked, opened, sessions, size)
                    rows[f"{day} {project_id}"] = msgspec.convert(msgspec.structs.asdict(row), wire.DayCounts)
    return rows


def _inbox(home: Home, shares: Shares) -> list[Capture]:
    """Return the inbox's shared captures, each under the id that it will keep."""
    shared, unsettled = _read_shared(home, shares)
    if unsettled:
        # A line with neither id nor time is named after the batch that takes it. Passing through one settles that.
        drain(home, lambda _: Sorting())
        shared, unsettled = _read_shared(home, shares)
    return [capture for capture in shared if capture["id"] not in unsettled]


def _read_shared(home: Home, shares: Shares) -> tuple[list[Capture], set[str]]:
    """Return the inbox's shared captures, and the ids among them that may still change."""
    shared = list(filter(shares.covers, read_inbox(home).captures))
    unsettled = {capture["id"] for capture in shared if "ts" not in capture}
    if unsettled:
        written = (read_bytes(home.inbox) or b"").decode(errors="replace")
        unsettled.difference_update(written.split('"'))
    return shared, unsettled


def _portable(home: Home, shares: Shares, captures: list[Capture]) -> Iterator[dict[str, Any]]:
    """Yield captures tagged as every laptop would tag them, without this machine's paths and transcripts."""
    checkouts = {project.id: last_checkout(home, project) for project in shares.projects}
    tags = {project.id: _portable_tag(project) for project in shares.projects}
    for capture in captures:
        row: dict[str, Any] = dict(capture)
        project = shares.project(tag_of(capture))
        if project:
            row |= tags[project.id]
        for name in _STAYS_HERE:
            row.pop(name, None)
        if project and (checkout := checkouts[project.id]):
            root = os.path.join(checkout, "")
            row = _from_root(row, root)
            if "check" in row:
                row["check"] = [_from_root(clause, root) for clause in row["check"]]
        yield row


def _from_root(fields: dict[str, Any], root: str) -> dict[str, Any]:
    """Return a copy of a capture or of a clause, with its paths given from the checkout's root."""
    relative = dict(fields)
    for name in fields.keys() & {"paths", "except", "evidence"}:
        relative[name] = [path.removeprefix(root) or path for path in fields[name]]
    return relative


def _portable_tag(project: Project) -> dict[str, Any]:
    """Name its earlier remotes too, so that the hub takes a renamed repository for the project that it has."""
    tag: dict[str, Any] = {"repo_hint": project.name}
    if project.keys:
        *earlier, tag["project_key"] = portable_keys(project)
        if remotes := list(filter(is_remote_key, earlier)):
            tag[wire.OTHER_KEYS] = remotes[-wire.MOST_KEYS :]
    return tag


def _wait(seconds: int) -> None:
    if seconds > _LONGEST_WAIT:
        raise SlowDown(seconds)
    time.sleep(max(seconds, 1))
