"""A rule's forms carry a digest of the rule that they showed, since its note can be edited while the page is open."""

from collections.abc import Mapping
from typing import Any

from hub.errors import Refused
from hub.knowledge.learning import Learning
from hub.knowledge.rows import learning_row
from hub.pipeline.write.shown import short_hash

_SHOWN = ("summary", "applies_to", "tags", "enforce", "priority", "check")


def rule_digest(row: Mapping[str, Any]) -> str:
    return short_hash([row[name] for name in _SHOWN])


def digest_of(rule: Learning) -> str:
    return rule_digest(learning_row(rule))


def require_seen(rule: Learning, seen: str | None) -> None:
    if seen and seen != digest_of(rule):
        cause = "This rule changed after the page showed it, so nothing was done."
        raise Refused("outdated_digest", cause, "Look at it again.")
