"""Who asks the checks about a call, and what they answer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Caller:
    """Who makes a call, and what their client can do."""

    def __init__(
        self,
        session: str,
        client: str,
        *,
        agent: str = "",
        call_id: str = "",
        reports_end: bool = True,
        takes_context: bool = True,
        can_hold: bool = True,
        batch: Callable[[], str] | None = None,
        reading_seconds: int = 0,
    ) -> None:
        self.session = session  # the main one, also in a subagent
        self.client = client
        self.agent = agent  # empty but in a subagent
        self.call_id = call_id
        self.reports_end = reports_end  # whether a hook will fire after the call
        self.takes_context = takes_context  # whether text for the model arrives at this moment
        self.can_hold = can_hold  # whether a finish can be refused
        self.batch = batch  # names the model's reply that holds the call, or returns ""
        self.reading_seconds = reading_seconds  # the least time in which the model answers a refusal


class Verdict:
    """Text for the client: a refusal, a reminder, or neither."""

    def __init__(self, *, refusal: str = "", reminder: str = "", reminded: list[str] | None = None) -> None:
        self.refusal = refusal
        self.reminder = reminder
        self.reminded = reminded or []  # the keys of the rules in the reminder
