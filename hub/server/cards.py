"""What a page needs to show proposals as cards, and the changes that a card's or a rule's form asks for."""

from typing import Any

from hub.errors import Invalid
from hub.home.projects import list_projects
from hub.home.settings import settings_or_defaults
from hub.pipeline.review.edit import Changes
from hub.pipeline.review.queue import HELD_BACK, list_groups
from hub.pipeline.review.showing import own_words_label, provenance, quotes
from hub.server.diffs import contrast, split_diff
from hub.server.forms import Form
from hub.store.database import Store

MOST_EVIDENCE = 10


def card_context(store: Store) -> dict[str, Any]:
    settings = settings_or_defaults(store.home)
    return {
        "projects": list_projects(store.home),
        "global_files": [] if store.is_team else settings["globalFiles"],
        "is_team": store.is_team,
        "can_draft": bool(settings["modelOverrides.draftRule.model"]),
        "contrast": contrast,
        "split_diff": split_diff,
        "most_evidence": MOST_EVIDENCE,
        "own_words_label": own_words_label,
        "provenance": provenance,
        "quotes": quotes,
    }


def count_held_back(store: Store) -> int:
    return sum(group.count for group in list_groups(store, status=HELD_BACK))


def read_changes(form: Form) -> Changes:
    """Only the fields that the form has. Of those that place a lesson, only the ones that its destination uses."""

    def text(name: str, applies: bool = True) -> str | None:
        return (form.text(name) or None) if applies else None

    def lines(name: str) -> list[str] | None:
        return form.lines(name) if name in form else None

    destination = text("destination")
    return Changes(
        summary=form.text("summary") if "summary" in form else None,
        destination=destination,
        skill=text("skill", destination in (None, "hub")),
        target=text("target", destination in (None, "hub")),
        repo=text("repo", destination in (None, "memory", "repo")),
        global_file=text("global_file", destination == "global"),
        paths=lines("paths"),
        commands=lines("commands"),
        symbols=lines("symbols"),
        tags=form.text("tags").replace("\n", ",").split(",") if "tags" in form else None,
        enforce=text("enforce"),
        priority=_priority(form.text("priority")) if "priority" in form else None,
    )


def read_seen(form: Form) -> dict[str, str | None]:
    """The proposals that a form names, each with the digest that was on the page."""
    return {id: digest for id, _, digest in (value.partition(":") for value in form.all("selected"))}


def _priority(text: str) -> int:
    try:
        return int(text or 0)
    except ValueError:
        raise Invalid("invalid_priority", f"The priority cannot be {text!r}.", "Give a whole number.") from None
