"""Decides, for each capture, whether it is a new lesson or more evidence for one that is known."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlmodel import Session, col, select

from hub.home.assets import GENERAL
from hub.home.destinations import DESTINATIONS, GLOBAL, HUB, IN_PROJECT, MEMORY, REPO
from hub.home.ids import new_id
from hub.home.paths import from_root
from hub.home.projects import Project, known_checkouts
from hub.home.text import folded, one_line
from hub.inbox.finders import AGENT, MODEL, SCAN, finder_of
from hub.inbox.record import Capture
from hub.knowledge.invisible import visible
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.language.wording import word_rule
from hub.matching.scope import Scope
from hub.pipeline.assess.grouping import Grouping
from hub.pipeline.assess.owners import find_owners, tag_of
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD, REINFORCE, RETIRE, UPDATE
from hub.pipeline.proposals.records import lesson_key, next_number, owner_of, scope_of, set_scope
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.proposals.versions import is_replaced_in_force, last_with_its_words
from hub.store.database import in_chunks
from hub.store.tables import MAX_PRIORITY, Proposal


class Lessons:
    """What is known of the lessons in a batch of captures, growing as the batch is gone through."""

    def __init__(self, now: Snapshot, session: Session, captures: Sequence[Capture]) -> None:
        self._now = now
        self._number = next_number(session)
        self.grouping = Grouping(now, session)
        waiting = select(Proposal).where(Proposal.action == REINFORCE, col(Proposal.status).in_(lifecycle.OPEN))
        self._reinforcements = {proposal.learning_id: proposal for proposal in session.exec(waiting)}
        self._checkouts = known_checkouts(now.home)
        self._owners = find_owners(now.projects, session, captures)
        self._keys = {capture["id"]: self._keys_of(capture) for capture in captures}
        self._proposals: defaultdict[str, list[Proposal]] = defaultdict(list)
        self._learnings: defaultdict[str, list[Learning]] = defaultdict(list)
        wanted = set(chain.from_iterable(self._keys.values()))
        for keys in in_chunks(list(wanted)):
            self._load(session, keys)

    def existing(self, capture: Capture) -> Proposal | None:
        """Return the proposal that the capture joins as evidence, if it needs no new one."""
        quoted = self.grouping.quoted_in(capture)
        if quoted and not is_raw(quoted):
            return quoted  # a person has worked on it, or a model has worded it already
        proposals = self._proposals_of(capture)
        learning = self._learning_of(capture, proposals)
        if learning and learning.status == "active":
            return self._reinforcements.get(learning.id)
        is_replaced = learning is not None and is_replaced_in_force(self._now, learning)
        if is_replaced or self._reworded_by_hand(capture, proposals):
            # The rule has other words now. These are a lesson again, which the reviewer sees beside it.
            proposals = [each for each in proposals if each.action == ADD and each.status != lifecycle.APPLIED]
        return proposals[0] if proposals else None

    def propose(self, capture: Capture) -> Proposal:
        learning = self._learning_of(capture, self._proposals_of(capture))
        if learning and learning.status == "active":
            proposal = about_learning(self._now, learning, REINFORCE)
            self._reinforcements[learning.id] = proposal
        else:
            proposal = self._new_lesson(capture)
            if learning and not is_replaced_in_force(self._now, learning):
                lifecycle.move(proposal, lifecycle.HOLD_BACK, f"Learning {learning.id} was {learning.status}.")
        return self._enter(proposal, capture)

    def propose_apart(self, capture: Capture) -> Proposal:
        """Propose the capture as a new lesson, whatever it resembles."""
        return self._enter(self._new_lesson(capture), capture)

    def _enter(self, proposal: Proposal, capture: Capture) -> Proposal:
        proposal.lesson_key = self._keys[capture["id"]][0]
        proposal.number = self._number
        proposal.found_by = finder_of(capture)
        proposal.unverified = proposal.found_by == AGENT
        self._number += 1
        self._remember(proposal)
        return proposal

    def _load(self, session: Session, keys: Sequence[str]) -> None:
        known = col(Proposal.lesson_key).in_(keys) | col(Proposal.wording_key).in_(keys)
        for proposal in session.exec(select(Proposal).where(known, Proposal.action != RETIRE)):
            self._remember(proposal)
        for learning in self._now.index.by_keys(keys):
            if learning.source == OWN_SOURCE and learning.lesson_key:
                self._learnings[learning.lesson_key].append(learning)

    def _new_lesson(self, capture: Capture) -> Proposal:
        owner = self._owners[tag_of(capture)]
        project_id = owner.project.id if owner.project else None
        asset = self._now.assets.named(capture["skill_slug"], capture.get("target"))
        words = one_line(capture["summary"])
        proposal = Proposal(
            id=new_id("P"),
            learning_id=new_id("L"),
            summary=words,
            own_words=one_line(capture.get("said", words)),
            details=capture.get("details", ""),
            category=asset.slug,
            extraction=_extraction(capture),
            project_id=project_id,
            project_name=_project_name(capture, owner.project),
            project_key=capture.get("project_key"),
            destination=_asked_destination(capture),
            asset=str(asset),
            tags=capture.get("tags", []),
        )
        set_scope(proposal, Scope.from_lists(capture).lists())
        checkout = self._checkouts.get(project_id or capture.get("project_key", ""))
        proposal.paths = from_root(proposal.paths, checkout)
        if capture.get("story"):
            _word_story(proposal, capture)
        proposal.wording_key = lesson_key(owner.names[0], proposal.summary)
        return proposal

    def _keys_of(self, capture: Capture) -> list[str]:
        owner = self._owners[tag_of(capture)]
        return [lesson_key(name, capture["summary"]) for name in owner.names]

    def _remember(self, proposal: Proposal) -> None:
        for key in {proposal.lesson_key, proposal.wording_key}:
            self._proposals[key].append(proposal)

    def _proposals_of(self, capture: Capture) -> list[Proposal]:
        """Return its lesson's proposals, open and new ones first. A merged one stands for the one with its evidence."""
        found: list[Proposal] = []
        for key in self._keys[capture["id"]]:
            found += map(self.grouping.merged_end, self._proposals.get(key, ()))
        if found:
            return sorted(found, key=lambda row: (row.status not in lifecycle.OPEN, -row.number))
        grouped = self.grouping.proposal_for(capture)
        return [grouped] if grouped else []

    def _learning_of(self, capture: Capture, proposals: list[Proposal]) -> Learning | None:
        """Return its lesson's learning, an active one if there is any."""
        found: list[Learning] = []
        for key in self._keys[capture["id"]]:
            found += self._learnings.get(key, ())
        for proposal in proposals:
            if proposal.status == lifecycle.APPLIED and proposal.note_file:
                written = self._now.note(proposal.note_file)
                if written:
                    found.append(self._located(written))
        if not found and (named := self.grouping.learning_for(capture)):
            found.append(named)
        # A note from an earlier release has its predecessor's key, even if it says something else.
        ids = {learning.id for learning in found}
        words = folded(capture["summary"])
        its_own = [each for each in found if each.supersedes not in ids or folded(each.summary) == words]
        reworded = self._reworded_by_hand(capture, proposals)
        its_own = [each for each in its_own if each.id not in reworded]
        latest = [last_with_its_words(self._now, learning) for learning in its_own]
        return min(latest, key=lambda learning: learning.status != "active", default=None)

    def _reworded_by_hand(self, capture: Capture, proposals: list[Proposal]) -> set[str]:
        """Return the ids of the lesson's active notes that say neither what was approved nor what was captured."""
        ids = set()
        for proposal in proposals:
            if proposal.status != lifecycle.APPLIED or proposal.action == REINFORCE or not proposal.note_file:
                continue
            note = self._now.note(proposal.note_file)
            known_words = (folded(visible(proposal.summary)), folded(capture["summary"]))
            if note and note.status == "active" and folded(note.summary) not in known_words:
                ids.add(note.id)
        return ids

    def _located(self, learning: Learning) -> Learning:
        """Return the learning with its project, which a note read by itself does not know."""
        same_key = self._now.index.by_keys([learning.lesson_key]) if learning.lesson_key else []
        return next((other for other in same_key if other.id == learning.id), learning)


