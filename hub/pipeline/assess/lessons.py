"""Decides, for each capture, whether it is a new lesson or more evidence for one that is known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from hub.home.assets import GENERAL
from hub.home.ids import new_id
from hub.home.paths import from_root
from hub.home.projects import Project, known_checkouts, matching_projects
from hub.home.text import name_key, one_line
from hub.inbox.finders import AGENT, MODEL, SCAN, finder_of
from hub.inbox.record import Capture
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.language.wording import word_rule
from hub.pipeline.assess.grouping import Grouping
from hub.pipeline.proposals.records import lesson_key, next_number, owner_of
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.database import in_chunks
from hub.store.tables import OPEN, Proposal


@dataclass(frozen=True)
class _Tagged:
    project: Project | None
    owners: tuple[str, ...]  # each name that the project may have had in a lesson's key; the present one first


class Lessons:
    """What is known of the lessons in a batch of captures, growing as the batch is gone through."""

    def __init__(self, now: Snapshot, session: Session, captures: Sequence[Capture]) -> None:
        self._now = now
        self._number = next_number(session)
        self.grouping = Grouping(now, session)
        waiting = select(Proposal).where(Proposal.action == "reinforce", col(Proposal.status).in_(OPEN))
        self._reinforcements = {proposal.learning_id: proposal for proposal in session.exec(waiting)}
        self._checkouts = known_checkouts(now.home)
        self._tags = _read_tags(now, session, captures)
        self._keys = {capture["id"]: self._keys_of(capture) for capture in captures}
        wanted = list({key for keys in self._keys.values() for key in keys})
        self._proposals: defaultdict[str, list[Proposal]] = defaultdict(list)
        self._learnings: defaultdict[str, list[Learning]] = defaultdict(list)
        for keys in in_chunks(wanted):
            known = col(Proposal.lesson_key).in_(keys) | col(Proposal.wording_key).in_(keys)
            for proposal in session.exec(select(Proposal).where(known, Proposal.action != "retire")):
                self._remember(proposal)
            for learning in now.index.by_keys(keys):
                if learning.source == OWN_SOURCE and learning.lesson_key:
                    self._learnings[learning.lesson_key].append(learning)

    def existing(self, capture: Capture) -> Proposal | None:
        """The proposal that the capture joins as evidence, if it needs no new one."""
        quoted = self.grouping.quoted_in(capture)
        if quoted and not is_raw(quoted):
            return quoted  # a person has worked on it, or a model has worded it already
        proposals = self._proposals_of(capture)
        learning = self._learning_of(capture, proposals)
        if learning and learning.status == "active":
            return self._reinforcements.get(learning.id)
        return proposals[0] if proposals else None

    def propose(self, capture: Capture) -> Proposal:
        learning = self._learning_of(capture, self._proposals_of(capture))
        if learning and learning.status == "active":
            proposal = about_learning(self._now, learning, "reinforce")
            self._reinforcements[learning.id] = proposal
        else:
            proposal = self._new_lesson(capture)
            if learning:
                proposal.status, proposal.reason = "rejected", f"Learning {learning.id} was {learning.status}."
        return self._enter(proposal, capture)

    def propose_apart(self, capture: Capture) -> Proposal:
        """A new lesson, whatever it resembles."""
        return self._enter(self._new_lesson(capture), capture)

    def _enter(self, proposal: Proposal, capture: Capture) -> Proposal:
        proposal.lesson_key = self._keys[capture["id"]][0]
        proposal.number = self._number
        proposal.found_by = finder_of(capture)
        proposal.unverified = proposal.found_by == AGENT
        self._number += 1
        self._remember(proposal)
        return proposal

    def _new_lesson(self, capture: Capture) -> Proposal:
        tagged, asset = self._tagged(capture), self._now.assets.named(capture["skill_slug"], capture.get("target"))
        root = self._checkouts.get(tagged.project.id if tagged.project else capture.get("project_key", ""))
        words = one_line(capture["summary"])
        wording = word_rule(words) if capture.get("story") else None
        is_quoted = finder_of(capture) == SCAN  # taken out of its session, a turn is too easily turned round
        summary = one_line(wording.rule) if wording and wording.rule and not is_quoted else words
        destination = capture.get("destination")
        return Proposal(
            id=new_id("P"),
            learning_id=new_id("L"),
            summary=summary,
            own_words=one_line(capture.get("said", words)),
            wording_key=lesson_key(tagged.owners[0], summary),
            details=capture.get("details", ""),
            category=wording.issue_class if wording and asset == GENERAL else asset.slug,
            needs_rewording=bool(wording and wording.needs_rewording),
            extraction=_extraction(capture),
            project_id=tagged.project.id if tagged.project else None,
            project_name=capture.get("repo_hint") or (tagged.project.name if tagged.project else _name_in_key(capture)),
            project_key=capture.get("project_key"),
            # A capture may ask for a place in its project, never for a way out of it.
            destination=destination if destination in ("memory", "repo") and "repo_hint" in capture else None,
            asset=str(asset),
            paths=from_root(capture.get("paths", []), root),
            commands=capture.get("commands", []),
            symbols=capture.get("symbols", []),
            tags=capture.get("tags", []),
        )

    def _tagged(self, capture: Capture) -> _Tagged:
        return self._tags[capture.get("repo_hint"), capture.get("project_key")]

    def _keys_of(self, capture: Capture) -> list[str]:
        return [lesson_key(owner, capture["summary"]) for owner in self._tagged(capture).owners]

    def _remember(self, proposal: Proposal) -> None:
        for key in {proposal.lesson_key, proposal.wording_key}:
            self._proposals[key].append(proposal)

    def _proposals_of(self, capture: Capture) -> list[Proposal]:
        """Newest first. One that was merged stands for the proposal that took its evidence."""
        same_key = [row for key in self._keys[capture["id"]] for row in self._proposals.get(key, ())]
        found = [self.grouping.merged_end(row) for row in same_key]
        if not found and (grouped := self.grouping.proposal_for(capture)):
            return [grouped]
        return sorted(found, key=lambda row: -row.number)

    def _learning_of(self, capture: Capture, proposals: list[Proposal]) -> Learning | None:
        found = [learning for key in self._keys[capture["id"]] for learning in self._learnings.get(key, ())]
        written = (self._now.note(row.note_file) for row in proposals if row.status == "applied" and row.note_file)
        found += [self._located(learning) for learning in written if learning]
        if not found and (named := self.grouping.learning_for(capture)):
            return named
        return min(found, key=lambda learning: learning.status != "active", default=None)

    def _located(self, learning: Learning) -> Learning:
        """With its project, which a note read by itself does not know."""
        same_key = self._now.index.by_keys([learning.lesson_key]) if learning.lesson_key else []
        return next((other for other in same_key if other.id == learning.id), learning)


def is_raw(proposal: Proposal) -> bool:
    """Whether it is a scanned quote that nobody has touched, so that a model's wording may take its place."""
    is_untouched = proposal.status == "draft" and proposal.action == "add" and proposal.summary == proposal.own_words
    return proposal.found_by == SCAN and is_untouched and not (proposal.paths or proposal.commands or proposal.symbols)


