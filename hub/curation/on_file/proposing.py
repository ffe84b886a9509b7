"""Proposals that remove or mend a hand-written line. They make no learning."""

from collections.abc import Sequence

from sqlmodel import col, select

from hub.curation.finding import LineFinding
from hub.home.destinations import MEMORY, REPO
from hub.home.ids import new_id
from hub.knowledge.bullets import words_of
from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.proposals import actions, lifecycle
from hub.pipeline.proposals.records import next_number
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.aftermath import catch_up
from hub.pipeline.write.journal import pipeline_lock
from hub.store.tables import Proposal

_RANK = 4  # that of a single correction


def propose_line_fixes(now: Snapshot, findings: Sequence[LineFinding], most: int) -> list[str]:
    """Propose each fix once, and none for lines that another proposal would change. A team hub writes no checkout."""
    fixable = [finding for finding in findings if finding.can_be_proposed]
    if now.store.is_team or not fixable:
        return []
    made: list[Proposal] = []
    with pipeline_lock(now.store), now.store.writing() as session:
        before = set(session.exec(select(Proposal.origin).where(col(Proposal.replaced_file).is_not(None))))
        changing = select(Proposal.project_id, Proposal.replaced_file, Proposal.replaced_text)
        busy = {tuple(row) for row in session.exec(changing.where(col(Proposal.status).in_(lifecycle.OPEN)))}
        for finding in fixable:
            lines = (finding.project.id, finding.rule.file, finding.rule.source)
            if finding.origin in before or lines in busy or len(made) >= most:
                continue
            busy.add(lines)
            proposal = _proposal(finding)
            proposal.number = next_number(session)
            session.add(proposal)
            made.append(proposal)
        store_risk(now, session, made)
        ids = [proposal.id for proposal in made]
    if ids:
        catch_up(now.store, ids, place=now.place)
    return ids


def _proposal(finding: LineFinding) -> Proposal:
    rule = finding.rule
    proposal = Proposal(
        id=new_id("P"),
        learning_id=new_id("L"),
        origin=finding.origin,
        action=actions.UPDATE if finding.new_source else actions.RETIRE,
        summary=words_of(finding.new_source) if finding.new_source else rule.text,
        own_words=rule.text,
        details=finding.new_source or "",
        rationale=f"This is line {rule.line} of {rule.file}. {finding.detail} {finding.advice}",
        project_id=finding.project.id,
        project_name=finding.project.name,
        destination=MEMORY.name if rule.is_private else REPO.name,
        replaced_file=rule.file,
        replaced_text=rule.source,
        rank=_RANK,
    )
    if other := finding.because_of:
        entry = {"id": other.id, "kind": "bullet", "summary": other.text, "text": other.source, "file": other.file}
        relation = "same" if finding.kind == "duplicate" else "conflict"
        proposal.related = [entry | {"relation": relation, "paths": list(other.paths), "private": other.is_private}]
    return proposal
