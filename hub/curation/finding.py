"""What the audit finds, and the proposal that would mend it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.proposals import actions
from hub.pipeline.review.changes import Changes
from hub.store.database import Store

KINDS = ("stale", "repeated", "conflict", "too-broad", "unused", "over-budget")
ACCEPT_THE_CHECK = "Give it the suggested check."


@dataclass(frozen=True)
class Fix:
    learning: Learning
    name: str  # such as `retire`, `move` or `guard`. Each is proposed once for a learning
    advice: str
    changes: Changes = field(default_factory=Changes)
    needs_rewording: bool = False
    suggested_check: list[dict[str, Any]] | None = None
    proof: dict[str, Any] | None = None
    # Reads transcripts for a better form of this fix. That is slow, so it waits until the fix is proposed.
    study: "Callable[[Store], Fix] | None" = None

    @property
    def action(self) -> str:
        return actions.RETIRE if self.name == "retire" else actions.UPDATE

    @property
    def can_be_proposed(self) -> bool:
        return self.learning.source == OWN_SOURCE


@dataclass(frozen=True)
class AuditFinding:
    kind: str
    subject: Learning | str  # a file, for `over-budget`
    detail: str
    fixes: tuple[Fix, ...] = ()
    project: str | None = None  # of a file

    def origin(self, fix: Fix) -> str:
        return f"audit:{self.kind}:{fix.learning.id}:{fix.name}"
