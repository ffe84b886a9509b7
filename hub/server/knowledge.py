"""What the Knowledge routes and pages share."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated

from litestar.params import QueryParameter

from hub.delivery.table import publish
from hub.errors import Invalid
from hub.home.paths import Home
from hub.home.projects import Place
from hub.home.text import storable
from hub.knowledge.index import Index, open_index
from hub.knowledge.learning import Learning
from hub.knowledge.schema import confidence_word
from hub.knowledge.sources import Added, Source, add_source, remove_source
from hub.server.rendering import address

Hops = Annotated[int, QueryParameter(ge=1, le=2)]


@dataclass(frozen=True)
class ShownNote:
    """A learning as a page shows it."""

    learning: Learning
    address: str
    status: str  # may be `stale`, which the learning's own never is
    band: str | None  # high, medium or low


def served_index(home: Home, place: Place) -> AbstractContextManager[Index]:
    """Open the index as the hub's poll left it, so that a request's cost does not grow with the files."""
    return open_index(home, place=place, refresh=False)


def shown(index: Index, learnings: Sequence[Learning]) -> list[ShownNote]:
    notes = []
    for learning, row in zip(learnings, index.rows(learnings), strict=True):
        band = confidence_word(learning.confidence)
        notes.append(ShownNote(learning, note_address(row["ref"]), row["status"], band))
    return notes


def note_address(ref: str) -> str:
    # Browsers and routers tidy a path, so an id with a slash, a percent sign or only dots goes in the query.
    if set(ref) & set("/\\%") or not ref.strip("."):
        return address("/knowledge/learnings", id=ref)
    return address(f"/knowledge/learnings/{ref}")


def start_reading(
    home: Home, place: Place, path: str, name: str | None, project: str | None, push: bool | None
) -> Added:
    if not os.path.isabs(os.path.expanduser(storable(path))):  # the caller cannot know the hub's current folder
        raise Invalid("invalid_source", f"{storable(path)!r} is not a full path.", "Start it with / or ~/.")
    added = add_source(home, path, name=name, project=project, push=push)
    publish(home, place=place)
    return added


def stop_reading(home: Home, place: Place, name: str) -> Source:
    source = remove_source(home, name)
    publish(home, place=place)
    return source
