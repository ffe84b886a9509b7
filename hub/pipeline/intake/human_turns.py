"""A human turn as scanning sees it: redacted, cut to size, and with its session and project."""

from dataclasses import dataclass, replace
from typing import Any

from hub.clients.events import TranscriptHeader
from hub.home.clock import iso, parse_time
from hub.home.ids import derived_id
from hub.home.projects import Place
from hub.home.text import folded, one_line, shorten, storable
from hub.transcripts.acts import describe, describe_fully
from hub.transcripts.ledger import Finding
from hub.transcripts.redacted import both_ends, head, tail
from hub.transcripts.turns import QUOTED_AFTER, QUOTED_BEFORE, Prompt

MOST_TEXT = 11_000
_MOST_QUOTED = 1900  # a capture's summary has to hold it
_CHARS_BEFORE = 2000  # of the acts that a model is shown
_CHARS_AFTER = 1000
_HASHED_CHARS = 16_000  # stored ids depend on it


@dataclass(frozen=True)
class HumanTurn:
    id: str
    text: str
    at: str | None
    setting: str
    session: TranscriptHeader
    place: Place
    before: list[str]  # the agent's last commands and edits
    said: str  # and its last words
    after: list[str]
    reply: str

    def finding(
        self,
        finding_id: str,
        kind: str,
        words: str,
        reason: str,
        *,
        excerpt_limit: int,
        rule: str | None = None,
        score: float = 0.0,
        marks: dict[str, Any] | None = None,
    ) -> Finding:
        """Make a finding of `words` in this turn. Its capture would say `rule`, or else those words."""
        words = shorten(words, _MOST_QUOTED)
        return Finding(
            id=finding_id,
            kind=kind,
            text=words,
            reason=reason,
            client=self.session.client,
            session_id=self.session.id,
            at=self.at,
            cwd=self.session.cwd,
            project=self.place.name,
            summary=one_line(rule or words),
            excerpt=self._excerpt(words, excerpt_limit),
            turn=self.id,
            score=score,
            marks=marks or {},
        )

    def _excerpt(self, words: str, limit: int) -> str:
        """Return the exchange around the turn, cutting the oldest acts first and the user's words last."""
        if not limit:
            return ""
        typed = self.text if len(self.text) <= limit // 2 else words
        before = [f"Agent did: {act}" for act in self.before] + ([f"Agent: {self.said}"] if self.said else [])
        after = [f"Then: {act}" for act in self.after]
        while True:
            excerpt = "\n".join([*before, f"User: {typed}", *after])
            if len(excerpt) <= limit or not (before or after):
                return shorten(excerpt, limit)
            if len(before) > len(after):
                before.pop(0)
            else:
                after.pop()


def human_turn(prompt: Prompt, session: TranscriptHeader, place: Place) -> HumanTurn:
    return HumanTurn(
        id=turn_id(session, "correction", prompt.key, prompt.text),
        text=both_ends(prompt.text, MOST_TEXT),
        at=utc_time(prompt.at),
        setting=prompt.setting,
        session=session,
        place=place,
        before=[describe(act) for act in prompt.before[-QUOTED_BEFORE:]],
        said=tail(prompt.said, 500),
        after=[describe(act) for act in prompt.after[:QUOTED_AFTER]],
        reply=head(prompt.reply, 200),
    )


def turn_for_a_model(prompt: Prompt, session: TranscriptHeader, place: Place) -> HumanTurn:
    """Return the turn with enough of the mistake and the fix to write a check from."""
    turn = human_turn(prompt, session, place)
    before = describe_fully(prompt.before, turn.text, _CHARS_BEFORE)
    after = describe_fully(prompt.after, turn.text, _CHARS_AFTER)
    return replace(turn, before=before, after=after)


def turn_id(session: TranscriptHeader, kind: str, key: str, text: str) -> str:
    """Return an id that is the same for every copy of a turn, also in a forked session."""
    return derived_id("T", storable(f"{session.client} {kind} {key} {folded(text[:_HASHED_CHARS])}").encode())


def utc_time(text: str | None) -> str | None:
    moment = parse_time(text) if text else None
    return iso(moment) if moment else None
