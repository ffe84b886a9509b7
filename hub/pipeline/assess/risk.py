"""How closely a proposal should be read, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

from hub.checks.levels import stops
from hub.home.assets import Asset
from hub.home.destinations import BY_ASSET
from hub.home.text import shorten
from hub.inbox.finders import AGENT, MODEL
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals.actions import ADD, NEW_WORDING, RETIRE, UPDATE
from hub.pipeline.proposals.lifecycle import REJECTED
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

LOW = "low"
MEDIUM = "medium"
HIGH = "high"
LEVELS = (LOW, MEDIUM, HIGH)


@dataclass(frozen=True)
class Risk:
    level: str
    reasons: list[str]


def assess(now: Snapshot, proposal: Proposal, where: Route, related: list[Related]) -> Risk:
    high = list(_high_risks(proposal, where, related))
    medium = list(_medium_risks(now, proposal, where, related))
    if high:
        return Risk(HIGH, high + medium)
    if medium:
        return Risk(MEDIUM, medium)
    verb = "adds" if proposal.action == ADD else "reinforces"
    return Risk(LOW, [f"It {verb} one lesson in {where.facts.phrase}."])


def provenance(proposal: Proposal) -> str | None:
    """Say who chose these words as a rule, unless it was a person."""
    if proposal.unverified:
        return "An agent captured it, and it is unverified: no quote of it was found in what you typed."
    if proposal.found_by == AGENT:
        return "An agent worded it. Its quote was found in what you typed."
    if proposal.found_by == MODEL and proposal.extraction:
        return f"A model ({proposal.extraction['model']}) worded it from what you typed."
    return "It was found in a transcript." if proposal.found_by else None


def _high_risks(proposal: Proposal, where: Route, related: list[Related]) -> Iterator[str]:
    if where.facts.needs_confirmation:
        yield "Every project's agents read this file."
    for rule in related:
        if rule.relation == "conflict":
            yield f"It conflicts with {rule.id}: {shorten(rule.summary, 120)}"
    yield from proposal.dangers


def _medium_risks(now: Snapshot, proposal: Proposal, where: Route, related: list[Related]) -> Iterator[str]:
    if source := provenance(proposal):
        yield source
    yield from _changes(now, proposal, where)
    for rule in related:
        # A line that only resembles the lesson is shown as a hint: a long file has one for many a new lesson.
        if rule.relation == "same" or (rule.relation == "related" and not rule.file):
            yield _likeness(rule)
    if proposal.noise:
        yield f"It looks like noise: {proposal.noise}"
    if proposal.needs_rewording:
        yield "It is not worded as a rule yet."
    if proposal.reworded_by:
        yield f"It was reworded by a model ({proposal.reworded_by})."
    if stops(proposal.enforce):
        yield _stopping(proposal)


def _stopping(proposal: Proposal) -> str:
    what = "what breaks its check" if proposal.check else "commands"
    how = "" if stops(proposal.enforce, again=True) else " once"
    return f"It stops {what}{how}."


def _changes(now: Snapshot, proposal: Proposal, where: Route) -> Iterator[str]:
    if proposal.action == UPDATE:
        yield "It replaces a rule."
    if proposal.action == RETIRE:
        yield "It retires a rule."
    asset = Asset.parse(proposal.asset)
    writes_asset = where.facts.placed_by == BY_ASSET and proposal.action in NEW_WORDING
    if writes_asset and not now.assets.exists(asset):
        near = now.assets.nearest(asset)
        hint = f" Did you mean {near.slug}?" if near else ""
        yield f"It creates the {asset.kind} {asset.slug}.{hint}"


def _likeness(rule: Related) -> str:
    verb = "says the same as" if rule.relation == "same" else "is related to"
    remark = ", which was rejected" if rule.status == REJECTED else ""
    return f"It {verb} {rule.id}{remark}."
