"""The audit: it reports what is wrong with the rules in force, and proposes each fix once. It approves nothing."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from sqlmodel import col, select

from hub.curation.conflicts import conflict_findings
from hub.curation.cost import broad_findings, global_budget_findings, project_budget_findings
from hub.curation.effect import repeated_findings, unused_findings
from hub.curation.finding import ACCEPT_THE_CHECK, KINDS, AuditFinding, Fix, LineFinding
from hub.curation.on_file.findings import line_findings
from hub.curation.on_file.proposing import propose_line_fixes
from hub.curation.overrides import overridden_findings
from hub.curation.record import TrackRecords, open_records, without_team_copies
from hub.curation.stale import stale_findings
from hub.delivery.stale_marks import check_checkout, checkouts
from hub.delivery.tree import Tree
from hub.errors import Invalid, Refused, TooLarge
from hub.home import layout
from hub.home.paths import Home, is_within
from hub.home.progress import Progress, silently
from hub.home.project_links import link_folder
from hub.home.projects import Place, Project, list_projects, locate
from hub.home.settings import settings_or_defaults
from hub.home.text import counted
from hub.knowledge.index import Index, open_index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.sources import Source, add_source, list_sources
from hub.pipeline.intake.adoption.following import follow_hand_edits
from hub.pipeline.proposals import actions, activity, lifecycle
from hub.pipeline.proposals.records import tell_hooks
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review.rules import propose_change
from hub.pipeline.write.journal import pipeline_lock
from hub.store.database import Store
from hub.store.tables import Proposal

MOST_PROPOSED = 100  # in one run; the next takes the rest
_IS_FROM_AUDIT = col(Proposal.origin).startswith("audit:")


@dataclass(frozen=True)
class Proposed:
    id: str
    status: str
    is_new: bool


@dataclass(frozen=True)
class AuditRow:
    id: str  # a learning's, `<file>:<line>` for a hand-written rule, or a file's path for `over-budget`
    finding: str
    detail: str
    fix: str | None
    summary: str | None
    project: str | None
    source: str | None
    proposals: list[Proposed]


def audit(
    store: Store,
    *,
    actor: str,
    place: Place | None = None,
    propose: bool = True,
    project: Project | None = None,
    skip: Collection[str] = (),
    budget: int | None = None,
    progress: Progress = silently,
    on_read: Callable[[Index], None] = lambda _: None,
) -> list[AuditRow]:
    """Audit every project, or one and the hub-wide learnings.

    `on_read` may name the notes that were unreadable.
    """
    with snapshot(store, place) as now:
        with open_records(store) as records:
            findings, of_lines = _find(now.index, records, project, skip, budget, progress)
        if store.is_team:  # its reviewers are not the owner of those files
            of_lines = [finding for finding in of_lines if not finding.is_private]
        on_read(now.index)
        made: list[str] = []
        if propose:
            is_partial = project or skip or budget is not None
            withdrawn = 0 if is_partial else _withdraw(store, findings, of_lines)
            made = follow_hand_edits(now)
            made += _propose(now, findings)
            made += propose_line_fixes(now, of_lines, MOST_PROPOSED - len(made))
            if made or withdrawn:
                summary = f"The audit made {counted(len(made), 'proposal')} and withdrew {withdrawn:,}."
                activity.record(store, "audit", actor, summary)
        with store.reading() as session:
            audited = select(Proposal.origin, Proposal.id, Proposal.status).where(_IS_FROM_AUDIT)
            proposed = {origin: Proposed(id, status, id in made) for origin, id, status in session.exec(audited)}
            suggestions = select(Proposal.origin, Proposal.suggested_check).where(_IS_FROM_AUDIT)
            suggesting = {origin for origin, check in session.exec(suggestions) if check}
        return _rows(findings, of_lines, proposed, suggesting)


def audit_repository(
    root: str,
    *,
    skip: Collection[str] = (),
    budget: int | None = None,
    progress: Progress = silently,
    on_read: Callable[[Index], None] = lambda _: None,
) -> list[AuditRow]:
    """Audit a repository that no home has linked, by its own files, in a home that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="chain-audit-") as folder:
        home = Home(folder)
        home.cache = os.path.join(folder, layout.CACHE.relative())  # whatever CHAIN_CACHE_DIR says
        project = link_folder(home, root)
        orbit = os.path.join(root, ".orbit", "learnings")
        if os.path.isdir(orbit):
            add_source(home, orbit, name="orbit", project=project.id, push=True)
        with open_index(home, place=locate(home, root), refresh=False) as index:
            findings, of_lines = _find(index, None, project, skip, budget, progress)
            on_read(index)
            return _rows(findings, of_lines, {})


