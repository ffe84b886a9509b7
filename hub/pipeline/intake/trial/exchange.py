"""Finds the exchange that a capture came from: the mistake, the user's words and the fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hub.clients.events import UserTurn
from hub.home.clock import DAY
from hub.inbox.finders import AGENT, finder_of
from hub.inbox.record import Capture
from hub.pipeline.intake.human_turns import MOST_TEXT, turn_id
from hub.pipeline.intake.trial.past import Past, Session
from hub.transcripts.quotes import Typed
from hub.transcripts.redacted import both_ends
from hub.transcripts.replay import seconds
from hub.transcripts.rounds import Call
from hub.transcripts.sessions import Transcript

_MOST_EARLIER = 200  # calls
_MOST_IN_A_MISTAKE = 300
_MOST_IN_A_FIX = 30  # what follows is other work
_MOST_SEARCHED = 20  # sessions, for a quote that names none
_CLOCK_SLACK = 300  # seconds


@dataclass(frozen=True)
class Exchange:
    session: Session
    number: int  # of the round that the turn opens
    turn: UserTurn

    @property
    def said(self) -> str:
        return both_ends(self.turn.text, MOST_TEXT)

    @property
    def earlier(self) -> list[Call]:
        """The calls before the mistake, which made its files and may have made a step due."""
        calls = [call for each in self.session.rounds[: self.number - 1] for call in each.calls]
        return [call for call in calls[-_MOST_EARLIER:] if not call.was_stopped]

    @property
    def mistake(self) -> list[Call]:
        return self.session.rounds[self.number - 1].calls[-_MOST_IN_A_MISTAKE:]

    @property
    def fix(self) -> list[Call]:
        """The acts after the turn. One that was stopped mended nothing, and nor does capturing the lesson."""
        calls = self.session.rounds[self.number].calls
        acts = [call for call in calls if call.is_act and not call.was_stopped and not _only_runs_chain(call)]
        return acts[:_MOST_IN_A_FIX]

    @property
    def is_fix_complete(self) -> bool:
        return self.session.rounds[self.number].is_finished and 0 < len(self.fix) < _MOST_IN_A_FIX


def exchange_at(past: Past, file: str, wanted_id: str) -> Exchange | None:
    """Return the exchange around a scanned turn."""
    session = past.session(file)
    if session is None:
        return None
    header = session.transcript.session
    return _last(session, lambda turn: turn_id(header, "correction", turn.key, turn.text) == wanted_id)


def exchange_of(past: Past, capture: Capture) -> Exchange | None:
    """Return the exchange behind a scanned turn or an agent's quote, if its transcript is still there."""
    if finder_of(capture) is None:
        return None
    for file in _likely_files(past, capture):
        exchange = exchange_at(past, file, capture["turn"]) if "turn" in capture else _quoted(past, file, capture)
        if exchange:
            return exchange
    return None


def _likely_files(past: Past, capture: Capture) -> Iterator[str]:
    """Yield the files of the capture's session, and then those of others that were open at the time.

    Some clients give an agent no session id, and others one that is out of date.
    """
    captured = seconds(capture.get("ts"))
    session_id = capture.get("session_id", "")
    named = [file for file in past.files if session_id and session_id in file]
    recent = [file for file, status in past.files.items() if status.st_mtime >= captured - DAY]
    others = []
    for transcript in past.transcripts(dict.fromkeys(named + recent)):
        header = transcript.session
        if header.subagent:
            continue
        if header.id == session_id:
            yield transcript.path
        elif finder_of(capture) == AGENT and _may_have_made(past, transcript, capture):
            others.append(transcript.path)
    yield from others[::-1][:_MOST_SEARCHED]  # those that ended soonest after it


def _may_have_made(past: Past, transcript: Transcript, capture: Capture) -> bool:
    """Return whether the session had begun when the capture was made, and is of its project."""
    if seconds(transcript.session.started) > seconds(capture.get("ts")) + _CLOCK_SLACK:
        return False
    place = past.place(transcript)
    keys = [place.key] if place.key else []
    keys += [*place.project.keys, *place.project.usual_keys] if place.project else []
    return "project_key" not in capture or capture["project_key"] in keys


def _quoted(past: Past, file: str, capture: Capture) -> Exchange | None:
    """Return the last turn before the capture that holds its quote."""
    session = past.session(file)
    quote = capture.get("said") or capture["summary"]
    latest = seconds(capture.get("ts")) + _CLOCK_SLACK

    def holds_quote(turn: UserTurn) -> bool:
        return seconds(turn.at) <= latest and Typed(both_ends(turn.text, 10 * MOST_TEXT)).holds(quote)

    return _last(session, holds_quote) if session else None


def _last(session: Session, is_wanted: Callable[[UserTurn], bool]) -> Exchange | None:
    for number in reversed(range(len(session.rounds))):
        for turn in filter(is_wanted, session.rounds[number].turns):
            return Exchange(session, number, turn)
    return None


def _only_runs_chain(call: Call) -> bool:
    programs = {run.words[0].rpartition("/")[2] for run in call.effects.runs if run.words}
    return programs - {"cd"} == {"chain"}
