"""Making a capture and appending it to the inbox."""

from __future__ import annotations

import json
import os

from hub.errors import Invalid
from hub.home.clock import iso, parse_time
from hub.home.files import Lock, append_lines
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

_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "PI_SESSION_ID")
# What each client sets for its shell commands. A command can unset them, so this stops accidents only.
_AGENT_VARIABLES = {
    "claude": ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX_NETWORK_DISABLED"),
    "gemini": ("GEMINI_CLI",),
    "pi": ("PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE"),
    "other": ("AI_AGENT",),
}


def capture(home: Home, given: dict[str, Any], place: Place | None = None) -> Capture:
    """Queue one capture. With a `place`, it is tagged with that project unless it names another."""
    record = make_capture(home, given, place)
    append_captures(home, [record])
    return record


def make_capture(home: Home, given: dict[str, Any], place: Place | None = None) -> Capture:
    """A checked, redacted capture with its id and time, not yet in the inbox."""
    given = given | _project_tag(home, place, given.get("repo_hint")) if place else dict(given)
    if isinstance(given.get("excerpt"), str):
        from hub.home.settings import settings_or_defaults

        limit = min(settings_or_defaults(home)["maxExcerptChars"], 16_000)
        # Redacted before the cut, which could leave half of a secret unrecognisable.
        given["excerpt"] = shorten(redact(given["excerpt"][: limit + 4000]), limit) if limit else None
    fields = clean_fields(given)
    if "paths" in fields and place and place.checkout:
        fields["paths"] = from_root(fields["paths"], place.checkout.root)
    for name, choices in (("event", EVENTS), ("target", TARGETS), ("destination", ("hub", "memory", "repo"))):
        if fields.get(name, choices[0]) not in choices:
            raise Invalid(f"invalid_{name}", f"The {name} cannot be {fields[name]!r}.", f"Use {', '.join(choices)}.")
    if "ts" in fields and parse_time(fields["ts"]) is None:
        raise Invalid("invalid_time", f"{fields['ts']!r} is not a clear time.", "Write it as 2026-03-02T09:14:00Z.")
    record: Capture = {"id": new_id("C"), "ts": iso(), **fields}  # type: ignore[typeddict-item]
    return record


def append_captures(home: Home, captures: Iterable[Capture]) -> None:
    """Append captures that are already clean, with one write and one flush to disk."""
    if lines := encode_captures(captures):
        with inbox_lock(home):
            append_lines(home.inbox, lines)


def encode_captures(captures: Iterable[Capture]) -> bytes:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    return "".join(f"{encode(record)}\n" for record in captures).encode()


def inbox_lock(home: Home) -> Lock:
    return Lock(os.path.join(home.queue, "inbox.lock"))


def session_from_environment() -> str | None:
    return next(filter(None, map(os.environ.get, _SESSION_VARIABLES)), None)


def agent_from_environment() -> str | None:
    """The client whose shell this is; None for a person's."""
    for client, names in _AGENT_VARIABLES.items():
        if any(map(os.environ.get, names)):
            return client
    return None


def origin_from_environment() -> dict[str, str | None]:
    """The fields that say who made a capture in this shell."""
    return {"session_id": session_from_environment(), "found_by": "agent" if agent_from_environment() else None}


def _project_tag(home: Home, place: Place, named: str | None) -> dict[str, str]:
    if place.checkout is None or place.name is None:
        return {}
    if named and name_key(named) not in (name_key(place.name), name_key(place.checkout.name)):
        return {}
    note_visit(home, place)
    return {"repo_hint": named or place.name, "project_key": place.checkout.key}