def _find(
    index: Index,
    records: TrackRecords | None,
    only: Project | None,
    skip: Collection[str],
    budget: int | None,
    progress: Progress,
) -> tuple[list[AuditFinding], list[LineFinding]]:
    settings = settings_or_defaults(index.home)
    roots = checkouts(index)
    budget = settings["audit.instructionFileBytes"] if budget is None else budget
    by_project, pushed = _in_force(index, roots, only)
    findings: list[AuditFinding] = []
    of_lines: list[LineFinding] = []
    trees: dict[str | None, Tree | None] = {}
    projects = [only] if only else list_projects(index.home)
    for project in projects:
        if root := roots.get(project.id):
            trees[project.id], found = _project_findings(index, project, root, by_project[project.id], budget)
            findings += found
            of_lines += line_findings(project, root, trees[project.id], by_project[project.id], skip)
    if "conflict" not in skip:
        findings += conflict_findings(index, pushed, trees, progress)
    if records:
        findings += _record_findings(records, pushed, findings)
        if not only:
            findings += global_budget_findings(settings["globalFiles"], pushed, budget)
    return [finding for finding in findings if finding.kind not in skip], of_lines


def _project_findings(
    index: Index, project: Project, root: str, learnings: list[Learning], budget: int
) -> tuple[Tree | None, list[AuditFinding]]:
    tree, losses = check_checkout(index, root, learnings)
    findings: list[AuditFinding] = []
    if tree:
        stale = [(learning, gone) for learning, gone in zip(learnings, losses, strict=True) if gone]
        findings += stale_findings(tree, stale)
        findings += broad_findings(tree, learnings)
    findings += project_budget_findings(project, root, tree, learnings, budget)
    return tree, findings


def _record_findings(records: TrackRecords, pushed: list[Learning], so_far: list[AuditFinding]) -> list[AuditFinding]:
    stale = {finding.subject for finding in so_far if finding.kind == "stale"}
    current = [learning for learning in pushed if learning not in stale]
    findings = list(repeated_findings(records, pushed))
    findings += overridden_findings(records, pushed)
    findings += unused_findings(records, current)
    return findings


def _in_force(
    index: Index, roots: dict[str, str], only: Project | None
) -> tuple[defaultdict[str | None, list[Learning]], list[Learning]]:
    """Return the active learnings by project, and those of them that agents are given."""
    sources = list_sources(index.home)
    homes = _homes(sources, roots)
    learnings = list(index.learnings(status="active", source=OWN_SOURCE))
    pushing = {OWN_SOURCE}
    for source in sources:
        if source.push:
            pushing.add(source.name)
        if source.push or source.project_id or source.name in homes:
            learnings += index.learnings(status="active", source=source.name)
    by_project: defaultdict[str | None, list[Learning]] = defaultdict(list)
    for learning in without_team_copies(learnings):
        owner = learning.project_id or homes.get(learning.source)
        if only is None or owner in (None, only.id):
            by_project[owner].append(learning)
    in_force = chain.from_iterable(by_project.values())
    return by_project, [learning for learning in in_force if learning.source in pushing]


def _homes(sources: Sequence[Source], roots: dict[str, str]) -> dict[str, str]:
    """Return the project of each source that lies in a checkout, even if it was added without one."""
    homes = {}
    for source in sources:
        for project_id, root in roots.items():
            if is_within(source.path, root):
                homes[source.name] = project_id
    return homes


