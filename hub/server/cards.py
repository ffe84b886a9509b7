"""What a page needs to show proposals as cards, and the changes that a card's or a rule's form asks for."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from hub.errors import HubError, Invalid
from hub.home.assets import KINDS
from hub.home.destinations import BY_ASSET, BY_FILE, BY_PROJECT, DESTINATIONS, MEMORY, Destination
from hub.home.projects import list_projects
from hub.home.settings import settings_or_defaults
from hub.llm.models import configured_model
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.proposals import lifecycle
from hub.pipeline.review import keys
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.check_words import no_check_reason, offered_check, own_check
from hub.pipeline.review.queue import HELD_BACK, list_groups
from hub.pipeline.review.showing import own_words_label, quotes
from hub.pipeline.review.views import ProposalView
from hub.server.diffs import contrast
from hub.server.forms import Form
from hub.server.linking import folder_seen
from hub.server.option_tabs import opening_tab, option_tabs, plain_option
from hub.server.remedies import kept_error
from hub.store.database import Store

MOST_EVIDENCE = 10
_PLACING_FIELDS = {BY_ASSET: ("skill", "target"), BY_PROJECT: ("repo",), BY_FILE: ("global_file",)}


@dataclass(frozen=True)
class Selected:
    """A ticked proposal, as the page showed it."""

    id: str
    digest: str
    option_digest: str  # of its plain option; "" if it has none

    @classmethod
    def value_for(cls, view: ProposalView) -> str:
        option = plain_option(view)
        return f"{view.id}:{view.digest}:{option.digest if option else ''}"


def card_context(store: Store) -> dict[str, Any]:
    settings = settings_or_defaults(store.home)
    global_files = [] if store.is_team else settings["globalFiles"]
    return {
        "projects": list_projects(store.home),
        "global_files": global_files,
        "offered_destinations": _offered_destinations(store, has_files=bool(global_files)),
        "asset_kinds": KINDS,
        "is_team": store.is_team,
        "can_reword": configured_model(store.home, "draftRule") is not None,
        "folder_seen": partial(folder_seen, store.home),
        "contrast": contrast,
        "most_evidence": MOST_EVIDENCE,
        "own_words_label": own_words_label,
        "quotes": quotes,
        "may_go_to": _may_go_to,
        "keys": keys,
        "option_tabs": option_tabs,
        "opening_tab": opening_tab,
        "plain_option": plain_option,
        "selection_value": Selected.value_for,
        "obstacle": _obstacle,
        "own_check": own_check,
        "offered_check": offered_check,
        "no_check_reason": no_check_reason,
    }


def _offered_destinations(store: Store, *, has_files: bool) -> list[Destination]:
    """Return the destinations that this hub can write, those in a project first."""
    offered = [each for each in DESTINATIONS.values() if each.on_team_hub or not store.is_team]
    if not has_files:
        offered = [each for each in offered if each.placed_by != BY_FILE]
    return sorted(offered, key=lambda each: each.placed_by != BY_PROJECT)


def _may_go_to(view: ProposalView, destination: Destination) -> bool:
    if view.adopts is None:
        return True
    return destination is MEMORY if view.adopts.private else destination.placed_by == BY_PROJECT


def _obstacle(view: ProposalView) -> HubError | None:
    """Return why it cannot be written, or why writing it failed, as an error that a page can word."""
    if view.blocked:
        return kept_error(view.blocked_code, view.blocked)
    if view.status == lifecycle.FAILED and view.reason:
        return kept_error(None, view.reason)
    return None


def count_held_back(store: Store) -> int:
    return sum(group.count for group in list_groups(store, status=HELD_BACK))


def read_changes(form: Form) -> Changes:
    """Read the fields that the form has. Of those that place a lesson, read only what its destination uses."""
    given: dict[str, Any] = {}
    for name in ("destination", "enforce", *_placing_fields(form.text("destination"))):
        given[name] = form.text(name) or None
    for name in SCOPE_NAMES:
        if name in form:
            given[name] = form.lines(name)
    if "summary" in form:
        given["summary"] = form.text("summary")
    if "tags" in form:
        given["tags"] = form.text("tags").replace("\n", ",").split(",")
    if "priority" in form:
        given["priority"] = _priority(form.text("priority"))
    return Changes.from_fields(given)


def _placing_fields(destination: str) -> tuple[str, ...]:
    if destination in DESTINATIONS:
        return _PLACING_FIELDS[DESTINATIONS[destination].placed_by]
    return _PLACING_FIELDS[BY_ASSET] + _PLACING_FIELDS[BY_PROJECT]


def read_selected(form: Form) -> list[Selected]:
    selected = []
    for value in form.all("selected"):
        proposal_id, _, digests = value.partition(":")
        digest, _, option_digest = digests.partition(":")
        selected.append(Selected(proposal_id, digest, option_digest))
    return selected


def _priority(text: str) -> int:
    try:
        return int(text or 0)
    except ValueError:
        raise Invalid("invalid_priority", f"The priority cannot be {text!r}.", "Give a whole number.") from None
