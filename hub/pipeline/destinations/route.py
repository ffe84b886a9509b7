"""A route, and what each destination's module must provide to work one out."""

from dataclasses import dataclass
from typing import Protocol

from hub.errors import Refused
from hub.home.destinations import DESTINATIONS, Destination
from hub.home.projects import Project
from hub.pipeline.proposals.snapshot import Snapshot
from hub.store.tables import Proposal

INSTRUCTIONS_OPENING = "# Instructions\n"


@dataclass(frozen=True)
class Route:
    """Where a proposal would be written now."""

    destination: str
    folder: str  # of its note; while it is blocked, only for show
    project: Project | None = None
    checkout: str | None = None
    line_in: str | None = None  # the file with its line, as its note will name it
    line_file: str | None = None  # the path of that file
    opening: str = ""  # what that file starts with, if it has to be made
    blocked: Refused | None = None

    @property
    def facts(self) -> Destination:
        return DESTINATIONS[self.destination]

    @property
    def project_id(self) -> str | None:
        return self.project.id if self.project else None


class Router(Protocol):
    """The module of one destination."""

    def route(self, now: Snapshot, proposal: Proposal, project: Project | None) -> Route:
        """Return the proposal's route. `project` is None if it has none, or none that is linked."""

    def line_file(self, now: Snapshot, note_file: str, line_in: str) -> str | None:
        """Return the path that a note's `line_in` means, or None if it is not this destination's to write.

        A note can come from anyone's commit, so what it says must be checked.
        """
