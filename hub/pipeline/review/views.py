"""A proposal as a reviewer sees it: the stored row, with all that depends on the files worked out afresh."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from hub.errors import Refused
from hub.home.assets import Asset
from hub.home.clock import iso
from hub.home.destinations import BY_ASSET
from hub.home.projects import Place
from hub.home.text import counted
from hub.language.suggested_scope import suggest_scope
from hub.matching.scope import Scope
from hub.pipeline.assess.relations import Related, also_in, current_relations, neighbours_of
from hub.pipeline.assess.risk import assess, provenance
from hub.pipeline.destinations.digest import digest
from hub.pipeline.destinations.reach import Reach, reach_of
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, NEW_WORDING, REINFORCE, UPDATE
from hub.pipeline.proposals.records import evidence_for, find_proposal, scope_of
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.review import warnings
from hub.pipeline.review.choices import Choice, as_chosen, contested
from hub.pipeline.review.decisions import needs_global_confirmation, related_to
from hub.pipeline.review.on_file import Adopted, adopted_by
from hub.pipeline.review.options import Option, options_for
from hub.pipeline.review.unchanged import changes_nothing
from hub.pipeline.write.cautions import plan_warnings
from hub.pipeline.write.hand_written import stays_hand_written
from hub.pipeline.write.plan import MAX_CITATIONS, plan_apply
from hub.pipeline.write.to_learning import confidence
from hub.pipeline.write.write_plan import WritePlan
from hub.store.database import Store
from hub.store.tables import Evidence, Proposal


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
    check: list[dict[str, Any]] | None
    suggested_check: list[dict[str, Any]] | None
    check_proof: dict[str, Any]
    digest_with_check: str | None  # what approving with the suggested check would bind
    diff_with_check: str | None  # and what it would write
    adopts: Adopted | None  # the hand-written rule that it keeps a note of
    hand_written: bool  # it only mends or removes a line that a person wrote, and makes no learning
    options: list[Option]  # the ways to say yes to it, each with its diff


def get_proposal(store: Store, proposal_id: str, *, place: Place | None = None) -> ProposalView:
    return get_proposals(store, [proposal_id], place=place)[0]


def get_proposals(store: Store, proposal_ids: Sequence[str], *, place: Place | None = None) -> list[ProposalView]:
    with snapshot(store, place) as now, store.reading() as session:
        found = [find_proposal(session, typed) for typed in proposal_ids]
        unique = {proposal.id: proposal for proposal in found}
        return view_all(now, session, list(unique.values()))


def get_as_chosen(store: Store, proposal_id: str, choice: Choice, *, place: Place | None = None) -> ProposalView:
    """Return a proposal as it would be with a reviewer's choice. Nothing is stored."""
    with snapshot(store, place) as now, store.reading() as session:
        proposal = find_proposal(session, proposal_id)
        related = related_to(now, session, proposal, route(now, proposal))
        return view_all(now, session, [as_chosen(now, proposal, related, choice)])[0]


def view_all(
    now: Snapshot, session: Session, proposals: Sequence[Proposal], most_evidence: int | None = None
) -> list[ProposalView]:
    most_read = max(most_evidence, MAX_CITATIONS) if most_evidence else most_evidence  # the diff cites that many
    evidence = evidence_for(session, proposals, most_read)
    others = neighbours_of(session, proposals)
    return [_view(now, proposal, evidence[proposal.id], others, most_evidence) for proposal in proposals]


def _view(
    now: Snapshot, proposal: Proposal, evidence: list[Evidence], others: dict[str, Proposal], most: int | None
) -> ProposalView:
    where = route(now, proposal)
    related = current_relations(now, proposal, where, others)
    risk = assess(now, proposal, where, related)
    plan, blocked = _try_plan(now, proposal, where, evidence)
    asset = Asset.parse(proposal.asset) if where.facts.placed_by == BY_ASSET else None
    near = now.assets.nearest(asset) if asset else None
    scope = scope_of(proposal)
    suggested = _suggested_scope(proposal)
    captures = [row.capture for row in evidence]
    digest_with_check, diff_with_check = _with_check(now, proposal, evidence)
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
        blocked=str(blocked) if blocked else None,
        risk_level=risk.level,
        risk_reasons=risk.reasons,
        evidence=captures[:most],
        related=related,
        diff_preview=_diff(proposal, plan),
        learning_id=proposal.learning_id,
        kind=f"{asset.kind}_patch" if asset else "rule_patch",
        rationale=_rationale(proposal),
        confidence=confidence(proposal),
        evidence_refs=_evidence_refs(evidence),
        rollback_hint=f"`chain undo {proposal.id}` takes back these lines and no others.",
        evidence_count=proposal.evidence_count,
        blocked_code=blocked.code if blocked else None,
        project_id=where.project_id,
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
        replaces=_replaces(proposal),
        needs_choice=bool(contested(now, proposal, related)),
        needs_global_confirmation=needs_global_confirmation(now, proposal, where),
        also_in=[] if proposal.adopts else also_in(now, proposal),
        warnings=_warnings(now, proposal, where, plan) + warnings.staying_lines(related),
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
        grouped=sum("same_as" in capture for capture in captures),
        suggests_everywhere=_suggests_everywhere(proposal),
        check=proposal.check,
        suggested_check=proposal.suggested_check,
        check_proof=proposal.check_proof,
        digest_with_check=digest_with_check,
        diff_with_check=diff_with_check,
        adopts=adopted_by(now, proposal, where),
        hand_written=stays_hand_written(proposal),
        options=options_for(now, proposal, where, related, evidence),
    )