def _propose(now: Snapshot, findings: Sequence[AuditFinding]) -> list[str]:
    """Propose the fixes, one to a learning, since approving one change would void the others."""
    with now.store.reading() as session:
        changing = select(Proposal.subject_id).where(col(Proposal.action).in_((actions.UPDATE, actions.RETIRE)))
        busy = set(session.exec(changing.where(col(Proposal.status).in_(lifecycle.OPEN))))
        before = set(session.exec(select(Proposal.origin).where(_IS_FROM_AUDIT)))
    made: list[str] = []
    fixes = [(finding, fix) for finding in findings for fix in finding.fixes if fix.can_be_proposed]
    fixes.sort(key=lambda each: KINDS.index(each[0].kind))
    for finding, fix in fixes:
        if fix.learning.id in busy or finding.origin(fix) in before or len(made) >= MOST_PROPOSED:
            continue
        # It was retired meanwhile, or a hand-written note holds more than a proposal may: the finding stands.
        with suppress(Refused, Invalid, TooLarge):
            if proposal_id := _propose_fix(now, finding, fix):
                made.append(proposal_id)
            busy.add(fix.learning.id)
    return made


def _propose_fix(now: Snapshot, finding: AuditFinding, fix: Fix) -> str | None:
    if fix.study:
        fix = fix.study(now.store)
    return propose_change(
        now,
        fix.learning.id,
        fix.action,
        fix.changes,
        origin=finding.origin(fix),
        rationale=f"{_about(finding, fix.learning)}{finding.detail} {fix.advice}",
        needs_rewording=fix.needs_rewording,
        suggested_check=fix.suggested_check,
        proof=fix.proof,
    )


def _about(finding: AuditFinding, changed: Learning) -> str:
    subject = finding.subject
    if subject == changed:
        return ""
    name = subject if isinstance(subject, str) else subject.id
    return f"{name}: "


def _withdraw(store: Store, findings: Sequence[AuditFinding], of_lines: Sequence[LineFinding]) -> int:
    """Drop the audit's own undecided proposals whose cause has passed, as when the code is back."""
    standing = {finding.origin(fix) for finding in findings for fix in finding.fixes}
    standing.update(finding.origin for finding in of_lines)
    # One more repeat may change the advice, but the reviewer may have begun to edit what was proposed.
    repeated = tuple(origin.rpartition(":")[0] + ":" for origin in standing if origin.startswith("audit:repeated:"))
    with pipeline_lock(store), store.writing() as session:
        pending = select(Proposal).where(
            _IS_FROM_AUDIT, Proposal.status == lifecycle.PENDING, Proposal.evidence_count == 0
        )
        passed = [
            row for row in session.exec(pending) if not (row.origin in standing or row.origin.startswith(repeated))
        ]
        for proposal in passed:
            session.delete(proposal)
    if passed:
        tell_hooks(store)
    return len(passed)


def _rows(
    findings: Sequence[AuditFinding],
    of_lines: Sequence[LineFinding],
    proposed: dict[str, Proposed],
    suggesting: Collection[str] = (),
) -> list[AuditRow]:
    """Describe the findings. The last two arguments are by origin; `suggesting` has those with a suggested check."""
    rows = [_row(finding, proposed, suggesting) for finding in findings]
    for each in of_lines:
        proposals = [proposed[each.origin]] if each.origin in proposed else []
        rule = each.rule
        rows.append(
            AuditRow(rule.id, each.kind, each.detail, each.advice, rule.text, each.project.name, None, proposals)
        )
    return sorted(rows, key=lambda row: KINDS.index(row.finding))


def _row(finding: AuditFinding, proposed: dict[str, Proposed], suggesting: Collection[str]) -> AuditRow:
    subject = finding.subject
    origins = [finding.origin(fix) for fix in finding.fixes]
    proposals = [proposed[origin] for origin in origins if origin in proposed]
    advice = _advice(finding.fixes)
    if finding.kind == "repeated" and any(origin in suggesting for origin in origins):
        advice = ACCEPT_THE_CHECK
    if isinstance(subject, str):
        return AuditRow(subject, finding.kind, finding.detail, advice, None, finding.project, None, proposals)
    return AuditRow(
        subject.id, finding.kind, finding.detail, advice, subject.summary, subject.project, subject.source, proposals
    )


def _advice(fixes: Sequence[Fix]) -> str | None:
    if len(fixes) > 1:
        return f"Move {counted(len(fixes), 'rule')} out of it."
    return fixes[0].advice if fixes else None
