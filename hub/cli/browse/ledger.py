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
from hub.knowledge.rows import learning_row
from hub.pipeline.intake.own_checks import rule_in_force
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.rules import edit_rule, retire
from hub.pipeline.review.views import get_proposal
from hub.pipeline.write.undo import undo
from hub.store.database import Store, open_store


@dataclass(frozen=True)
class Known:
    """What the database knows of a learning."""

    records: list[Record]
    origins: Origins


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

    def edit(self, seen: Detail, fields: dict[str, object], consent: dict[str, bool]) -> str:
        """Replace a learning by a changed one, and return the new one's id."""
        changes = Changes.from_fields(fields)
        with open_store(self.home) as store:
            self._require_seen(store, seen)
            made = edit_rule(store, seen.ref, changes, actor=local_actor(), place=self.place, **consent)
            return get_proposal(store, made, place=self.place).learning_id

    def retire(self, seen: Detail, consent: dict[str, bool]) -> str:
        with open_store(self.home) as store:
            self._require_seen(store, seen)
            return retire(store, seen.ref, actor=local_actor(), place=self.place, **consent)

    def bring_back(self, seen: Detail, consent: dict[str, bool]) -> str:
        """Undo the proposal that retired a learning."""
        with open_store(self.home) as store:
            retiring = read_origins(store, seen.learning, []).retired_by
            if retiring is None:
                cause = f"{seen.learning.id} was not retired through this hub."
                raise Refused("not_retired_here", cause, "Change `status` in its note.")
            return undo(store, retiring.id, actor=local_actor(), force="force" in consent, place=self.place)

    def _require_seen(self, store: Store, seen: Detail) -> None:
        if learning_row(rule_in_force(store, seen.ref, self.place)) != learning_row(seen.learning):
            cause = "This rule changed after it was shown, so nothing was done."
            raise Refused("outdated_digest", cause, "Look at it again.")
