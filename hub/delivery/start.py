"""The lessons that open a session: the project's unscoped ones and the hub-wide rules, within a budget of bytes."""

from __future__ import annotations

from hub.clients.instructions import loaded_text
from hub.delivery import block
from hub.delivery.choice import Filter, fitting, log_rules
from hub.delivery.lookup import DeliveryRule, Table
from hub.delivery.sessions import SessionMemory
from hub.home.checkouts import Checkout
from hub.home.paths import Home
from hub.home.projects import Place, Project, linked_checkout
from hub.home.settings import settings_or_defaults

_MOST_CONSIDERED = 1000  # by a hook: far more than the budget and an instruction file hold together


class StartPlan:
    """Which rules open a session and which do not. Each list is in order of rank."""

    def __init__(
        self, budget: int, fits: list[DeliveryRule], left_out: list[DeliveryRule], loaded: list[DeliveryRule]
    ) -> None:
        self.budget = budget
        self.fits = fits
        self.left_out = left_out  # these reach an agent only on a prompt that is about them
        self.loaded = loaded  # the client reads these from an instruction file
        self.used = block.size(block.HEADING) + block.size_of(fits) if fits else 0


def session_start_plan(home: Home, project: Project | None, client: str = "") -> StartPlan:
    """Plan the start of a session in the project's linked checkout. Without a client, no file counts as loaded."""
    from hub.delivery.table import current_table

    root = linked_checkout(home, project) if project else None
    checkout = Checkout(root, root, None, is_git=True) if root else None
    with current_table(home, Place(checkout, project)) as (_, table):
        return _plan(table, table.at_start(), client)


def start_rules(table: Table, session: SessionMemory) -> list[DeliveryRule]:
    """Return the plan's rules that the session has not had, and record them. Call it with the session entered."""
    plan = _plan(table, table.at_start(_MOST_CONSIDERED), session.client)
    new = [rule for rule in plan.fits if rule.key not in session.shown]
    loaded = [rule for rule in plan.loaded if rule.key not in session.shown]
    session.add([rule.key for rule in (*new, *loaded)], capped=False)
    if loaded and session.id:
        log_rules(table, session, "loaded", loaded)
    return new


def _plan(table: Table, rules: list[DeliveryRule], client: str) -> StartPlan:
    budget = min(settings_or_defaults(table.home)["delivery.sessionStartBytes"], block.MOST_BYTES)
    if not rules:
        return StartPlan(budget, [], [], [])
    rules = list(filter(Filter(table).passes, rules))
    loaded = _loaded(table, rules, client)
    rest = [rule for rule in rules if rule.key not in loaded]
    rest.sort(key=lambda rule: rule.stale)
    fits = fitting(rest, budget - block.size(block.HEADING))
    taken = {rule.key for rule in fits}
    left_out = [rule for rule in rest if rule.key not in taken]
    return StartPlan(budget, fits, left_out, list(loaded.values()))


def _loaded(table: Table, rules: list[DeliveryRule], client: str) -> dict[str, DeliveryRule]:
    """Return the rules that the client reads from its instruction files, by key."""
    with_line = [rule for rule in rules if rule.has_line]
    if not with_line:
        return {}
    checkout = table.place.checkout
    text = loaded_text(client, checkout.root if checkout else None)
    return {rule.key: rule for rule in with_line if rule.id in text or rule.summary in text}
