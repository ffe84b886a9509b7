"""What the page and the terminal both say of a proposal: whose words it rests on, and how it can be taken apart."""

from dataclasses import dataclass
from typing import Any, cast

from hub.errors import Refused
from hub.inbox.finders import AGENT, SCAN, finder_of
from hub.inbox.record import Capture
from hub.pipeline.proposals.actions import UPDATE
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.edit import suggested_changes
from hub.pipeline.review.options import ADOPT, Option
from hub.pipeline.review.views import ProposalView
from hub.transcripts.quotes import Typed
from hub.transcripts.specstory import reader as specstory


@dataclass(frozen=True)
class Quote:
    """One piece of evidence, by the user's words if it has them, and else by its summary."""

    capture: dict[str, Any]
    words: str
    is_quoted: bool
    unverified: bool  # only an agent says that the user typed this
    is_grouped: bool


def quotes(view: ProposalView) -> list[Quote]:
    return [_quote(view, row) for row in view.evidence]


def own_words_label(view: ProposalView) -> str:
    if view.action == UPDATE and not view.evidence_count:
        return "Until now"  # the words of the rule that it edits
    if view.found_by == SCAN and view.evidence and view.evidence[0]["event"] == "failure":
        return "First wording"  # of a suspicious turn, by Chain
    if view.evidence and view.evidence[0].get("client") == specstory.NAME:
        return "In the history"  # which need not be the user's
    if not view.unverified:
        return "Your words"
    has_quote = any("said" in row for row in view.evidence)
    return "Agent's quote" if has_quote else "Agent's words"


def adoption_offered(view: ProposalView) -> Option | None:
    """Return the option to adopt a hand-written rule that says the same, with the check if one is suggested."""
    same = {rule.id for rule in view.related if rule.relation == "same"}
    offers = [option for option in view.options if option.kind == ADOPT and option.rule in same]
    return max(offers, key=lambda option: option.with_check, default=None)


def options_by_key(view: ProposalView) -> dict[str, list[Option]]:
    """Return the options of each key. Several rules that can be replaced, say, share one."""
    by_key: dict[str, list[Option]] = {}
    for option in view.options:
        by_key.setdefault(option.key, []).append(option)
    return by_key


def is_on_card(view: ProposalView, option: Option) -> bool:
    """Whether its diff is shown unasked: it is the proposal itself, or about a rule that needs a choice."""
    if option.rule is None:
        return True
    if option.removes and option.with_check:
        return False  # the same lines go as without the check, and it asks anyway
    return any(rule.id == option.rule and rule.needs_choice for rule in view.related)


def accepted_reach(view: ProposalView) -> Changes:
    """Return the edit that accepts the suggested reach, or refuse if there is none."""
    changes = suggested_changes(view)
    if changes is None:
        remedy = "Give it a scope or a destination yourself."
        raise Refused("no_suggested_reach", f"Proposal {view.id} has no suggested reach.", remedy)
    return changes


def _was_found(view: ProposalView, said: str) -> bool:
    """Whether the user was seen to type this. Finding one agent's quote says nothing of the proposal's others."""
    if view.unverified or view.found_by is None:
        return False
    return bool(Typed(view.own_words).passage(said))


def _quote(view: ProposalView, row: dict[str, Any]) -> Quote:
    said = row.get("said", "")
    is_an_agents = finder_of(cast(Capture, row)) == AGENT
    return Quote(
        capture=row,
        words=said or row["summary"],
        is_quoted=bool(said),
        unverified=bool(said) and is_an_agents and not _was_found(view, said),
        is_grouped="same_as" in row,
    )
