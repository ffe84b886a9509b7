"""The lessons that open a session: the project's unscoped ones and the hub-wide rules, within a budget of bytes."""

from __future__ import annotations

from hub.delivery import block
from hub.delivery.choice import Filter, fitting, record_loaded
from hub.delivery.loaded import Loaded
from hub.delivery.lookup import DeliveryRule, Table
from hub.delivery.sessions import SessionMemory
from hub.home.checkouts import find_checkout
from hub.home.paths import Home
from hub.home.projects import Place, Project, linked_checkout
from hub.home.settings import Settings, settings_or_defaults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_CONSIDERED = 1000  # by a hook: far more than the budget and an instruction file hold together
BUDGET = "delivery.sessionStartBytes"


class StartPlan:
    """Which rules open a session and which do not. Each list is in order of rank."""

    def __init__(self, budget: int, fits: list[DeliveryRule], left_out: list[DeliveryRule]) -> None:
        self.budget = budget
        self.fits = fits
        self.left_out = left_out  # these reach an agent only on a prompt that is about them
        self.used = block.size(block.HEADING) + block.size_of(fits) if fits else 0


def session_start_plan(home: Home, project: Project | None) -> StartPlan:
    """Plan the start of a session in the project's linked checkout. No instruction file counts as loaded."""
    from hub.delivery.table import current_table

    root = linked_checkout(home, project) if project else None
    checkout = find_checkout(home, root) if root else None
    with current_table(home, Place(checkout, project)) as (_, table):
        return _plan(table, list(filter(Filter(table).passes, table.at_start())))


def start_rules(table: Table, session: SessionMemory, loaded: Loaded | None = None) -> list[DeliveryRule]:
    """Return the plan's rules that the session has not had, and record them. Call it with the session entered."""
    rules = table.at_start(_MOST_CONSIDERED)
    if not rules:
        return []
    passes = Filter(table).passes

    def is_wanted(rule: DeliveryRule) -> bool:
        return passes(rule) and not (loaded and loaded.has(rule))

    # Every prompt comes here, so only a rule that fits is asked about, or one that the client may have loaded.
    rules = [rule for rule in rules if not rule.has_line or is_wanted(rule)]
    new = [rule for rule in _plan(table, rules, is_wanted).fits if rule.key not in session.shown]
    session.add([rule.key for rule in new], capped=False)
    record_loaded(table, session, loaded)
    return new


def budget_caveat(settings: Settings) -> str:
    """Return what to tell a person whose budget is more than is ever used, or ""."""
    if settings[BUDGET] <= block.MOST_BYTES:
        return ""
    return f"A session still starts with {block.MOST_BYTES:,} bytes at most, since some agents cut off more."


def _plan(table: Table, rules: list[DeliveryRule], is_wanted: Callable[[DeliveryRule], bool] = bool) -> StartPlan:
    budget = min(settings_or_defaults(table.home)[BUDGET], block.MOST_BYTES)
    stale = table.stale_ids()
    for rule in rules:
        rule.stale = rule.id in stale
    rules = sorted(rules, key=lambda rule: rule.stale)
    fits = fitting(rules, budget - block.size(block.HEADING), is_wanted)
    taken = {rule.key for rule in fits}
    return StartPlan(budget, fits, [rule for rule in rules if rule.key not in taken])
