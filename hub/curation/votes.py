"""A vote says that a learning helped in a task. The terminal, the MCP tool and the page all cast it here."""

import os
from dataclasses import dataclass

from hub.delivery.table import publish
from hub.errors import Refused
from hub.home.clock import iso, now
from hub.home.paths import Home, is_within
from hub.home.projects import Place
from hub.home.text import one_line, storable
from hub.inbox.fields import clean_list
from hub.inbox.outbox import open_outbox, queue_vote
from hub.knowledge.events import add_vote, decayed, event_time, events_file, read_events
from hub.knowledge.index import open_index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import TEAM_SOURCE


@dataclass(frozen=True)
class Vote:
    id: str
    task: str
    counted: bool  # false if the task had voted for it already
    votes: int
    queued: bool = False  # for a team's learning: it counts after the next sync


def vote(
    home: Home, learning_id: str, *, voter: str, task: str = "", session: str | None = None, place: Place | None = None
) -> Vote:
    """Cast one vote for each task. With no task the session stands for one, or else the day."""
    with open_index(home, place=place, sidecars=False) as index:
        learning = index.get(learning_id)
    _check_votable(learning)
    voter = one_line(storable(voter))
    if learning.source == TEAM_SOURCE:
        with open_outbox(home) as outbox:  # teammates may all be `ubuntu` or `root`
            voter = f"{voter}@{outbox.laptop_id()}"
    (task,) = clean_list("task", one_line(task) or one_line(session or "") or f"{voter} {iso()[:10]}")
    if learning.source == TEAM_SOURCE:
        has_voted = any(event.get("task") == task for event in read_events(learning.file))
        counted = not has_voted and queue_vote(home, learning.id, task)
        return Vote(learning.id, task, counted, votes_of(learning)[0], queued=counted)
    if counted := add_vote(learning.file, task, voter):
        publish(home, [learning.file, events_file(learning.file)], place=place)
    return Vote(learning.id, task, counted, votes_of(learning)[0])


def votes_of(*versions: Learning) -> tuple[int, float]:
    """Return how many votes a learning has, and what they are worth now. A task counts once for all its versions."""
    events = (event for version in versions for event in read_events(version.file))
    times = {str(event.get("task")): event_time(event) for event in events if event.get("type") == "vote"}.values()
    return len(times), round(sum(decayed(at, now()) for at in times), 3)


def _check_votable(learning: Learning) -> None:
    if learning.source not in (OWN_SOURCE, TEAM_SOURCE):
        cause = f"{learning.id} belongs to the source {learning.source}, which Chain only reads."
        raise Refused("read_only_source", cause, "Capture the lesson if it should be one of Chain's own.")
    if learning.status != "active":
        remedy = f"Vote for {learning.superseded_by or 'a learning that holds now'}."
        raise Refused("not_active", f"{learning.id} is {learning.status}.", remedy)
    # A repository's files come from anyone's commit.
    file = events_file(learning.file)
    if not is_within(file, os.path.dirname(learning.file)):
        raise Refused("outside_repository", f"{file} links out of its folder.", "Make it a plain file.")
