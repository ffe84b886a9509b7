"""Votes and reinforcements: an append-only file beside the note, which git merges by union."""

import json
import os
from typing import Any

from hub.home.clock import DAY, iso, parse_time
from hub.home.files import append_lines, read_bytes, replace_atomically
from hub.knowledge.invisible import visible

HALF_LIFE_DAYS = 180
EVENTS_ENDING = ".events.jsonl"
_UNION = f"*{EVENTS_ENDING} merge=union\n"
GIT_ATTRIBUTES = f"{_UNION}*.entities.yaml linguist-generated gitlab-generated\n"  # folded away in a pull request
OWN_ATTRIBUTES = (GIT_ATTRIBUTES, _UNION)  # every text that Chain has given that file

Event = dict[str, Any]


def events_file(note_file: str) -> str:
    return os.path.splitext(note_file)[0] + EVENTS_ENDING


def attributes_file(note_file: str) -> str:
    return os.path.join(os.path.dirname(note_file), ".gitattributes")


def read_events(note_file: str) -> list[Event]:
    """Return each vote and reinforcement once, oldest first, however often a merge has repeated its line."""
    if os.path.basename(note_file) == "learning.yaml":
        rows = [_orbit_vote(row) for row in read_rows(os.path.join(os.path.dirname(note_file), "votes.jsonl"))]
    else:
        rows = read_rows(events_file(note_file))
    first: dict[str, Event] = {}
    for row in sorted(rows, key=event_time):
        first.setdefault(_identity(row), row)
    return list(first.values())


def add_vote(note_file: str, task: str, voter: str) -> bool:
    """Add a vote, and return whether it is new. A task gives a learning one vote."""
    vote = {"type": "vote", "at": iso(), "task": task, "voter": voter}
    if _identity(vote) in map(_identity, read_events(note_file)):
        return False
    if not os.path.lexists(attributes_file(note_file)):
        replace_atomically(attributes_file(note_file), GIT_ATTRIBUTES)
    append_lines(events_file(note_file), event_line(vote).encode())
    return True


def event_line(event: Event) -> str:
    line = json.dumps(event, ensure_ascii=False, separators=(",", ":"))
    return visible(line, spell=lambda character: json.dumps(character)[1:-1]) + "\n"


def weight(note_file: str, now: float) -> float:
    return sum(decayed(event_time(event), now) for event in read_events(note_file))


def decayed(at: float, now: float) -> float:
    """Return what one vote cast at `at` is worth now."""
    return float(2 ** (-max(now - at, 0) / DAY / HALF_LIFE_DAYS))


def read_rows(file: str) -> list[Event]:
    rows = []
    for line in (read_bytes(file) or b"").split(b"\n"):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            continue  # blank, or torn by a crash or a merge
        if isinstance(row, dict):
            rows.append(row)
    return rows


def _orbit_vote(row: Event) -> Event:
    # Orbit counts one vote for each model and task.
    voter = row.get("voter_model")
    return {"type": "vote", "at": row.get("voted_at"), "task": f"{row.get('task_id')} by {voter}", "voter": voter}


def _identity(event: Event) -> str:
    return f"{event.get('type')} {event.get('task') or event.get('capture')}"


def event_time(event: Event) -> float:
    moment = parse_time(str(event.get("at")))
    return moment.timestamp() if moment else 0
