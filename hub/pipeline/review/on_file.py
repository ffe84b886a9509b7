"""What a card says about the hand-written rule that a proposal adopts."""

from dataclasses import dataclass

from hub.clients.registry import CLIENTS
from hub.home.text import counted
from hub.pipeline.destinations.route import Route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.adopting import adopted_rule, is_private_adoption
from hub.store.tables import Proposal

RECENT_DAYS = 30


@dataclass(frozen=True)
class Adopted:
    file: str
    line: int | None  # where it is now; None if it is not there any more
    text: str
    private: bool
    broken: int  # in the last `RECENT_DAYS`, by its check or the suggested one
    reach: list[str]  # the clients that did not load its file when it was proposed
    headline: str


def adopted_by(now: Snapshot, proposal: Proposal, where: Route) -> Adopted | None:
    if not proposal.adopts:
        return None
    rule = adopted_rule(now, proposal, where)
    file = rule.file if rule else proposal.adopts["file"]
    line = rule.line if rule else None
    has_check = bool(proposal.suggested_check or proposal.check)
    broken = proposal.check_proof.get("recent", 0) if has_check else 0
    reach = proposal.adopts.get("reach", [])
    if line is None:
        headline = f"It was written in `{file}`, which no longer has these words."
    elif proposal.action == ADD and proposal.status in lifecycle.OPEN:
        headline = _offer(f"`{file}` line {line}", broken, reach, has_check=has_check)
    else:
        headline = f"It is written in `{file}` line {line}, which stays as it is."
    return Adopted(file, line, proposal.adopts["text"], is_private_adoption(proposal, rule), broken, reach, headline)


def _offer(place: str, broken: int, reach: list[str], *, has_check: bool) -> str:
    """Say what Chain adds to a rule that is written already."""
    titles = [CLIENTS[name].title for name in reach if name in CLIENTS]
    clients = " and ".join(", ".join(titles).rsplit(", ", 1))
    also = f" Chain would also tell {clients}." if reach else ""
    if broken:
        times = counted(broken, "time") if broken > 1 else "once"
        return f"{place} was broken {times} in {RECENT_DAYS} days; stop it?{also}"
    if has_check:
        return f"{place} can have a check.{also}"
    if reach:
        return f"{place} does not reach {clients}; have Chain deliver it?"
    return f"{place} gets a note, so that it can be searched and given a check."