def is_raw(proposal: Proposal) -> bool:
    """Whether it is a scanned quote that nobody has touched, so that a model's wording may take its place."""
    if proposal.found_by != SCAN or proposal.status != lifecycle.PENDING or proposal.action != ADD:
        return False
    return proposal.summary == proposal.own_words and not scope_of(proposal) and not proposal.check


def about_learning(now: Snapshot, learning: Learning, action: str) -> Proposal:
    """Return a proposal that reinforces, updates or retires a learning, starting from what the learning says now."""
    projects = now.projects_tagged(learning.project_id, learning.project)
    project = projects[0] if projects else None
    kind, _, slug = (learning.asset or str(GENERAL)).partition("/")
    asset = now.assets.named(slug, kind) if slug else now.assets.named(kind)
    proposal = Proposal(
        id=new_id("P"),
        action=action,
        learning_id=new_id("L") if action == UPDATE else learning.id,
        subject_id=learning.id,
        subject_file=now.home.relative(learning.file),
        lesson_key=learning.lesson_key or "",
        wording_key=lesson_key(owner_of(project, None, None), learning.summary),
        summary="",
        own_words=one_line(learning.summary),
        category=learning.category,
        project_id=project.id if project else None,
        project_name=project.name if project else None,
        destination=_destination_of(now, learning, project),
        asset=str(asset),
        global_file=learning.line_in if learning.destination == GLOBAL.name else None,
    )
    restate(proposal, learning)
    return proposal


