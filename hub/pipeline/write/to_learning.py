"""The learning that a proposal would become."""

import os
import re
from collections.abc import Sequence

from hub.home.clock import iso
from hub.home.text import shorten
from hub.knowledge.learning import Citation, Learning
from hub.pipeline.destinations.routing import Route, scope_of
from hub.store.tables import Evidence, Proposal


def learning_for(
    proposal: Proposal, where: Route, evidence: Sequence[Evidence], old: Learning | None = None
) -> Learning:
    """`old` is the learning that it replaces."""
    # A repository's note is read by every clone, and details may be a pasted transcript.
    details = "" if where.destination == "repo" else proposal.details
    sections = (("Why", proposal.rationale), ("Context", details))
    parts = [f"## {title}\n\n{text}" for title, text in sections if text]
    if old and not evidence:
        # A new scope or wording keeps what the note explained. An audit's rationale is for the reviewer only.
        was_private = where.destination == "repo" and old.destination not in ("repo", None)
        kept = "" if was_private else old.body.strip().removeprefix(old.summary).strip()
        parts = [kept] if kept else [] if proposal.origin.startswith("audit:") else parts
    return Learning(
        id=proposal.learning_id,
        title=title_of(proposal.summary),
        summary=proposal.summary,
        scope="project" if where.project else "universal",
        project=where.project.name if where.project else None,
        project_id=where.project.id if where.project else None,
        category=proposal.category,
        confidence=confidence(proposal),
        tags=tuple(proposal.tags),
        body="\n\n".join([proposal.summary, *parts]),
        created=iso(proposal.created_at),
        destination=where.destination,
        asset=proposal.asset,
        line_in=where.line_in,
        lesson_key=proposal.lesson_key or None,
        applies_to=scope_of(proposal),
        enforce=proposal.enforce,
        priority=proposal.priority,
        supersedes=proposal.subject_id,
        evidence=tuple(citation(row, where) for row in evidence),
    )


def citation(row: Evidence, where: Route) -> Citation:
    refs = row.capture.get("evidence", [])
    if where.checkout:
        refs = [ref.removeprefix(where.checkout + os.sep) for ref in refs]
        refs = [ref for ref in refs if not ref.startswith(("/", "~", "file:"))]
    return Citation(row.capture_id, row.event, iso(row.at), tuple(refs))


def title_of(summary: str) -> str:
    """The whole rule if it is short, else its first sentence."""
    return summary if len(summary) <= 100 else shorten(re.split(r"(?<=\w\w[.!?;]) ", summary)[0].rstrip(".;"), 100)


def confidence(proposal: Proposal) -> float:
    """How well attested it is: each further capture closes half of the gap to certainty."""
    if proposal.noise or proposal.needs_rewording:
        return 0.4
    return round(min(1 - 0.3 / 2 ** min(max(proposal.evidence_count - 1, 0), 10), 0.99), 2)
