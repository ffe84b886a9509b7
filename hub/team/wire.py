"""What a laptop and its team hub say to each other. Unknown fields are ignored, so either may be upgraded first."""

import hashlib
from typing import Annotated, Any

from msgspec import Meta, Struct

from hub.errors import Refused
from hub.home import layout
from hub.knowledge.events import EVENTS_ENDING

MOST_ROWS = 2000  # in one request
_MOST_NAMED = 3
MOST_FILES = 500
MOST_KEYS = 20
OTHER_KEYS = "other_project_keys"  # beside a capture's `project_key`; the hub keeps it with the project alone

_Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
_Name = Annotated[str, Meta(max_length=500)]
_Time = Annotated[str, Meta(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]{12}Z$")]

Manifest = dict[str, str]  # each file's digest, by `<folder>/<name>`


class Identity(Struct):
    name: str
    role: str
    version: str


class CaptureBatch(Struct):
    captures: Annotated[list[dict[str, Any]], Meta(max_length=MOST_ROWS)]


class Refusal(Struct):
    position: int  # in the batch, from 0
    error: str


class Receipt(Struct, rename="camel"):
    taken: _Count  # this many, from the start of the batch, are on the hub's disk or among the refused
    refused: list[Refusal]
    retry_after: _Count  # seconds until the rate limit has room for the rest


class Listing(Struct):
    unchanged: bool
    files: Manifest
    withheld: list[str] = []  # folders and notes that the hub has lost or cannot read; a laptop keeps its own


class FileRequest(Struct):
    names: Annotated[list[_Name], Meta(max_length=MOST_FILES)]


class Files(Struct):
    files: dict[str, str | None]  # None for one that has gone; those that did not fit are left out


class Vote(Struct):
    learning_id: _Name
    task: Annotated[str, Meta(min_length=1, max_length=500)]


class Votes(Struct):
    votes: Annotated[list[Vote], Meta(max_length=MOST_FILES)]


class LearningCounts(Struct):
    learning_id: _Name
    delivered: _Count
    blocked: _Count
    opened: _Count
    first_matched: _Time | None = None
    last_matched: _Time | None = None
    overridden: _Count = 0
    reminded: _Count = 0
    muted: _Count = 0


class DayCounts(Struct):
    day: Annotated[int, Meta(ge=0, le=100_000)]
    project_key: _Name  # empty outside any project
    delivered: _Count
    blocked: _Count
    opened: _Count
    sessions: _Count
    bytes: _Count


class Counts(Struct):
    """A laptop's running totals, as far as they have changed."""

    laptop: Annotated[str, Meta(pattern=r"^M-[a-z0-9]{12}$")]
    learnings: Annotated[list[LearningCounts], Meta(max_length=MOST_ROWS)] = []
    days: Annotated[list[DayCounts], Meta(max_length=MOST_ROWS)] = []


class Recorded(Struct):
    recorded: int


def withheld_error(names: list[str]) -> Refused:
    files = [name if "/" in name else layout.PROJECT.relative(name) for name in names[:_MOST_NAMED]]
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    cause = f"The team hub cannot read its {', '.join(files)}{more}. What laptops have of that stays as it is."
    return Refused("project_withheld", cause, "Ask an admin to run `chain doctor` there.")


def file_digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def manifest_digest(manifest: Manifest) -> str:
    listing = "".join(f"{name}\0{manifest[name]}\0" for name in sorted(manifest))
    return file_digest(listing.encode(errors="replace"))


def is_shared_name(name: str) -> bool:
    """Return whether this names a note or its events, one folder deep. Sync reads and writes no other path."""
    parts = name.split("/")
    return len(parts) == 2 and all(map(_is_plain, parts)) and name.endswith((".md", EVENTS_ENDING))


def _is_plain(part: str) -> bool:
    return part.isprintable() and not part.startswith(".") and 0 < len(part.encode()) <= 200
