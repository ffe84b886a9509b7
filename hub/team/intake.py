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
from hub.home import layout
from hub.home.destinations import REPO
from hub.home.files import append_lines, folder_changed_at
from hub.home.paths import Home
from hub.home.project_links import link_tag
from hub.home.projects import list_projects, portable_keys
from hub.home.text import one_line, shorten, storable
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
    """Clean captures as inbox lines, and queue them with one write. Return those that were refused."""
    lines = read_lines(_encoder.encode_lines(given), os.urandom(8).hex())
    for capture in lines.captures:
        capture["actor"] = actor
        if capture.get("destination") == REPO.name:
            del capture["destination"]  # the laptop writes its own repository
    link_projects(home, lines.captures)
    if lines.captures:
        data = _encoder.encode_lines(lines.captures)
        with layout.INBOX_LOCK.lock(home):
            append_lines(home.inbox, data)
    return [Refusal(bad.line - 1, bad.cause) for bad in lines.bad]


def link_projects(home: Home, captures: Iterable[Capture]) -> None:
    """Link the projects that captures name by key. A key is the same on every laptop, so no checkout is needed."""
    for name, key in set(map(tag_of, captures)):
        if name and key and key not in _linked_keys(home.root, folder_changed_at(home.workspaces)):
            link_tag(home, shorten(one_line(name), 200), key)


def take_votes(home: Home, votes: Sequence[Vote], actor: str) -> int:
    """Record votes, and return how many are new. One for a learning that is not in force is dropped."""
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
    project_ids = {"": ""}  # outside any project
    for project in list_projects(store.home):
        project_ids.update(dict.fromkeys(portable_keys(project), project.id))
    tallies = {}
    for tally in counts.learnings:
        learning_id = storable(tally.learning_id)
        tallies[learning_id] = msgspec.structs.asdict(tally) | {"learning_id": learning_id}
    days = {}
    for day in counts.days:
        if day.project_key in project_ids:
            project_id = project_ids[day.project_key]
            days[project_id, day.day] = msgspec.structs.asdict(day) | {"project_id": project_id}
    _keep_highest(store, LaptopTally, [tallies[key] for key in sorted(tallies)], counts.laptop)
    _keep_highest(store, LaptopDay, [days[key] for key in sorted(days)], counts.laptop)
    return len(tallies) + len(days)


def _keep_highest(store: Store, model: type[SQLModel], rows: list[dict[str, Any]], laptop: str) -> None:
    """Store the larger of each old and new total, so that a request that arrives late takes nothing back."""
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
    values = []
    for row in rows:
        known = {column.name: row.get(column.name) for column in table.columns}
        values.append(known | {"laptop": laptop})
    upsert = insert.on_conflict_do_update(index_elements=table.primary_key.columns, set_=merged)
    with store.writing() as session:
        session.execute(upsert, values)


@lru_cache(maxsize=1)
def _linked_keys(root: str, _changed_at: int) -> frozenset[str]:
    return frozenset(key for project in list_projects(Home(root)) for key in project.keys)
