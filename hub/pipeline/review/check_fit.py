"""Whether a check that was made for one wording of a rule can be trusted with another."""

from collections.abc import Sequence
from typing import Any

from hub.judge.check_inference import contradicts_rule
from hub.language.words import content_words

_LEAST_SHARED = 0.5  # of the shorter wording's words


def still_fits(clauses: Sequence[dict[str, Any]], old: str, new: str) -> bool:
    """Return whether the new wording keeps what the check names, says much the same, and does not oppose it."""
    old_words = content_words(old)
    new_words = content_words(new)
    named = old_words & content_words(" ".join(patterns_in(clauses)))
    if not named <= new_words:
        return False
    shorter = min(len(old_words), len(new_words))
    if len(old_words & new_words) < _LEAST_SHARED * shorter:
        return False
    return not contradicts_rule(clauses, new)


def patterns_in(clauses: Sequence[dict[str, Any]]) -> list[str]:
    """Return every command pattern, glob and expression of the clauses."""
    patterns = []
    for clause in clauses:
        for value in clause.values():
            if isinstance(value, list):
                patterns += value
    return patterns