def _with_check(now: Snapshot, proposal: Proposal, evidence: list[Evidence]) -> tuple[str | None, str | None]:
    """Return the digest and the diff that the proposal would have with its suggested check, if that can be accepted."""
    if not proposal.suggested_check or proposal.status not in lifecycle.OPEN:
        return None, None
    try:
        accepted = as_chosen(now, proposal, [], Choice(with_check=True))
    except Refused:  # the learning that it reinforces has gone, which `blocked` says
        return None, None
    where = route(now, accepted)
    plan, _ = _try_plan(now, accepted, where, evidence)
    return digest(accepted, where), _diff(accepted, plan)


def _try_plan(
    now: Snapshot, proposal: Proposal, where: Route, evidence: list[Evidence]
) -> tuple[WritePlan | None, Refused | None]:
    """Return what applying it would do or, while it is open, why it cannot be applied."""
    if proposal.status == lifecycle.APPLIED:
        return None, None
    try:
        return plan_apply(now, proposal, where, evidence), None
    except Refused as refusal:
        return None, refusal if proposal.status in lifecycle.OPEN else None


def _diff(proposal: Proposal, plan: WritePlan | None) -> str:
    if proposal.status == lifecycle.APPLIED:
        return proposal.applied_diff
    return plan.diff() if plan else ""


def _target_path(proposal: Proposal, where: Route) -> str:
    if stays_hand_written(proposal) and proposal.replaced_file:
        return proposal.replaced_file
    if where.line_in and proposal.action != REINFORCE:
        return where.line_in
    note = os.path.join(where.folder, f"{proposal.learning_id}.md")
    return note.removeprefix(where.checkout + os.sep) if where.checkout else note


def _evidence_refs(evidence: list[Evidence]) -> list[str]:
    reflections = dict.fromkeys(row.draft for row in evidence)
    return [f"reflect:distill-{name}.md" for name in reflections]


def _replaces(proposal: Proposal) -> str | None:
    if proposal.action != UPDATE:
        return None
    if proposal.replaced_file:
        return f"{proposal.replaced_file}: {proposal.replaced_text}"
    return proposal.subject_id or proposal.replaced_text


def _is_open_wording(proposal: Proposal) -> bool:
    """Whether it words a rule that the reviewer can still change."""
    makes_a_note = proposal.action in NEW_WORDING and not stays_hand_written(proposal)
    return makes_a_note and proposal.status in lifecycle.EDIT.sources


def _suggested_scope(proposal: Proposal) -> Scope:
    if scope_of(proposal) or proposal.adopts or not _is_open_wording(proposal):
        return Scope()
    if by_rewording := Scope.from_lists(proposal.drafting):
        return by_rewording
    if proposal.extraction:
        return Scope.from_lists(proposal.extraction)
    return suggest_scope(proposal.summary)


def _suggests_everywhere(proposal: Proposal) -> bool:
    if proposal.status not in lifecycle.OPEN or proposal.action != ADD or proposal.project_name is None:
        return False
    return proposal.extraction.get("reach") == "everywhere" and not proposal.adopts


def _rationale(proposal: Proposal) -> str:
    if proposal.rationale:
        return proposal.rationale
    if not proposal.evidence_count:
        return "Written by hand."
    again = " since the learning was approved" if proposal.action == REINFORCE else ""
    return f"Captured {counted(proposal.evidence_count, 'time')}{again}."


def _warnings(now: Snapshot, proposal: Proposal, where: Route, plan: WritePlan | None) -> list[str]:
    found = warnings.unread_file(plan, where) if plan else []
    if proposal.status not in lifecycle.OPEN:
        return found
    if plan:
        found += plan_warnings(plan, proposal, where)
    if not proposal.suggested_check and changes_nothing(now, proposal, where):
        found.append("It changes nothing yet. Edit it before you approve it.")
    subject = now.note(proposal.subject_file) if proposal.subject_file else None
    if proposal.action in NEW_WORDING:
        found += warnings.about_adopted(proposal, subject)
        found += warnings.local_path(proposal, where)
        found += warnings.ignored_by_git(now, where)
        found += warnings.about_check(proposal, subject)
    return found + warnings.lifted_guard(proposal, subject)
