"""The expressions that ran out of time and let a call through, kept for `doctor`."""

from __future__ import annotations

from hub.delivery.log import note_failure, record
from hub.home import layout
from hub.home.clock import DAY, now
from hub.home.files import read_disposable, write_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub.checks.inspection import Timeout
    from hub.delivery.check_lookup import CheckedRule
    from hub.delivery.lookup import Table
    from hub.home.paths import Home

_SHOWN_DAYS = 7


def note_timeouts(table: Table, rules: list[CheckedRule], timeouts: list[Timeout]) -> None:
    expressions = {timeout.rule: timeout.expression for timeout in timeouts}
    slow = [rule for rule in rules if rule.key in expressions]
    record(table.home, "timeout", [rule.id for rule in slow], project_id=table.project_id)
    known = recent_timeouts(table.home)
    for rule in slow:
        known[rule.ref] = (now(), expressions[rule.key])
    try:
        write_json(layout.CHECK_TIMEOUTS.path(table.home), known)
    except OSError as error:
        note_failure(table.home, "noting a slow expression", error)


def recent_timeouts(home: Home) -> dict[str, tuple[float, str]]:
    """Return the time and the expression of each rule's last timeout in the past week."""
    recent = {}
    for ref, entry in read_disposable(layout.CHECK_TIMEOUTS.path(home)).items():
        match entry:
            case [int() | float() as at, str() as expression] if abs(now() - at) <= _SHOWN_DAYS * DAY:
                recent[ref] = (at, expression)
    return recent
