"""Infers a check, with no language model, from a mistake, its fix and the user's words."""

from typing import Any

from hub.checks.clauses import read_clauses
from hub.checks.guards import guard_clause
from hub.judge.check_contradiction import contradicts_rule
from hub.language.stance import has_condition
from hub.language.suggested_scope import commands_by_stance
from hub.matching.effects import CallEffects

__all__ = ["contradicts_rule", "infer_checks"]


def infer_checks(
    rule: str, said: str, mistake: list[CallEffects], fix: list[CallEffects], root: str
) -> list[list[dict[str, Any]]]:
    """Return the checks that may fit, best first. Often there is none."""
    unwanted = commands_by_stance(rule)[0]
    if not unwanted or has_condition(rule):
        return []
    clauses, _ = read_clauses([guard_clause(unwanted)])
    return [clauses] if clauses and not contradicts_rule(clauses, rule) else []
