"""How closely a proposal should be read, and why."""

from dataclasses import dataclass

from hub.home.assets import Asset
from hub.home.text import shorten
from hub.inbox.finders import AGENT, MODEL
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.routing import Route
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

LEVELS = ("low", "medium", "high")


@dataclass(frozen=True)
class Risk:
    level: str
    reasons: list[str]


def assess(now: Snapshot, proposal: Proposal, where: Route, related: list[Related]) -> Risk:
    conflicts = [rule for rule in related if rule.relation == "conflict"]
    high = [
        *(["Every project's agents read this file."] if where.destination == "global" else []),
        *(f"It conflicts with {rule.id}: {shorten(rule.summary, 120)}" for rule in conflicts),
        *proposal.dangers,
    ]
    medium = [
        *filter(None, [provenance(proposal)]),
        *_changes(now, proposal, where),
        *(_likeness(rule) for rule in related if rule not in conflicts),
        *([f"It looks like noise: {proposal.noise}"] if proposal.noise else []),
        *(["It is not worded as a rule yet."] if proposal.needs_rewording else []),
        *([f"It was reworded by a model ({proposal.reworded_by})."] if proposal.reworded_by else []),
        *(["It stops commands."] if proposal.enforce == "block" else []),
    ]
    if high or medium:
        return Risk("high" if high else "medium", high + medium)
    place = {"memory": "the project's memory", "repo": "the repository"}.get(where.destination, "an existing asset")
    return Risk("low", [f"It {'adds' if proposal.action == 'add' else 'reinforces'} one lesson in {place}."])


def provenance(proposal: Proposal) -> str | None:
    """Why it was not a person who chose these words as a rule."""
    if proposal.unverified:
        return "An agent captured it, and it is unverified: no quote of it was found in what you typed."
    if proposal.found_by == AGENT:
        return "An agent worded it. Its quote was found in what you typed."
    if proposal.found_by == MODEL and proposal.extraction:
        return f"A model ({proposal.extraction['model']}) worded it from what you typed."
    return "It was found in a transcript." if proposal.found_by else None


def _changes(now: Snapshot, proposal: Proposal, where: Route) -> list[str]:
    reasons = {"update": ["It replaces a rule."], "retire": ["It retires a rule."]}.get(proposal.action, [])
    asset = Asset.parse(proposal.asset)
    if where.destination == "hub" and proposal.action in ("add", "update") and not now.assets.exists(asset):
        near = now.assets.nearest(asset)
        reasons.append(f"It creates the {asset.kind} {asset.slug}." + (f" Did you mean {near.slug}?" if near else ""))
    return reasons


def _likeness(rule: Related) -> str:
    likeness = f"It {'says the same as' if rule.relation == 'same' else 'is related to'} {rule.id}"
    if rule.status == "rejected":
        return f"{likeness}, which was rejected."
    return f"{likeness}."
