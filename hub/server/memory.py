"""A project's rules as Memory shows them, in the pages and the API."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from hub.delivery.start import session_start_plan
from hub.home.paths import Home
from hub.home.projects import Place, Project
from hub.knowledge.index import Index, open_index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import TEAM_SOURCE


@dataclass(frozen=True)
class Memory:
    rules: list[dict[str, Any]]  # learning rows, with `destination`, `line_in`, `adopted_from`, `at_start`, `read_only`
    total: int
    start_budget: int  # bytes
    start_used: int
    left_out: int  # how many rules do not fit
    counts: dict[str, int]  # of rules, by project id; "" is hub-wide


def read_memory(home: Home, place: Place, project: Project | None, *, limit: int, offset: int) -> Memory:
    """Return a project's active rules, or the hub-wide ones. Those that do not fit a session's start come first."""
    plan = session_start_plan(home, project)
    at_start = {rule.id: "fits" for rule in plan.fits}
    at_start |= {rule.id: "left out" for rule in plan.left_out}
    project_id = project.id if project else None
    with open_index(home, place=place, sidecars=False) as index:
        everything = _in_force(index)
        own = [learning for learning in everything if learning.project_id == project_id]
        own.sort(key=lambda learning: at_start.get(learning.id) != "left out")
        shown = own[offset : offset + limit]
        rows = index.rows(shown)
    rules = []
    for note, row in zip(shown, rows, strict=True):
        placing = {
            "destination": note.destination,
            "line_in": note.line_in,
            "adopted_from": note.adopted_from,
            "at_start": at_start.get(note.id),
            "read_only": note.source == TEAM_SOURCE,
        }
        rules.append(row | placing)
    counts = Counter(learning.project_id or "" for learning in everything)
    return Memory(rules, len(own), plan.budget, plan.used, len(plan.left_out), dict(counts))


def _in_force(index: Index) -> list[Learning]:
    """Return this machine's active rules, and then those of its team hub that are not copies of them."""
    own = index.learnings(status="active", source=OWN_SOURCE)
    own_ids = {learning.id for learning in own}
    teams = index.learnings(status="active", source=TEAM_SOURCE)
    return own + [learning for learning in teams if learning.id not in own_ids]
