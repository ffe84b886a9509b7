"""What the audit finds, and the proposal that would mend it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hub.home.projects import Project
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.on_file.rule import WrittenRule
from hub.pipeline.proposals import actions
from hub.pipeline.review.changes import Changes
from hub.store.database import Store

KINDS = ("stale", "repeated", "conflict", "duplicate", "too-broad", "unused", "over-budget")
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


@dataclass(frozen=True)
class LineFinding:
    """A fault of a rule that a person wrote. Its fix is to remove those lines, or to give them a `new_source`."""

    kind: str
    project: Project
    rule: WrittenRule
    detail: str
    advice: str
    new_source: str | None = None
    can_be_proposed: bool = True
    because_of: WrittenRule | None = None  # the rule that it repeats or contradicts, which stays
    copy: int = 0  # how many with the very same words stand above it

    @property
    def is_private(self) -> bool:
        return self.rule.is_private or bool(self.because_of and self.because_of.is_private)

    @property
    def origin(self) -> str:
        """Name the finding by its words, so that a rejected fix does not come back when lines move."""
        words = f"{self.project.id}\n{self.rule.file}\n{self.rule.text}\n{self.copy}"
        return f"audit:{self.kind}:line:{hashlib.sha256(words.encode()).hexdigest()[:16]}"
