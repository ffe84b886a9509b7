"""Compares new proposals with the learnings, the other proposals and hand-written rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from hub.errors import HubError
from hub.home.progress import Progress, silently
from hub.home.text import name_key
from hub.inbox.finders import SCAN
from hub.judge.related import Relation, RuleText, relate
from hub.judge.rewording import MOST_PAIRS, settle_relations
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.assess.lines import find_lines
from hub.pipeline.assess.relations import Entry
from hub.pipeline.assess.verdicts import with_verdicts
from hub.pipeline.assess.written import written_rules
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals.actions import NEW_WORDING
from hub.pipeline.proposals.lifecycle import OPEN, REJECTED
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

_MOST_STORED = 10


def find_relations(
    now: Snapshot,
    session: Session,
    proposals: Sequence[Proposal],
    progress: Progress = silently,
    *,
    ask_models: bool = True,
) -> dict[str, list[Entry]]:
    """Return the new `related` of each of these proposals, and of the older open ones that gain a neighbour."""
    if not proposals:
        return {}
    new = {proposal.id: proposal for proposal in proposals}
    unwritten = select(Proposal).where(
        col(Proposal.status).in_((*OPEN, REJECTED)),
        col(Proposal.action).in_(NEW_WORDING),
    )
    older = {}
    for row in session.exec(unwritten):
        if row.id not in new and not row.merged_into and not row.adopts:  # an adoption is seen as its line
            older[row.id] = row
    return _Comparison(now, new, older).run(progress, ask_models=ask_models)


@dataclass(frozen=True)
class _Link:
    proposal: Proposal
    relation: Relation
    entry: Entry

    @property
    def texts(self) -> tuple[str, str]:
        """The two rules, in the same order from either end."""
        first, second = sorted((self.proposal.summary, self.relation.summary))
        return first, second


class _Comparison:
    def __init__(self, now: Snapshot, new: dict[str, Proposal], older: dict[str, Proposal]) -> None:
        self._now = now
        self._new = new
        self._older = older
        self._proposals = older | new
        self._routes: dict[str, Route] = {}
        self._rules: dict[str, RuleText] = {}
        for key, proposal in self._proposals.items():
            self._routes[key] = route(now, proposal)
            self._rules[key] = RuleText(key, proposal.summary, _owner(proposal, self._routes[key]))
        self._entries: dict[str, list[Entry]] = {key: [] for key in new}

    def run(self, progress: Progress, *, ask_models: bool) -> dict[str, list[Entry]]:
        lines = find_lines(self._now, list(self._new.values()), self._routes, ask_models=ask_models)
        for key, entries in lines.items():
            self._entries[key] += entries
        new_rules = [self._rules[key] for key in self._new]
        known = [self._rules[key] for key in self._older]
        guesses = relate(self._now.home, self._now.index, new_rules, known, progress)
        links: list[_Link] = []
        for key, relations in with_verdicts(self._now, guesses, self._new, self._rules).items():
            links += filter(None, (self._link(self._new[key], relation) for relation in relations))
        if ask_models:
            self._ask_model([link for link in links if self._is_for_a_model(link)])
        for link in links:
            self._entries[link.proposal.id].append(link.entry)
            if older := self._older.get(link.relation.id):
                self._point_back(older, link.proposal, link.entry["relation"], link.relation.project)
        return {key: _most_telling(entries) for key, entries in self._entries.items()}

    def _link(self, proposal: Proposal, relation: Relation) -> _Link | None:
        entry = self._entry(proposal, relation)
        if entry is None or relation.id in (proposal.subject_id, proposal.learning_id):
            return None
        other = self._proposals.get(relation.id)
        if other and other.noise and proposal.noise:
            return None  # "Session started" does not contradict "Session ended"
        if relation.project not in (None, self._rules[proposal.id].project):
            entry["elsewhere"] = relation.project
        return _Link(proposal, relation, entry)

    def _is_for_a_model(self, link: _Link) -> bool:
        """Return whether it is unclear, and may be sent. Scanned words and adopted rules may be private."""
        if link.relation.relation != "related" or "elsewhere" in link.entry or link.proposal.extraction.get("compared"):
            return False
        other = self._proposals.get(link.relation.id)
        is_scanned = link.proposal.found_by == SCAN or (other is not None and other.found_by == SCAN)
        is_adopted = any(learning.adopted_from for learning in self._now.index.with_id(link.relation.id))
        return not (is_scanned or is_adopted or link.proposal.adopts)

    def _ask_model(self, links: list[_Link]) -> None:
        pairs = list(dict.fromkeys(link.texts for link in links))
        settled = settle_relations(self._now.home, pairs[:MOST_PAIRS])
        for link in links:
            link.entry["relation"] = settled.get(link.texts, "related")

    def _point_back(self, older: Proposal, new: Proposal, relation: str, older_owner: str | None) -> None:
        """Add a new proposal to an older one's relations. Across projects, only the same lesson counts."""
        owner = self._rules[new.id].project
        is_elsewhere = owner not in (None, older_owner)
        if new.adopts or older.status not in OPEN or (is_elsewhere and relation != "same"):
            return
        entry: Entry = {"id": new.id, "summary": new.summary, "relation": relation, "kind": "proposal"}
        if is_elsewhere:
            entry["elsewhere"] = owner
        earlier = self._entries.get(older.id, older.related)
        self._entries[older.id] = [old for old in earlier if old["id"] != new.id] + [entry]

    def _entry(self, proposal: Proposal, relation: Relation) -> Entry | None:
        entry = {"id": relation.id, "summary": relation.summary, "relation": relation.relation}
        if relation.id in self._proposals:
            return None if self._proposals[relation.id].adopts else entry | {"kind": "proposal"}
        try:
            learning = self._now.index.get(relation.id)
        except HubError:
            return entry | {"kind": "source"}  # two sources share the id
        if learning.source != OWN_SOURCE:
            return entry | {"kind": "source"}
        if learning.adopted_from and self._is_seen_as_a_line(proposal, learning, relation):
            return None
        return entry | {"kind": "learning", "file": self._now.home.relative(learning.file)}

    def _is_seen_as_a_line(self, proposal: Proposal, adopted: Learning, relation: Relation) -> bool:
        """Return whether the stricter comparison with hand-written rules has the say on an adopted one."""
        if proposal.adopts:
            return True
        rules = written_rules(self._now, proposal, self._routes[proposal.id])
        return relation.score < 1 and any(rule.text == adopted.adopted_text for rule in rules)


def _owner(proposal: Proposal, where: Route) -> str | None:
    """Return the id of its project, its tag if that is not linked, or None if it is hub-wide."""
    if where.project or proposal.project_name is None:
        return where.project_id
    return f"{name_key(proposal.project_name)} {proposal.project_key or ''}"


def _most_telling(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry["relation"] == "related")[:_MOST_STORED]
