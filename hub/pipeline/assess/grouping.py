"""Follows a capture's `same_as` and `conflicts_with` to the proposals and learnings that they name.

Any program may write an inbox line, so a name counts only within the capture's own project, or hub-wide.
"""

from collections.abc import Sequence

from sqlmodel import Session

from hub.home.projects import matching_projects
from hub.home.text import name_key
from hub.inbox.record import Capture
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.destinations.routing import projects_of
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import REINFORCE, RETIRE
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Evidence, Proposal


class Grouping:
    def __init__(self, now: Snapshot, session: Session) -> None:
        self._now = now
        self._session = session
        self._placed: dict[str, Proposal] = {}  # by their own and their captures' ids, while they are not stored

    def place(self, capture: Capture, proposal: Proposal) -> None:
        """Remember where a capture went, and with it the capture that it names, which may come later or never."""
        self._placed[capture["id"]] = self._placed[proposal.id] = proposal
        named = capture.get("same_as", "")
        if named.startswith("C-") and self._proposal(named) is None:
            self._placed[named] = proposal

    def proposal_for(self, capture: Capture) -> Proposal | None:
        """Return the proposal that is said to hold the same lesson."""
        proposal = self._placed.get(capture["id"]) or self._proposal(capture.get("same_as", ""))
        if proposal is None or proposal.action == RETIRE or not self._may_join(capture, proposal):
            return None
        return proposal

    def quoted_in(self, capture: Capture) -> Proposal | None:
        """Return the proposal that holds the same lesson of the same turn, from before a model had worded it."""
        proposal = self._proposal(capture.get("rewords", ""))
        return proposal if proposal and self._may_join(capture, proposal) else None

    def merged_end(self, proposal: Proposal) -> Proposal:
        """Return the proposal itself, or the one that it was merged into."""
        while proposal.merged_into:
            proposal = self._placed.get(proposal.merged_into) or self._session.get_one(Proposal, proposal.merged_into)
        return proposal

    def learning_for(self, capture: Capture) -> Learning | None:
        """Return the learning that is said to be the same lesson."""
        if not capture.get("same_as", "").startswith("L-"):
            return None
        visible = (None, *self._project_ids(capture))
        for learning in self._now.index.with_id(capture["same_as"]):
            if learning.source == OWN_SOURCE and learning.project_id in visible:
                return learning
        return None

    def current_ids(self, names: Sequence[str]) -> list[str]:
        """Replace each capture's id by its proposal's, and an applied proposal's by its learning's."""
        found = []
        for name in names:
            proposal = self._proposal(name)
            if proposal is None:
                found.append(name)
            elif proposal.status == lifecycle.APPLIED or proposal.action == REINFORCE:
                found.append(proposal.learning_id)
            else:
                found.append(proposal.id)
        return found

    def _proposal(self, name: str) -> Proposal | None:
        if name in self._placed:
            return self.merged_end(self._placed[name])
        if name.startswith("C-"):
            evidence = self._session.get(Evidence, name)
            name = evidence.proposal_id if evidence else ""
        proposal = self._session.get(Proposal, name) if name.startswith("P-") else None
        return self.merged_end(proposal) if proposal else None

    def _may_join(self, capture: Capture, proposal: Proposal) -> bool:
        if proposal.project_name is None:
            return True
        if linked := projects_of(self._now, proposal):
            return [project.id for project in linked] == self._project_ids(capture)
        same_name = name_key(proposal.project_name) == name_key(capture.get("repo_hint", ""))
        return same_name and proposal.project_key == capture.get("project_key")

    def _project_ids(self, capture: Capture) -> list[str]:
        projects = matching_projects(self._now.projects, capture.get("repo_hint"), capture.get("project_key"))
        return [project.id for project in projects]
