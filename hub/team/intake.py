"""The hub's side of a sync: taking in captures, votes and delivery counts. Each may be sent twice and counts once."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from sqlalchemy import func, inspect
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import SQLModel

from hub.delivery.table import publish
from hub.home.files import append_lines, folder_changed_at
from hub.home.paths import Home
from hub.home.projects import link_tag, list_projects, portable_keys
from hub.home.text import one_line, shorten, storable
from hub.inbox.capture import inbox_lock
from hub.inbox.lines import read_lines
from hub.inbox.outbox import tag_of
from hub.inbox.record import Capture
from hub.inbox.redact import redact
from hub.knowledge.events import add_vote, events_file
from hub.knowledge.index import open_index
from hub.knowledge.learning import OWN_SOURCE
from hub.store.database import Store
from hub.store.team_tables import LaptopDay, LaptopTally
from hub.team.wire import Counts, Refusal, Vote

_encoder = msgspec.json.Encoder()


def take_captures(home: Home, given: list[dict[str, Any]], actor: str) -> list[Refusal]:
    """Check and redact them as inbox lines, and queue them with one write. A bad one does not hold up the rest."""
    lines = read_lines(_encoder.encode_lines(given), os.urandom(8).hex())
    for capture in lines.captures:
        capture["actor"] = actor
        if "destination" in capture and capture["destination"] == "repo":
            del capture["destination"]  # the laptop writes its own repository
    link_projects(home, lines.captures)
    if lines.captures:
        data = _encoder.encode_lines(lines.captures)
        with inbox_lock(home):
            append_lines(home.inbox, data)
    return [Refusal(bad.line - 1, bad.cause) for bad in lines.bad]


def link_projects(home: Home, captures: Iterable[Capture]) -> None:
    """A key makes a project the same on every laptop, so the hub needs no checkout and nobody to link it."""
    for name, key in set(map(tag_of, captures)):
        if name and key and key not in _linked_keys(home.root, folder_changed_at(home.workspaces)):
            link_tag(home, shorten(one_line(name), 200), key)


def take_votes(home: Home, votes: Sequence[Vote], actor: str) -> int:
    """Returns how many are new. One for a learning that has gone or is out of use is dropped."""
    voted = []
    with open_index(home, sidecars=False) as index:  # afresh, since another replica may just have written the note
        for vote in votes:
            for learning in index.with_id(storable(vote.learning_id)):
                task = redact(one_line(storable(vote.task)))
                in_force = learning.source == OWN_SOURCE and learning.status == "active"
                if task and in_force and add_vote(learning.file, task, actor):
                    voted.append(events_file(learning.file))
    publish(home, voted)
    return len(voted)


def take_counts(store: Store, counts: Counts) -> int:
    ids = {key: project.id for project in list_projects(store.home) for key in portable_keys(project)} | {"": ""}
    tallies = {storable(row.learning_id): msgspec.structs.asdict(row) for row in counts.learnings}
    days = {(ids[row.project_key], row.day): row for row in counts.days if row.project_key in ids}
    _keep_highest(store, LaptopTally, [tallies[id] | {"learning_id": id} for id in sorted(tallies)], counts.laptop)
    rows = [msgspec.structs.asdict(days[key]) | {"project_id": key[0]} for key in sorted(days)]
    _keep_highest(store, LaptopDay, rows, counts.laptop)
    return len(tallies) + len(days)


def _keep_highest(store: Store, model: type[SQLModel], rows: list[dict[str, Any]], laptop: str) -> None:
    """Totals only grow, so a request that arrives late cannot take any back."""
    if not rows:
        return
    table: Any = inspect(model, raiseerr=True).local_table
    insert = (postgresql if store.is_team else sqlite).insert(table)
    larger = func.greatest if store.is_team else func.max
    merged: dict[str, Any] = {}
    for column in table.columns:
        new = insert.excluded[column.name]
        if column.name == "first_matched":
            merged[column.name] = func.coalesce(column, new)
        elif not column.primary_key:
            merged[column.name] = func.coalesce(larger(column, new), column, new)
    values = [{name: row.get(name) for name in table.columns.keys()} | {"laptop": laptop} for row in rows]  # noqa: SIM118
    with store.writing() as session:
        session.execute(insert.on_conflict_do_update(index_elements=table.primary_key.columns, set_=merged), values)


@lru_cache(maxsize=1)
def _linked_keys(root: str, _changed_at: int) -> frozenset[str]:
    return frozenset(key for project in list_projects(Home(root)) for key in project.keys)
