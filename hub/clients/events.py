"""What happened in a session, in the same words for every client."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from hub.clients import calls
from hub.matching.effects import CallEffects

# How a prompt came in, as far as the client says. Both programs and people use `headless`: an SDK, `-p` or `exec`.
Channel = Literal["keyboard", "headless", "unknown"]


@dataclass(frozen=True)
class TranscriptHeader:
    client: str
    id: str
    cwd: str | None
    started: str | None
    subagent: bool = False  # its prompts come from another agent, not from a person
    channel: Channel = "unknown"  # where the client says it once for all prompts


@dataclass(frozen=True)
class UserTurn:
    """What a person typed, without anything that a client or a hook added."""

    key: str  # the same in every copy of the turn, also in a forked session
    text: str
    at: str | None
    in_dialog: bool = False  # typed as the reason for refusing a tool call
    channel: Channel = "unknown"
    cwd: str | None = field(default=None, compare=False)  # the folder at that moment, if the transcript says


@dataclass(frozen=True)
class AgentText:
    key: str
    text: str
    at: str | None


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: Mapping[str, object]
    at: str | None

    def read(self, cwd: str | None) -> CallEffects:
        """Return its commands and paths, exactly as a hook would have seen them."""
        return calls.read_call(self.name, self.arguments, cwd or "/")


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    outcome: str  # `ok`, `failed`, `refused` (by the person), `blocked` (by a hook or a rule) or `unknown`
    output: str = ""


@dataclass(frozen=True)
class Delegation:
    """A subagent's work that the parent's transcript holds or points to."""

    events: Iterable[Event]


Event = UserTurn | AgentText | ToolCall | ToolResult | Delegation