def restate(proposal: Proposal, learning: Learning) -> None:
    """Make the proposal say what the learning says, and hold where and as firmly as it does."""
    proposal.summary = one_line(learning.summary)
    proposal.tags = list(learning.tags)
    proposal.enforce = learning.enforce
    proposal.check = list(learning.check) or None
    proposal.priority = max(-MAX_PRIORITY, min(learning.priority, MAX_PRIORITY))
    set_scope(proposal, learning.applies_to.lists())
    proposal.adopts = {}
    if learning.adopted_from:
        proposal.adopts = {
            "file": learning.adopted_from,
            "line": 0,
            "text": learning.adopted_text or "",
            "paths": list(learning.adopted_paths),
        }


def _destination_of(now: Snapshot, learning: Learning, project: Project | None) -> str:
    """Return the destination that its note names, or else the one where the note lies."""
    if learning.destination and learning.destination in DESTINATIONS:
        return learning.destination
    if not learning.file.startswith(now.home.root):
        return REPO.name
    return MEMORY.name if project else HUB.name


def _word_story(proposal: Proposal, capture: Capture) -> None:
    """Turn what happened into a rule."""
    wording = word_rule(proposal.summary)
    proposal.needs_rewording = wording.needs_rewording
    if proposal.asset == str(GENERAL):
        proposal.category = wording.issue_class
    if wording.rule and finder_of(capture) != SCAN:  # out of its session, a turn is too easily turned round
        proposal.summary = one_line(wording.rule)


def _asked_destination(capture: Capture) -> str | None:
    """Return the place that a capture asks for in its project. It may never ask for a way out of it."""
    destination = capture.get("destination")
    return destination if destination in IN_PROJECT and "repo_hint" in capture else None


def _extraction(capture: Capture) -> dict[str, Any]:
    """Return what the model that found a lesson said about it."""
    if finder_of(capture) != MODEL:
        return {}
    return {
        "model": capture.get("model", "unnamed"),
        "reach": capture.get("reach", "project"),
        "paths": capture.get("suggested_paths", []),
        "same": [capture["same_as"]] if "same_as" in capture else [],
        "conflict": capture.get("conflicts_with", []),
        "compared": capture.get("compared", False),
    }


def _project_name(capture: Capture, project: Project | None) -> str | None:
    if capture.get("repo_hint"):
        return capture["repo_hint"]
    if project:
        return project.name
    # A line with a project's key and no name is that project's all the same.
    key = capture.get("project_key", "")
    return key.rpartition("/")[2] or key or None
