"""A learning as the rest of Chain sees it, whichever kind of note it was read from."""

from dataclasses import dataclass, field
from typing import Any

from hub.checks.levels import REMIND
from hub.matching.scope import Scope

OWN_SOURCE = "chain"
_NO_SCOPE = Scope()


@dataclass(frozen=True)
class Citation:
    """One entry of a note's `evidence`."""

    capture: str | None = None
    event: str | None = None
    at: str | None = None
    refs: tuple[str, ...] = ()  # project files, commits, tasks or addresses


@dataclass(frozen=True)
class Learning:
    id: str
    title: str
    summary: str  # `key_insight`: the whole rule, and what is delivered
    file: str = ""
    status: str = "active"  # active, superseded or retired; `stale` is computed per checkout
    scope: str = "universal"  # the note's `scope` word, such as `project`
    project: str | None = None
    project_id: str | None = None  # the linked project that it belongs to; from where the note lies, never stored
    source: str = OWN_SOURCE
    category: str = "general"
    confidence: float | None = None
    tags: tuple[str, ...] = ()
    body: str = ""
    created: str | None = None
    updated: str | None = None
    destination: str | None = None  # hub, memory, repo or global; None in a source's note
    asset: str | None = None  # `skill/debug`, `rule/general`
    line_in: str | None = None
    adopted_from: str | None = None  # the file in which a person wrote it, and where it stays
    adopted_text: str | None = None  # its words there, when it was approved
    adopted_paths: tuple[str, ...] = ()  # that file's scope then, which tells its change from an edit of `applies_to`
    lesson_key: str | None = None
    applies_to: Scope = _NO_SCOPE
    enforce: str = REMIND.name
    check: tuple[dict[str, Any], ...] = field(default=(), hash=False)  # its good clauses, in canonical form
    check_problems: tuple[str, ...] = ()  # what is wrong with each clause that was left out, and the remedy
    priority: int = 0
    supersedes: str | None = None
    superseded_by: str | None = None
    evidence: tuple[Citation, ...] = ()

    @property
    def explanation(self) -> str:
        """Its body, less a first paragraph that only repeats the summary."""
        first, _, rest = self.body.strip().partition("\n\n")
        return rest.strip("\n") if first == self.summary else self.body
