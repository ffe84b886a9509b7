"""Making a capture and appending it to the inbox."""

from __future__ import annotations

import json

from hub.clients.registry import agent_from_environment, session_from_environment
from hub.errors import Invalid
from hub.home import layout
from hub.home.clock import iso, parse_time
from hub.home.destinations import CAPTURABLE
from hub.home.files import append_lines
from hub.home.ids import new_id
from hub.home.paths import Home, from_root
from hub.home.projects import Place, note_visit
from hub.home.text import name_key, shorten
from hub.inbox.fields import EVENTS, TARGETS, clean_fields
from hub.inbox.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from hub.inbox.record import Capture

_CHOICES = {"event": EVENTS, "target": TARGETS, "destination": CAPTURABLE}


def capture(home: Home, given: dict[str, Any], place: Place | None = None) -> Capture:
    """Queue one capture. With a `place`, it is tagged with that project unless it names another."""
    record = make_capture(home, given, place)
    append_captures(home, [record])
    return record


def make_capture(home: Home, given: dict[str, Any], place: Place | None = None) -> Capture:
    """Return a valid, redacted capture with its id and time, without queueing it."""
    given = dict(given)
    if place:
        given |= _project_tag(home, place, given.get("repo_hint"))
    if isinstance(given.get("excerpt"), str):
        given["excerpt"] = _cut_excerpt(home, given["excerpt"])
    fields = clean_fields(given)
    if "paths" in fields and place and place.checkout:
        fields["paths"] = from_root(fields["paths"], place.checkout.root)
    _refuse_unknown_values(fields)
    record: Capture = {"id": new_id("C"), "ts": iso(), **fields}  # type: ignore[typeddict-item]
    return record


def append_captures(home: Home, captures: Iterable[Capture]) -> None:
    """Append captures that are already clean, with one write and one flush to disk."""
    if lines := encode_captures(captures):
        with layout.INBOX_LOCK.lock(home):
            append_lines(home.inbox, lines)


def encode_captures(captures: Iterable[Capture]) -> bytes:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    return "".join(f"{encode(record)}\n" for record in captures).encode()


def origin_from_environment() -> dict[str, str | None]:
    """Return the fields that say who made a capture in this shell."""
    finder = "agent" if agent_from_environment() else None
    return {"session_id": session_from_environment(), "found_by": finder}


def _cut_excerpt(home: Home, excerpt: str) -> str | None:
    from hub.home.settings import settings_or_defaults

    limit = min(settings_or_defaults(home)["maxExcerptChars"], 16_000)
    if not limit:
        return None
    # Redacted before the cut, which could leave half of a secret unrecognisable.
    return shorten(redact(excerpt[: limit + 4000]), limit)


def _refuse_unknown_values(fields: dict[str, Any]) -> None:
    for name, choices in _CHOICES.items():
        if name in fields and fields[name] not in choices:
            cause = f"The {name} cannot be {fields[name]!r}."
            raise Invalid(f"invalid_{name}", cause, f"Use {', '.join(choices)}.")
    if "ts" in fields and parse_time(fields["ts"]) is None:
        cause = f"{fields['ts']!r} is not a clear time."
        raise Invalid("invalid_time", cause, "Write it as 2026-03-02T09:14:00Z.")


def _project_tag(home: Home, place: Place, named: str | None) -> dict[str, str]:
    if place.checkout is None or place.name is None:
        return {}
    if named and name_key(named) not in (name_key(place.name), name_key(place.checkout.name)):
        return {}
    key = place.key or ""
    note_visit(home, place)
    return {"repo_hint": named or place.name, "project_key": key}