def about_learning(now: Snapshot, learning: Learning, action: str) -> Proposal:
    """A proposal that reinforces, updates or retires a learning, starting from what the learning says now."""
    project = next((one for one in now.projects if one.id == learning.project_id), None)
    project = project or next(iter(matching_projects(now.projects, learning.project)), None)
    in_home = "memory" if project else "hub"
    return Proposal(
        id=new_id("P"),
        action=action,
        learning_id=new_id("L") if action == "update" else learning.id,
        subject_id=learning.id,
        subject_file=now.home.relative(learning.file),
        lesson_key=learning.lesson_key or "",
        wording_key=lesson_key(owner_of(project, None, None), learning.summary),
        summary=one_line(learning.summary),
        own_words=one_line(learning.summary),
        category=learning.category,
        project_id=project.id if project else None,
        project_name=project.name if project else None,
        destination=learning.destination or (in_home if learning.file.startswith(now.home.root) else "repo"),
        asset=str(now.assets.named(*reversed((learning.asset or "rule/general").split("/", 1)))),
        global_file=learning.line_in if learning.destination == "global" else None,
        paths=list(learning.applies_to.paths),
        commands=list(learning.applies_to.commands),
        symbols=list(learning.applies_to.symbols),
        tags=list(learning.tags),
        enforce=learning.enforce,
        priority=max(-1000, min(learning.priority, 1000)),
    )


def _extraction(capture: Capture) -> dict[str, Any]:
    """What the model that found a lesson said about it."""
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


def _name_in_key(capture: Capture) -> str | None:
    """A line with a project's key and no name is that project's all the same."""
    key = capture.get("project_key", "")
    return key.rpartition("/")[2] or key or None


def _read_tags(
    now: Snapshot, session: Session, captures: Sequence[Capture]
) -> dict[tuple[str | None, str | None], _Tagged]:
    tags = {(capture.get("repo_hint"), capture.get("project_key")) for capture in captures}
    earlier = session.exec(select(Proposal.project_name, Proposal.project_key).distinct())
    keys_by_name: defaultdict[str, set[str]] = defaultdict(set)
    for name, key in (*tags, *earlier):
        if name and key:
            keys_by_name[name_key(name)].add(key)
    found = {}
    for name, key in tags:
        projects = matching_projects(now.projects, name, key)
        project = projects[0] if len(projects) == 1 else None
        owners = [owner_of(project, name, key), *(project.keys if project else [])]
        plain = name_key(name or "")
        namesakes = matching_projects(now.projects, name)
        if name and (namesakes == [project] or (not namesakes and len(keys_by_name[plain]) <= 1)):
            owners += [plain, *([] if project else keys_by_name[plain])]  # the name alone can mean only this project
        found[name, key] = _Tagged(project, tuple(dict.fromkeys(owners)))
    return found
