"""A session as rounds: a human turn, and the calls that the agent made before the next one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from hub.checks.steps import FAILED, PASSED, UNKNOWN
from hub.clients.events import AgentText, Delegation, Event, ToolCall, ToolResult, UserTurn
from hub.matching.effects import CallEffects
from hub.transcripts.sessions import Transcript


@dataclass
class Call:
    tool: ToolCall
    cwd: str | None
    result: str = ""  # a `ToolResult.outcome`, if one was recorded

    @cached_property
    def effects(self) -> CallEffects:
        return self.tool.read(self.cwd)

    @property
    def is_act(self) -> bool:
        """Whether it runs a command or changes a file."""
        return bool(self.effects.runs or self.effects.changes)

    @property
    def was_stopped(self) -> bool:
        """Whether the person or a hook kept it from running."""
        return self.result in ("refused", "blocked")

    @property
    def outcome(self) -> str:
        """How it ended, in the words of a step clause."""
        if not self.result:
            return UNKNOWN
        return PASSED if self.result == "ok" else FAILED


@dataclass
class Round:
    turns: list[UserTurn] = field(default_factory=list)  # several if the agent did nothing between them
    calls: list[Call] = field(default_factory=list)
    is_finished: bool = False  # the agent had the last word, so it was neither interrupted nor is it still at work

    @property
    def typed(self) -> str:
        return "\n".join(turn.text for turn in self.turns)


def read_rounds(transcript: Transcript) -> list[Round]:
    """Return the session's rounds. The first has no turn, and holds whatever came before the person spoke."""
    rounds = [Round()]
    waiting: dict[str, Call] = {}
    for event in _with_subagents_calls(transcript.events()):
        last = rounds[-1]
        if isinstance(event, UserTurn):
            if last.calls or last.is_finished or not last.turns:
                rounds.append(Round())
            rounds[-1].turns.append(event)
        elif isinstance(event, ToolCall):
            waiting[event.id] = Call(event, transcript.session.cwd)
            last.calls.append(waiting[event.id])
            last.is_finished = False
        elif isinstance(event, AgentText):
            last.is_finished = True
        elif isinstance(event, ToolResult) and event.call_id in waiting:
            waiting.pop(event.call_id).result = event.outcome
    return rounds


def _with_subagents_calls(events: Iterable[Event]) -> Iterator[Event]:
    for event in events:
        if isinstance(event, Delegation):
            theirs = _with_subagents_calls(event.events)
            yield from (each for each in theirs if isinstance(each, ToolCall | ToolResult))
        else:
            yield event
