"""The ways to say yes to a proposal, each with the diff that the writing code plans for it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from hub.errors import HubError
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, RETIRE, UPDATE
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review import keys
from hub.pipeline.review.adopting import can_adopt
from hub.pipeline.review.choices import Choice, as_chosen, changes_words, contested, copy_of, shown_digest
from hub.pipeline.review.decisions import needs_global_confirmation
from hub.pipeline.review.replacing import make_reinforcement
from hub.pipeline.review.unchanged import require_change
from hub.pipeline.write.plan import edit_at_stake, plan_apply
from hub.pipeline.write.shown import short_hash
from hub.pipeline.write.steps import RemoveLine
from hub.pipeline.write.write_plan import WritePlan
from hub.store.tables import Evidence, Proposal

APPROVE = "approve"  # as it is proposed
KEEP_BOTH = "keep-both"
REPLACE = "replace"
ADOPT = "adopt"
MERGE = "merge"

_KEYS = {APPROVE: keys.APPROVE, KEEP_BOTH: keys.KEEP_BOTH, ADOPT: keys.ADOPT}


@dataclass(frozen=True)
class Option:
    id: str  # such as `approve`, `keep-both+check` or `replace:L-4f8a`
    kind: str
    rule: str | None  # the id of the related rule that it is about
    with_check: bool
    label: str
    key: str
    removes: bool  # a rule's words go out of force, or out of a file
    needs_global_confirmation: bool
    diff: str  # empty for a merge into another proposal, which writes no file
    digest: str
    is_default: bool = False  # the one for a reviewer who only says yes; it never removes


def options_for(
    now: Snapshot, proposal: Proposal, where: Route, related: list[Related], evidence: Sequence[Evidence]
) -> list[Option]:
    """Return all that could be written now, the harmless first. What would be refused is no option."""
    found = []
    for kind, rule, with_check in _candidates(now, proposal, where, related):
        with suppress(HubError):
            if rule and kind == MERGE:
                found.append(_merging(now, proposal, rule, evidence))
            else:
                found.append(_approving(now, proposal, related, evidence, kind, rule.id if rule else None, with_check))
    plain = [each for each in found if each.kind == APPROVE and not (each.removes or each.needs_global_confirmation)]
    default = max(plain, key=lambda each: each.with_check, default=None)
    return [replace(each, is_default=each is default) for each in found]


def choice_for(kind: str, rule: str | None, with_check: bool) -> Choice:
    return Choice(
        update=kind == REPLACE and (rule or True),
        adopt=kind == ADOPT and (rule or True),
        append=kind == KEEP_BOTH,
        with_check=with_check,
    )


def _candidates(
    now: Snapshot, proposal: Proposal, where: Route, related: list[Related]
) -> Iterator[tuple[str, Related | None, bool]]:
    if proposal.status in lifecycle.APPLY.sources:
        yield APPROVE, None, False
    if proposal.status != lifecycle.PENDING:
        return
    checks = (False, True) if proposal.suggested_check else (False,)
    kind = KEEP_BOTH if contested(now, proposal, related) else APPROVE
    yield from ((kind, None, with_check) for with_check in checks)
    if proposal.action != ADD:
        return
    for rule in related:
        agrees = rule.relation != "conflict"
        if agrees and rule.line and can_adopt(proposal, where):
            yield from ((ADOPT, rule, with_check) for with_check in checks)
        if agrees and rule.kind in ("learning", "proposal"):
            yield MERGE, rule, False
        if rule.kind in ("learning", "bullet"):
            yield from ((REPLACE, rule, with_check) for with_check in checks)


def _approving(
    now: Snapshot,
    proposal: Proposal,
    related: list[Related],
    evidence: Sequence[Evidence],
    kind: str,
    rule: str | None,
    with_check: bool,
) -> Option:
    chosen = as_chosen(now, proposal, related, choice_for(kind, rule, with_check))
    where = route(now, chosen)
    require_change(now, chosen, where)
    plan = plan_apply(now, chosen, where, evidence)
    removes = kind == REPLACE or _removes_words(now, chosen, where, plan)
    return Option(
        id=_id(kind, rule, with_check),
        kind=kind,
        rule=rule,
        with_check=with_check,
        label=_label(proposal, kind, with_check, removes),
        key=_key(kind, with_check, removes),
        removes=removes,
        needs_global_confirmation=proposal.status == lifecycle.PENDING
        and needs_global_confirmation(now, chosen, where),
        diff=plan.diff(),
        digest=shown_digest(chosen, where, plan, contested(now, proposal, related)),
    )


def _removes_words(now: Snapshot, chosen: Proposal, where: Route, plan: WritePlan) -> bool:
    """Whether a rule's words go out of force, its line out of a file, or a person's edit out of that line."""
    if chosen.action == RETIRE or changes_words(now, chosen):
        return True
    takes_a_line = any(isinstance(step, RemoveLine) for step in plan.steps)
    return takes_a_line or edit_at_stake(now, chosen, where) is not None


def _merging(now: Snapshot, proposal: Proposal, rule: Related, evidence: Sequence[Evidence]) -> Option:
    diff = ""
    written = None
    if rule.kind == "learning":
        merged = copy_of(proposal)
        make_reinforcement(now, merged, rule.id)
        where = route(now, merged)
        plan = plan_apply(now, merged, where, evidence)
        diff = plan.diff()
        written = shown_digest(merged, where, plan, [])
    return Option(
        id=_id(MERGE, rule.id, False),
        kind=MERGE,
        rule=rule.id,
        with_check=False,
        label="Merge as evidence",
        key=keys.MERGE,
        removes=False,
        needs_global_confirmation=False,
        diff=diff,
        digest=short_hash([proposal.summary, rule.summary, rule.status, written]),
    )


def _id(kind: str, rule: str | None, with_check: bool) -> str:
    name = f"{kind}+check" if with_check else kind
    return f"{name}:{rule}" if rule else name


def _key(kind: str, with_check: bool, removes: bool) -> str:
    key = keys.TAKE_OUT if removes else _KEYS[kind]
    if not with_check:
        return key
    return keys.APPROVE_WITH_CHECK if key == keys.APPROVE else key.upper()


def _label(proposal: Proposal, kind: str, with_check: bool, removes: bool) -> str:
    if kind == ADOPT:
        return "Add the check to that rule" if with_check else "Keep just that rule"
    if proposal.status != lifecycle.PENDING:
        return "Apply"
    if kind == APPROVE and not removes:
        return "Approve with check" if with_check else "Approve and apply"
    label = "Replace it"
    if kind == KEEP_BOTH:
        label = "Change it anyway" if proposal.action == UPDATE else "Keep both"
    elif proposal.action == RETIRE:
        label = "Retire it"
    return f"{label}, with check" if with_check else label
