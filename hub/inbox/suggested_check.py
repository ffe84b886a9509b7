"""The check that a capture suggests. Only a capture that has one loads this module."""

import json
from functools import lru_cache

from hub.checks.clauses import parse_clauses
from hub.errors import Invalid
from hub.inbox.redact import redact

_LONGEST_JSON = 16_000


def clean_suggestion(value: object) -> list[dict[str, object]]:
    """Return the canonical clauses of a list or of its JSON text, or none if they cannot be used.

    It never refuses: the lesson matters more than its check.
    """
    try:
        text = value if isinstance(value, str) else json.dumps(value)
        clauses: list[dict[str, object]] = json.loads(_canonical(text)) if len(text) <= _LONGEST_JSON else []
    except (TypeError, ValueError, RecursionError):
        return []
    return clauses


def holds_secret(clauses: list[dict[str, object]]) -> bool:
    for clause in clauses:
        for value in clause.values():
            if isinstance(value, list) and any(redact(text) != text for text in value):
                return True
    return False


@lru_cache(maxsize=256)
def _canonical(text: str) -> str:
    """Cached, because each expression is given a trial run, and a capture is read more than once."""
    try:
        clauses = parse_clauses(json.loads(text))
    except Invalid:
        return "[]"
    # With a mask in place of the secret, a pattern would mean something else.
    return "[]" if holds_secret(clauses) else json.dumps(clauses)
