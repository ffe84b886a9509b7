"""What a hook asks of the checks: before a call, after it, and at the finish.

Every tool hook imports this, so the engine is loaded only once the table is known to hold a check.
"""

from __future__ import annotations

from hub.delivery.lookup import Table
from hub.delivery.verdicts import Caller, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hub.delivery.enforcement import Enforcement
    from hub.home.paths import Home
    from hub.home.projects import Place
    from hub.matching.effects import CallEffects

__all__ = ["Caller", "Guards", "Verdict", "begin_turn"]


class Guards:
    """The checks that hold for one hook call. Without a table, they are read from the spare copy."""

    def __init__(self, home: Home, place: Place, table: Table | None, caller: Caller) -> None:
        self._home = home
        self._place = place
        self._table = table
        self._caller = caller

    def before_call(self, call: CallEffects) -> Verdict:
        if not (call.runs or call.changes):
            return Verdict()
        return self._judge(lambda enforcement: enforcement.before_call(call))

    def after_call(self, call: CallEffects, outcome: str) -> Verdict:
        if not (call.runs or call.changes):
            return Verdict()
        return self._judge(lambda enforcement: enforcement.after_call(call, outcome))

    def at_finish(self, *, again: bool = False) -> Verdict:
        """Judge the end of a turn. `again` says that a hook has refused this finish before."""
        return self._judge(lambda enforcement: enforcement.at_finish(again=again))

    def _judge(self, question: Callable[[Enforcement], Verdict]) -> Verdict:
        if self._table:
            return self._ask(self._table, question)
        from hub.delivery.spare import read_spare

        spare = read_spare(self._home, self._place)
        if spare is None:
            return Verdict()
        with spare:
            return self._ask(spare, question)

    def _ask(self, table: Table, question: Callable[[Enforcement], Verdict]) -> Verdict:
        if not table.select("SELECT 1 FROM check_keys LIMIT 1"):
            return Verdict()
        from hub.delivery.enforcement import Enforcement

        return question(Enforcement(table, self._caller))


def begin_turn(home: Home, session: str) -> None:
    """Record a user's prompt, after which a finish may be refused anew."""
    from hub.delivery.check_state import CheckState

    state = CheckState(home, session)
    if state.exists():
        with state:
            state.is_new_turn = True
