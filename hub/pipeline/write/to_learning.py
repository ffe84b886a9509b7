"""The learning that a proposal would become."""

import os
import re
from collections.abc import Sequence

from hub.home.clock import iso
from hub.home.text import shorten
from hub.knowledge.learning import Citation, Learning
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.records import scope_of
from hub.store.tables import Evidence, Proposal

_LONGEST_TITLE = 100


def learning_for(
    proposal: Proposal, where: Route, evidence: Sequence[Evidence], old: Learning | None = None
) -> Learning:
    """Return the proposal as a learning. `old` is the one that it replaces."""
    if old and (not evidence or old.summary == proposal.summary):
        sections = _kept_sections(proposal, where, old)
    else:
        sections = _sections(proposal, where)
    return Learning(
        id=proposal.learning_id,
        title=_title(proposal.summary),
        summary=proposal.summary,
        scope="project" if where.project else "universal",
        project=where.project.name if where.project else None,
        project_id=where.project_id,
        category=proposal.category,
        confidence=confidence(proposal),
        tags=tuple(proposal.tags),
        body="\n\n".join([proposal.summary, *sections]),
        created=iso(proposal.created_at),
        destination=where.destination,
        asset=proposal.asset,
        line_in=where.line_in,
        adopted_from=proposal.adopts.get("file"),
        adopted_text=proposal.adopts.get("text"),
        adopted_paths=tuple(proposal.adopts.get("paths", ())),
        lesson_key=proposal.lesson_key or None,
        applies_to=scope_of(proposal),
        enforce=proposal.enforce,
        check=tuple(proposal.check or ()),
        priority=proposal.priority,
        supersedes=proposal.subject_id,
        evidence=tuple(citation(row, where) for row in evidence),
    )


def citation(row: Evidence, where: Route) -> Citation:
    refs = fit_to_publish(row.capture.get("evidence", []), where)
    return Citation(row.capture_id, row.event, iso(row.at), tuple(refs))


def fit_to_publish(refs: list[str], where: Route) -> list[str]:
    """Return references as a note may hold them. In a repository, it names no path of this machine."""
    if not where.checkout:
        return refs
    refs = [ref.removeprefix(where.checkout + os.sep) for ref in refs]
    return [ref for ref in refs if not ref.startswith(("/", "~", "file:"))]


def confidence(proposal: Proposal) -> float:
    """Return how well attested it is: each further capture closes half of the gap to certainty."""
    if proposal.noise or proposal.needs_rewording:
        return 0.4
    repeats = max(proposal.evidence_count - 1, 0)
    gap = 0.3 * 0.5**repeats
    return round(min(1 - gap, 0.99), 2)


def _title(summary: str) -> str:
    """Return the whole rule if it is short, else its first sentence."""
    if len(summary) <= _LONGEST_TITLE:
        return summary
    first_sentence = re.split(r"(?<=\w\w[.!?;]) ", summary)[0]
    return shorten(first_sentence.rstrip(".;"), _LONGEST_TITLE)


def _sections(proposal: Proposal, where: Route) -> list[str]:
    sections = []
    if proposal.rationale:
        sections.append(f"## Why\n\n{proposal.rationale}")
    if proposal.details and not where.facts.is_committed:  # details may be a pasted transcript
        sections.append(f"## Context\n\n{proposal.details}")
    return sections


def _kept_sections(proposal: Proposal, where: Route, old: Learning) -> list[str]:
    """Return what the old note explained, which a new scope or wording keeps."""
    would_be_published = where.facts.is_committed and old.destination not in (where.destination, None)
    explanation = old.body.strip().removeprefix(old.summary).strip()
    if explanation and not would_be_published:
        return [explanation]
    if proposal.origin.startswith(("audit:", "follow:")):
        return []  # that rationale is for the reviewer only
    return _sections(proposal, where)
