"""Reads one transcript from where it was left off, and judges its turns."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from hub.home.clock import iso, parse_time
from hub.home.ids import derived_id
from hub.home.paths import Home
from hub.home.text import folded, one_line, storable
from hub.inbox.redact import redact
from hub.judge.corrections import find_corrections
from hub.transcripts.ledger import Cursor, Finding, landmark_at, stamp_of
from hub.transcripts.records import Lines
from hub.transcripts.sessions import Transcript
from hub.transcripts.turns import Prompt, Suspicion, Watch, head, tail, turns

_TURNS_AT_ONCE = 128
_MOST_TEXT = 1900  # a capture's summary has to hold it


@dataclass(frozen=True)
class Reading:
    findings: list[Finding]
    cursor: Cursor
    unreadable: int  # lines


def read_on(
    home: Home,
    transcript: Transcript,
    cursor: Cursor,
    *,
    project: str | None,
    excerpt_limit: int,
    reached: Callable[[int], None],
) -> Reading:
    path, session = transcript.path, transcript.session
    stamp = stamp_of(os.stat(path))
    if cursor.offset and cursor.landmark != landmark_at(path, cursor.offset):
        cursor = Cursor()
    lines, watch = Lines(path, cursor.offset, reached), Watch(**cursor.watch)

    def finding(turn: Prompt | Suspicion, kind: str, text: str, reason: str, summary: str, excerpt: str) -> Finding:
        moment = parse_time(turn.at) if turn.at else None
        return Finding(
            id=derived_id("T", storable(f"{session.client} {kind} {turn.key} {folded(turn.text)}").encode()),
            kind=kind,
            text=text,
            reason=reason,
            client=session.client,
            session_id=session.id,
            at=iso(moment) if moment else None,
            cwd=session.cwd,
            project=project,
            summary=one_line(summary),
            excerpt=head(excerpt, excerpt_limit) if excerpt_limit else "",
        )

    def judged(batch: list[Prompt | Suspicion]) -> Iterator[Finding]:
        # Redacted whole: a sentence on its own may hold a part of a secret that no pattern knows.
        prompts = [(redact(storable(turn.text)), turn.setting) for turn in batch if isinstance(turn, Prompt)]
        verdicts = iter(find_corrections(home, prompts))
        for turn in batch:
            if isinstance(turn, Suspicion):
                excerpt = f"{turn.evidence}\nAgent: {turn.text}"
                reason = turn.reason + (" (a subagent)" if session.subagent or turn.delegated else "")
                yield finding(turn, "suspicious", turn.text, reason, turn.lesson, excerpt)
            elif correction := next(verdicts):
                text = head(correction.text, _MOST_TEXT)
                yield finding(turn, "correction", text, correction.reason, text, _exchange(turn, excerpt_limit))

    found: list[Finding] = []
    stream = turns(transcript.events(lines), watch)
    while batch := list(islice(stream, _TURNS_AT_ONCE)):
        found += judged(batch)
    return Reading(found, Cursor(stamp, lines.offset, landmark_at(path, lines.offset), watch.saved()), lines.unreadable)


def _exchange(prompt: Prompt, limit: int) -> str:
    """The turn with what led to it. The user's words get most of the room."""
    room = max(2, min(600, limit // 5))
    before = [("Agent ran", head(prompt.did, room)), ("Agent", tail(prompt.said, room))]
    return "".join(f"{who}: {text}\n" for who, text in before if text) + f"User: {prompt.text}"
