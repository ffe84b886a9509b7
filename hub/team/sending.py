"""What goes up in a sync: shared captures, votes and delivery counts. Each is marked as sent once the hub has it."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from hub.delivery.usage import open_usage
from hub.home.files import read_bytes
from hub.home.paths import Home
from hub.home.progress import Progress
from hub.home.projects import known_checkouts, portable_keys
from hub.inbox.batches import Sorting, archive_names, drain, read_archive, read_inbox
from hub.inbox.outbox import Outbox, Shares, Tag, tag_of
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
    """The inbox is read first, so that a capture which a reflect moves meanwhile is met twice rather than never."""
    found = Unsent()
    if shares.are_none:
        return found
    by_id = {capture["id"]: capture for capture in _inbox(home, shares)}
    finished = outbox.finished_archives(shares.basis)
    for name in archive_names(home):
        if name not in finished:
            shared = {capture["id"]: capture for capture in filter(shares.covers, read_archive(home, name).captures)}
            found.archives[name] = list(shared)
            by_id |= shared
    sent = outbox.sent(list(by_id))
    found.captures = [capture for capture_id, capture in by_id.items() if capture_id not in sent]
    return found


def send_captures(
    home: Home, hub: HubClient, outbox: Outbox, shares: Shares, progress: Progress
) -> Iterator[int | str]:
    """Yields how many the hub took from each batch, and the cause for each one that it refused."""
    waiting, refused = unsent(home, outbox, shares), set[str]()
    rows = list(_portable(home, shares, waiting.captures))
    done = 0
    while done < len(rows):
        progress(done, len(rows))
        batch = rows[done : done + _BATCH]
        while len(body := msgspec.json.encode(wire.CaptureBatch(batch))) > _BATCH_BYTES and len(batch) > 1:
            batch = batch[: len(batch) // 2]
        try:
            receipt = hub.ask("/api/team/captures", wire.Receipt, body)
        except SlowDown as limit:
            _wait(limit.seconds)
            continue
        ids = [row["id"] for row in batch[: receipt.taken]]
        if not ids or not all(0 <= refusal.position < len(ids) for refusal in receipt.refused):
            raise hub.not_a_hub()
        refused.update(ids[refusal.position] for refusal in receipt.refused)
        outbox.mark_sent([capture_id for capture_id in ids if capture_id not in refused])
        done += len(ids)
        yield len(ids) - len(receipt.refused)
        yield from (f"{ids[refusal.position]}: {refusal.error}" for refusal in receipt.refused)
        if len(ids) < len(batch):
            _wait(receipt.retry_after)
    outbox.finish_archives((name for name, ids in waiting.archives.items() if refused.isdisjoint(ids)), shares.basis)


def send_votes(hub: HubClient, outbox: Outbox) -> int:
    votes = outbox.votes()
    for start in range(0, len(votes), wire.MOST_FILES):
        batch = votes[start : start + wire.MOST_FILES]
        hub.ask("/api/team/votes", wire.Recorded, wire.Votes([wire.Vote(id, task[:500]) for id, task in batch]))
        outbox.drop_votes(batch)
    return len(votes)


def send_counts(home: Home, hub: HubClient, outbox: Outbox, shares: Shares, team_ids: set[str]) -> int:
    """Numbers only: for the team's own learnings, and by day for what is shared. Returns how many rows had changed."""
    keys = {project.id: portable_keys(project)[-1] for project in shares.projects}
    keys |= {"": ""} if shares.hub_wide else {}
    rows: dict[str, wire.LearningCounts | wire.DayCounts] = {}
    with open_usage(home) as usage:
        for learning_id, tally in usage.tallies().items():
            if learning_id in team_ids:
                counts = (tally.delivered, tally.blocked, tally.opened, tally.first_matched, tally.last_matched)
                rows[learning_id] = wire.LearningCounts(learning_id, *counts)
        for day, project_id, delivered, blocked, opened, sessions, size in usage.days():
            if project_id in keys:
                with suppress(msgspec.ValidationError):  # a day from a clock that was far out
                    row = wire.DayCounts(day, keys[project_id], delivered, blocked, opened, sessions, size)
                    rows[f"{day} {project_id}"] = msgspec.convert(msgspec.structs.asdict(row), wire.DayCounts)
    known = outbox.counts()
    changed = [key for key, row in rows.items() if known.get(key) != repr(row)]
    for start in range(0, len(changed), _BATCH):
        batch = {key: rows[key] for key in changed[start : start + _BATCH]}
        learnings = [row for row in batch.values() if isinstance(row, wire.LearningCounts)]
        days = [row for row in batch.values() if isinstance(row, wire.DayCounts)]
        hub.ask("/api/team/counts", wire.Recorded, wire.Counts(outbox.laptop_id(), learnings, days))
        outbox.mark_counts((key, repr(row)) for key, row in batch.items())
    return len(changed)


def _inbox(home: Home, shares: Shares) -> list[Capture]:
    """Its shared captures, each under the id that it will keep."""

    def read() -> tuple[list[Capture], bool]:
        shared = list(filter(shares.covers, read_inbox(home).captures))
        timeless = {capture["id"] for capture in shared if "ts" not in capture}
        written = (read_bytes(home.inbox) or b"").decode(errors="replace").split('"') if timeless else []
        unsettled = timeless.difference(written)
        return [capture for capture in shared if capture["id"] not in unsettled], not unsettled

    captures, complete = read()
    if complete:
        return captures
    # A line with neither id nor time is named after the batch that takes it. Passing through one settles that.
    drain(home, lambda _: Sorting())
    return read()[0]


def _portable(home: Home, shares: Shares, captures: list[Capture]) -> Iterator[dict[str, Any]]:
    """Tagged as every laptop would tag them, and without this machine's paths and transcripts."""
    checkouts, tags = known_checkouts(home), dict[Tag, dict[str, str]]()
    for capture in captures:
        tag = tag_of(capture)
        project = shares.project(tag)
        if tag not in tags:
            tags[tag] = {"repo_hint": project.name} if project else {}
            tags[tag] |= {"project_key": portable_keys(project)[-1]} if project and project.keys else {}
        row: dict[str, Any] = {**capture, **tags[tag]}
        for name in _STAYS_HERE:
            row.pop(name, None)
        if project and project.id in checkouts:
            root = os.path.join(checkouts[project.id], "")
            for name in row.keys() & {"paths", "evidence"}:
                row[name] = [path.removeprefix(root) or path for path in row[name]]
        yield row


def _wait(seconds: int) -> None:
    if seconds > _LONGEST_WAIT:
        raise SlowDown(seconds)
    time.sleep(max(seconds, 1))
