"""What a card says about hand-written rules: the one that a proposal adopts, and the choices beside a related one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from hub.clients.registry import CLIENTS
from hub.errors import HubError
from hub.home.text import counted
from hub.pipeline.assess.relations import Related
from hub.pipeline.destinations.digest import digest
from hub.pipeline.destinations.route import Route
from hub.pipeline.destinations.routing import route
from hub.pipeline.proposals import lifecycle
from hub.pipeline.proposals.actions import ADD
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.review.adopting import adopted_rule, can_adopt, is_private_adoption
from hub.pipeline.review.choices import Choice, as_chosen
from hub.pipeline.write.plan import plan_apply
from hub.store.tables import Evidence, Proposal

RECENT_DAYS = 30
ADOPT, REPLACE = "adopt", "replace"


@dataclass(frozen=True)
class Adopted:
    file: str
    line: int | None  # where it is now; None if it is not there any more
    text: str
    private: bool
    broken: int  # in the last `RECENT_DAYS`, by its check or the suggested one
    reach: list[str]  # the clients that did not load its file when it was proposed
    headline: str


@dataclass(frozen=True)
class Preview:
    """What a choice would bind and write."""

    choice: str  # `adopt` or `replace`
    rule: str  # the related rule's id
    with_check: bool
    digest: str
    diff: str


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


def previews(
    now: Snapshot, proposal: Proposal, where: Route, related: list[Related], evidence: list[Evidence]
) -> list[Preview]:
    """Return the choices that can be made beside each hand-written rule, the harmless one first."""
    if proposal.status != lifecycle.PENDING or proposal.action != ADD:
        return []
    found = []
    for name, rule, choice in _candidates(proposal, where, related):
        with suppress(HubError):  # then it is no choice
            chosen = as_chosen(now, proposal, related, choice)
            its_route = route(now, chosen)
            diff = plan_apply(now, chosen, its_route, evidence).diff()
            found.append(Preview(name, rule, choice.with_check, digest(chosen, its_route), diff))
    return found


def _candidates(proposal: Proposal, where: Route, related: list[Related]) -> Iterator[tuple[str, str, Choice]]:
    for rule in related:
        if rule.line and rule.relation != "conflict" and can_adopt(proposal, where):
            yield ADOPT, rule.id, Choice(adopt=rule.id, with_check=bool(proposal.suggested_check))
        if rule.kind == "bullet":
            yield REPLACE, rule.id, Choice(update=rule.id)
