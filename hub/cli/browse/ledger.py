"""What the browser reads from the hub's database and writes through it. It is slow to load, so a thread does that."""

from dataclasses import dataclass

from hub.clients.registry import session_from_environment
from hub.curation.origins import Origins, read_origins
from hub.curation.record import Record, read_records
from hub.curation.votes import Vote, vote
from hub.errors import Refused
from hub.home.paths import Home
from hub.home.projects import Place
from hub.knowledge.detail import Detail
from hub.knowledge.index import Index
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.outcomes import conflict_after_undo
from hub.pipeline.review.retirements import preview_retirement
from hub.pipeline.review.rules import edit_rule, retire
from hub.pipeline.review.views import get_proposal
from hub.pipeline.write.undo import undo
from hub.server.diffs import split_diff
from hub.store.database import open_store


@dataclass(frozen=True)
class Known:
    """What the database knows of a learning."""

    records: list[Record]
    origins: Origins


@dataclass(frozen=True)
class Leaving:
    """What goes from the instruction files if a rule is edited or retired."""

    lines: dict[str, list[str]]  # by file
    digest: str


@dataclass(frozen=True)
class Ledger:
    """Each change takes the learning as it was `seen`, and the refusals that the user has overruled."""

    home: Home
    place: Place

    def known(self, index: Index, found: Detail) -> Known:
        with open_store(self.home) as store:
            return Known(read_records(store, index, found.ref), read_origins(store, found.learning, found.evidence))

    def vote(self, seen: Detail) -> Vote:
        return vote(self.home, seen.ref, voter=local_actor(), session=session_from_environment(), place=self.place)

    def preview(self, seen: Detail) -> Leaving:
        with open_store(self.home) as store:
            retirement = preview_retirement(store, seen.learning, self.place)
        files = [file for file in split_diff(retirement.diff) if file.is_instructions]
        lines = {file.path: [line.text for line in file.lines if line.kind == "removed"] for file in files}
        return Leaving(lines, retirement.digest)

    def edit(self, seen: Detail, digest: str, fields: dict[str, object], consent: dict[str, bool]) -> str:
        """Replace a learning by a changed one, and return the new one's id."""
        changes = Changes.from_fields(fields)
        with open_store(self.home) as store:
            made = edit_rule(store, seen.ref, changes, actor=local_actor(), seen=digest, place=self.place, **consent)
            return get_proposal(store, made, place=self.place).learning_id

    def retire(self, seen: Detail, digest: str, consent: dict[str, bool]) -> str:
        with open_store(self.home) as store:
            return retire(store, seen.ref, actor=local_actor(), seen=digest, place=self.place, **consent)

    def bring_back(self, seen: Detail, consent: dict[str, bool]) -> str:
        """Undo the proposal that retired a learning. Return a warning if it is back beside its opposite, or ""."""
        with open_store(self.home) as store:
            retiring = read_origins(store, seen.learning, []).retired_by
            if retiring is None:
                cause = f"{seen.learning.id} was not retired through this hub."
                raise Refused("not_retired_here", cause, "Change `status` in its note.")
            undone = undo(store, retiring.id, actor=local_actor(), force="force" in consent, place=self.place)
            return conflict_after_undo(store, get_proposal(store, undone, place=self.place), self.place)
