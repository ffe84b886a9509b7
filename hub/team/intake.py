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
from hub.home.addresses import is_remote_key, usual_key
from hub.home.destinations import REPO
from hub.home.files import append_lines, folder_changed_at
from hub.home.paths import Home
from hub.home.project_links import link_tag
from hub.home.projects import list_projects, portable_keys
from hub.home.text import is_text_list, one_line, shorten, storable
from hub.inbox.fields import MAX_FIELD_CHARS
from hub.inbox.lines import as_lines, read_lines
from hub.inbox.outbox import tag_of
from hub.inbox.record import Capture
from hub.inbox.redact import redact
from hub.knowledge.events import add_vote, events_file
from hub.knowledge.index import open_index
from hub.knowledge.learning import OWN_SOURCE
from hub.store.database import Store
from hub.store.team_tables import LaptopDay, LaptopTally
from hub.team.wire import MOST_KEYS, OTHER_KEYS, Counts, Refusal, Vote

_encoder = msgspec.json.Encoder()


def take_captures(home: Home, given: list[dict[str, Any]], actor: str) -> list[Refusal]:
    """Clean captures as inbox lines, and queue them with one write. Return those that were refused."""
    lines = read_lines(_encoder.encode_lines(given), os.urandom(8).hex())
    for capture in lines.captures:
        capture["actor"] = actor
        if capture.get("destination") == REPO.name:
            del capture["destination"]  # the laptop writes its own repository
    link_projects(home, lines.captures, _other_keys(given))
    if lines.captures:
        data = as_lines(lines.captures)
        with layout.INBOX_LOCK.lock(home):
            append_lines(home.inbox, data)
    return [Refusal(bad.line - 1, bad.cause) for bad in lines.bad]


def link_projects(home: Home, captures: Iterable[Capture], other_keys: dict[str, list[str]] | None = None) -> None:
    """Link the projects that captures name by key. A key is the same on every laptop, so no checkout is needed."""
    for name, key in set(map(tag_of, captures)):
        if not (name and key):
            continue
        others = (other_keys or {}).get(key, [])
        if not _linked_keys(home.root, folder_changed_at(home.workspaces)).issuperset([key, *others]):
            link_tag(home, shorten(one_line(name), 200), key, others)


def _other_keys(given: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Return, by a project's key, the other remotes that a laptop knows it by."""
    found = {}
    for row in given:
        key = row.get("project_key")
        others = row.get(OTHER_KEYS)
        if isinstance(key, str) and is_text_list(others):
            cleaned = [one_line(storable(other))[:MAX_FIELD_CHARS] for other in row[OTHER_KEYS][:MOST_KEYS]]
            found[key] = list(filter(is_remote_key, cleaned))
    return found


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
        project_ids.update(dict.fromkeys(map(usual_key, portable_keys(project)), project.id))
    tallies = {}
    for tally in counts.learnings:
        learning_id = storable(tally.learning_id)
        tallies[learning_id] = msgspec.structs.asdict(tally) | {"learning_id": learning_id}
    days = {}
    for day in counts.days:
        if usual_key(day.project_key) in project_ids:
            project_id = project_ids[usual_key(day.project_key)]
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
