"""Compares waiting proposals again, since rules come and change between a proposal's making and its approval."""

from collections.abc import Sequence

from sqlmodel import Session

from hub.pipeline.assess.assessment import store_risk
from hub.pipeline.assess.comparison import find_relations
from hub.pipeline.assess.relations import Entry, current_relations, neighbours_of
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.actions import ADD, UPDATE
from hub.pipeline.proposals.lifecycle import APPLY, PENDING
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal


def recheck(now: Snapshot, session: Session, proposals: Sequence[Proposal]) -> list[str]:
    """Store the rules that these now repeat or contradict, each other included, and return those that gained any.

    No model is asked, and what was settled about two wordings stays.
    """
    waiting = [each for each in proposals if each.status == PENDING and _words_a_learning(each)]
    changed = []
    for proposal_id, entries in find_relations(now, session, waiting, ask_models=False).items():
        proposal = session.get_one(Proposal, proposal_id)
        if news := _news(now, session, proposal, entries):
            proposal.related = news + proposal.related
            changed.append(proposal)
    store_risk(now, session, changed)
    return [proposal.id for proposal in changed]


def newly_contradicted(now: Snapshot, session: Session, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Return the approved ones among these that a rule contradicts which came after their approval."""
    approved = [each for each in proposals if each.status in APPLY.sources and _words_a_learning(each)]
    relations = find_relations(now, session, approved, ask_models=False)
    found = []
    for proposal in approved:
        news = _news(now, session, proposal, relations[proposal.id])
        if any(entry["relation"] == "conflict" and entry["kind"] != "proposal" for entry in news):
            found.append(proposal)
    return found


def _words_a_learning(proposal: Proposal) -> bool:
    return proposal.action == ADD or (proposal.action == UPDATE and proposal.subject_id is not None)


def _news(now: Snapshot, session: Session, proposal: Proposal, entries: list[Entry]) -> list[Entry]:
    telling = [entry for entry in entries if entry["relation"] != "related" and "elsewhere" not in entry]
    telling = [entry for entry in telling if entry not in proposal.related]
    if not telling:
        return []
    standing = current_relations(now, proposal, route(now, proposal), neighbours_of(session, [proposal]), most=None)
    compared = {entry["summary"] for entry in proposal.related}
    settled = {rule.summary for rule in standing if rule.summary in compared}
    return [entry for entry in telling if entry["summary"] not in settled]
