"""A learning as a row of `chain learnings --json` and of the API."""

from typing import Any

from hub.knowledge.learning import Learning


def learning_row(learning: Learning, *, ref: str | None = None, stale: str | None = None) -> dict[str, Any]:
    """Build a row. `Index.rows` supplies what the learning alone cannot: its `ref`, and why it is stale."""
    is_stale = stale is not None and learning.status == "active"
    return {
        "id": learning.id,
        "ref": ref or learning.id,
        "title": learning.title,
        "summary": learning.summary,
        "status": "stale" if is_stale else learning.status,
        "stale_reason": stale if is_stale else None,
        "scope": learning.scope,
        "project": learning.project,
        "source": learning.source,
        "category": learning.category,
        "confidence": learning.confidence,
        "tags": list(learning.tags),
        "file": learning.file,
        "applies_to": learning.applies_to.lists(),
        "enforce": learning.enforce,
        "check": list(learning.check) or None,
        "priority": learning.priority,
        "created": learning.created,
        "updated": learning.updated,
    }
