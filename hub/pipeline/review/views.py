"""A proposal as a reviewer sees it: the stored row, with all that depends on the files worked out afresh."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from hub.errors import Refused
from hub.home.assets import Asset
from hub.home.clock import iso
from hub.home.projects import Place
from hub.home.text import counted
from hub.language.suggested_scope import suggest_scope
from hub.matching.scope import Scope
from hub.pipeline.assess.relations import Related, also_in, current_relations, neighbours_of
from hub.pipeline.assess.risk import assess, provenance
from hub.pipeline.destinations.reach import Reach, reach_of
from hub.pipeline.destinations.readers import unread_warnings
from hub.pipeline.destinations.routing import Route, digest, route, scope_of
from hub.pipeline.proposals.records import evidence_for, find_proposal
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write.plan import MAX_CITATIONS, WritePlan, plan_apply
from hub.pipeline.write.to_learning import confidence
from hub.store.database import Store
from hub.store.tables import OPEN, Evidence, Proposal


@dataclass(frozen=True)
class ProposalView:
    id: str
    created_at: str
    digest: str
    status: str
    action: str
    summary: str
    project: str | None
    destination: str
    target_path: str
    blocked: str | None
    risk_level: str
    risk_reasons: list[str]
    evidence: list[dict[str, Any]]
    related: list[Related]
    diff_preview: str  # once applied: what was written
    learning_id: str
    kind: str
    rationale: str
    confidence: float
    evidence_refs: list[str]
    rollback_hint: str

    evidence_count: int
    blocked_code: str | None
    project_id: str | None  # None if hub-wide or not linked
    checkout: str | None
    asset: str
    suggested_asset: str | None  # the one that a mistyped slug may have meant
    global_file: str | None
    applies_to: Scope
    reach: Reach | None
    suggested_scope: Scope  # from its words, for a proposal that has no scope
    suggested_reach: Reach | None
    tags: list[str]
    enforce: str
    priority: int
    category: str
    replaces: str | None  # the id of the learning, or the text of the hand-written bullet
    needs_choice: bool  # approval must say `update` or `append`
    needs_global_confirmation: bool
    also_in: list[str]
    warnings: list[str]
    own_words: str
    needs_rewording: bool
    drafting: dict[str, Any]
    noise: str | None
    origin: str
    decided_by: str | None
    reason: str | None
    provenance: str | None  # the risk reason that only says who worded it, which is no warning
    found_by: str | None  # `agent`, `scan` or `model`; None if a person captured it
    unverified: bool  # an agent's quote, shown as `own_words`, has not been found in a human turn
    grouped: int  # how many of its captures are here because they were said to be the same lesson
    suggests_everywhere: bool  # a model thinks that it holds in every project


def get_proposal(store: Store, proposal_id: str, *, place: Place | None = None) -> ProposalView:
    return get_proposals(store, [proposal_id], place=place)[0]


def get_proposals(store: Store, proposal_ids: Sequence[str], *, place: Place | None = None) -> list[ProposalView]:
    with snapshot(store, place) as now, store.reading() as session:
        found = (find_proposal(session, typed) for typed in proposal_ids)
        return view_all(now, session, list({proposal.id: proposal for proposal in found}.values()))


def view_all(
    now: Snapshot, session: Session, proposals: Sequence[Proposal], most_evidence: int | None = None
) -> list[ProposalView]:
    evidence = evidence_for(session, proposals, most_evidence and max(most_evidence, MAX_CITATIONS))
    others = neighbours_of(session, proposals)
    return [_view(now, proposal, evidence[proposal.id], others, most_evidence) for proposal in proposals]


def touches_global(now: Snapshot, proposal: Proposal, where: Route) -> bool:
    subject = now.note(proposal.subject_file) if proposal.subject_file else None
    writes_there = where.destination == "global" or (subject is not None and subject.destination == "global")
    return writes_there and proposal.action != "reinforce"


def _view(
    now: Snapshot, proposal: Proposal, evidence: list[Evidence], others: dict[str, Proposal], most: int | None
) -> ProposalView:
    where = route(now, proposal)
    related = current_relations(now, proposal, where, others)
    risk = assess(now, proposal, where, related)
    plan, blocked = _try_plan(now, proposal, where, evidence)
    is_open, is_new = proposal.status in OPEN, proposal.action in ("add", "update")
    asset, scope = Asset.parse(proposal.asset), scope_of(proposal)
    near = now.assets.nearest(asset) if where.destination == "hub" else None
    suggested = _suggested_scope(proposal) if is_open and is_new and not scope else Scope()
    return ProposalView(
        id=proposal.id,
        created_at=iso(proposal.created_at),
        digest=digest(proposal, where),
        status=proposal.status,
        action=proposal.action,
        summary=proposal.summary,
        project=where.project.name if where.project else proposal.project_name,
        destination=where.destination,
        target_path=_target_path(proposal, where),
        blocked=str(blocked) if blocked and is_open else None,
        risk_level=risk.level,
        risk_reasons=risk.reasons,
        evidence=[row.capture for row in evidence[:most]],
        related=related,
        diff_preview=proposal.applied_diff if proposal.status == "applied" else plan.diff() if plan else "",
        learning_id=proposal.learning_id,
        kind=f"{asset.kind if where.destination == 'hub' else 'rule'}_patch",
        rationale=proposal.rationale or _rationale(proposal),
        confidence=confidence(proposal),
        evidence_refs=[f"reflect:distill-{name}.md" for name in dict.fromkeys(row.draft for row in evidence)],
        rollback_hint=f"`chain undo {proposal.id}` takes back these lines and no others.",
        evidence_count=proposal.evidence_count,
        blocked_code=blocked.code if blocked and is_open else None,
        project_id=where.project.id if where.project else None,
        checkout=where.checkout,
        asset=proposal.asset,
        suggested_asset=near.slug if near else None,
        global_file=proposal.global_file,
        applies_to=scope,
        reach=reach_of(now, where.project, scope.paths),
        suggested_scope=suggested,
        suggested_reach=reach_of(now, where.project, suggested.paths),
        tags=proposal.tags,
        enforce=proposal.enforce,
        priority=proposal.priority,
        category=proposal.category,
        replaces=(proposal.subject_id or proposal.replaced_text) if proposal.action == "update" else None,
        needs_choice=proposal.action == "add" and any(rule.needs_choice for rule in related),
        needs_global_confirmation=touches_global(now, proposal, where),
        also_in=also_in(now, proposal),
        warnings=_warnings(plan, where) + _local_path_warning(proposal, where),
        own_words=proposal.own_words,
        needs_rewording=proposal.needs_rewording,
        drafting=proposal.drafting,
        noise=proposal.noise,
        origin=proposal.origin,
        decided_by=proposal.decided_by,
        reason=proposal.reason,
        provenance=provenance(proposal),
        found_by=proposal.found_by,
        unverified=proposal.unverified,
        grouped=sum("same_as" in row.capture for row in evidence),
        suggests_everywhere=is_open and _suggests_everywhere(proposal),
    )


def _try_plan(
    now: Snapshot, proposal: Proposal, where: Route, evidence: list[Evidence]
) -> tuple[WritePlan | None, Refused | None]:
    if proposal.status == "applied":
        return None, None
    try:
        return plan_apply(now, proposal, where, evidence), None
    except Refused as refusal:
        return None, refusal


def _target_path(proposal: Proposal, where: Route) -> str:
    if where.line_in and proposal.action != "reinforce":
        return where.line_in
    folder = ".chain-hub/learnings" if where.destination == "repo" else where.folder or "memory/workspaces/<id>"
    return os.path.join(folder, f"{proposal.learning_id}.md")


def _suggested_scope(proposal: Proposal) -> Scope:
    by_model = {name: tuple(proposal.drafting.get(name) or ()) for name in ("paths", "commands", "symbols")}
    if proposal.extraction:
        return Scope(**by_model) or Scope(paths=tuple(proposal.extraction["paths"]))
    return Scope(**by_model) or suggest_scope(proposal.summary)


def _suggests_everywhere(proposal: Proposal) -> bool:
    is_in_a_project = proposal.action == "add" and proposal.project_name is not None
    return is_in_a_project and proposal.extraction.get("reach") == "everywhere"


def _rationale(proposal: Proposal) -> str:
    if not proposal.evidence_count:
        return "Written by hand."
    again = " since the learning was approved" if proposal.action == "reinforce" else ""
    return f"Captured {counted(proposal.evidence_count, 'time')}{again}."


def _local_path_warning(proposal: Proposal, where: Route) -> list[str]:
    if not where.checkout or proposal.status not in OPEN or proposal.action not in ("add", "update"):
        return []
    words = " ".join([proposal.summary, *proposal.paths, *proposal.commands])
    if where.checkout not in words and os.path.expanduser("~") + os.sep not in words:
        return []
    return ["It names a path on this machine, which other clones lack. Give it from the repository's root."]


def _warnings(plan: WritePlan | None, where: Route) -> list[str]:
    if not (plan and where.checkout and where.line_in and where.line_file in plan.after):
        return []
    return unread_warnings(where.checkout, where.line_in, len((plan.text(where.line_file or "") or "").encode()))
