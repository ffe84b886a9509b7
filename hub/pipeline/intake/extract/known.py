"""The rules that exist already, which a model is shown so that it can say "same" or "conflict"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from hub.home.projects import Place, matching_projects
from hub.inbox.batches import read_archive, read_inbox
from hub.inbox.finders import SCAN, finder_of
from hub.knowledge.learning import OWN_SOURCE
from hub.language.words import content_words
from hub.pipeline.assess.lessons import is_raw
from hub.pipeline.assess.verdicts import line_name
from hub.pipeline.assess.written import written_rules
from hub.pipeline.destinations.routing import route
from hub.pipeline.intake.generate import unprocessed_reflections
from hub.pipeline.intake.human_turns import HumanTurn
from hub.pipeline.proposals import actions, lifecycle
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.store.database import Store
from hub.store.tables import Proposal


@dataclass(frozen=True)
class KnownRule:
    name: str  # as a capture's `same_as` gives it
    text: str
    state: str  # `in force`, `waiting` or `rejected`
    owner: str | None  # as `owner_at` gives it; None is hub-wide


@dataclass(frozen=True)
class Known:
    rules: list[KnownRule]
    is_complete: bool


def owner_at(place: Place) -> str | None:
    """Return what tells one project from another: its id, or its key until it is linked."""
    if place.project:
        return place.project.id
    return place.key


def known_rules(store: Store, batch: Sequence[HumanTurn], most: int) -> Known:
    """Return the hub-wide rules and those of the batch's projects, or the `most` nearest to its words."""
    places = {owner_at(turn.place): turn.place for turn in batch}
    with snapshot(store) as now:
        everything = [*_learnings(now), *_proposals(now), *_captures(now), *_hand_written(now, list(places.values()))]
    unique: dict[tuple[str | None, str], KnownRule] = {}
    for rule in everything:
        if rule.owner is None or rule.owner in places:
            unique.setdefault((rule.owner, rule.text), rule)
    rules = sorted(unique.values(), key=lambda rule: rule.text)
    if len(rules) <= most:
        return Known(rules, is_complete=True)
    typed = content_words(" ".join(turn.text for turn in batch))

    def nearness(rule: KnownRule) -> float:
        words = content_words(rule.text)
        return len(words & typed) / (len(words) + 1)

    return Known(sorted(rules, key=nearness, reverse=True)[:most], is_complete=False)


def _learnings(now: Snapshot) -> Iterator[KnownRule]:
    for status, state in (("active", "in force"), ("retired", "rejected")):
        for learning in now.index.learnings(status=status, source=OWN_SOURCE):
            yield KnownRule(learning.id, learning.summary, state, learning.project_id)


def _proposals(now: Snapshot) -> Iterator[KnownRule]:
    undecided_or_rejected = select(Proposal).where(
        col(Proposal.status).in_((*lifecycle.OPEN, lifecycle.REJECTED, lifecycle.UNDONE)),
        col(Proposal.action).in_((actions.ADD, actions.UPDATE)),
        col(Proposal.merged_into).is_(None),
    )
    with now.store.reading() as session:
        for proposal in session.exec(undecided_or_rejected):
            if proposal.adopts:
                continue  # it is shown as its line
            if is_raw(proposal) or (proposal.found_by == SCAN and proposal.project_name is None):
                continue  # the model is to word it afresh; or it was typed outside every project
            owner = proposal.project_id or _owner(now, proposal.project_name, proposal.project_key)
            state = "waiting" if proposal.status in lifecycle.OPEN else "rejected"
            yield KnownRule(proposal.id, proposal.summary, state, owner)


def _captures(now: Snapshot) -> Iterator[KnownRule]:
    """Yield the captures that are not proposals yet, such as what the last batch gave."""
    captures = read_inbox(now.home).captures
    for name in unprocessed_reflections(now.store):
        captures += read_archive(now.home, name).captures
    for capture in captures:
        is_quote = finder_of(capture) == SCAN and ("said" not in capture or "repo_hint" not in capture)
        if "same_as" not in capture and not is_quote:
            owner = _owner(now, capture.get("repo_hint"), capture.get("project_key"))
            yield KnownRule(capture["id"], capture["summary"], "waiting", owner)


def _hand_written(now: Snapshot, places: list[Place]) -> Iterator[KnownRule]:
    for place in places:
        if place.project:
            lesson = Proposal(id="", learning_id="", summary="", project_id=place.project.id, project_name=place.name)
            rules = written_rules(now, lesson, route(now, lesson))
        else:
            rules = now.on_file(place.checkout.root).rules if place.checkout else []
        for rule in rules:
            if rule.is_rule:
                yield KnownRule(line_name(rule.text), rule.text, "in force", owner_at(place))


def _owner(now: Snapshot, name: str | None, key: str | None) -> str | None:
    projects = matching_projects(now.projects, name, key)
    return projects[0].id if len(projects) == 1 else key or name
