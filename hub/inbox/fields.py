"""What a capture may hold. Every door and every inbox line passes through `clean_fields`."""

from __future__ import annotations

import re

from hub.errors import Invalid, TooLarge
from hub.home.ids import derived_id
from hub.home.text import storable
from hub.inbox.redact import MASK, redact
from hub.matching.scope_kinds import SCOPE_NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

EVENTS = ("success", "failure", "correction", "note")
TARGETS = ("skill", "workflow", "agent", "rule")
MAX_SUMMARY_CHARS = 2000
MAX_DETAILS_BYTES = 64 * 1024
MAX_LIST_ITEMS = 50
MAX_FIELD_CHARS = 500
LIST_FIELDS = (*SCOPE_NAMES, "tags", "evidence")


def clean_fields(given: dict[str, Any]) -> dict[str, Any]:
    """Return the known fields, held to the limits, redacted, and without the empty ones."""
    summary = clean_summary(given.get("summary"))
    fields: dict[str, Any] = {"event": "note", "skill_slug": "", "summary": summary}
    for name, clean in _CLEANERS.items():
        if name in given:
            value = clean(name, given[name])
            if value:
                fields[name] = value
    if "id" in fields and not re.fullmatch(r"C-[A-Za-z0-9_-]{1,64}", fields["id"]):
        # Another program's numbering may start again at 1, so its id alone does not identify a capture.
        fields["id"] = derived_id("C", f"{fields['id']}\n{summary}".encode())
    return fields


def clean_summary(value: object) -> str:
    summary = _text("summary", value)
    if not summary:
        raise Invalid("empty_summary", "The summary is empty.", "Say the lesson in a sentence.")
    if len(_measured(summary)) > MAX_SUMMARY_CHARS:
        cause = f"The summary has {len(summary):,} characters; the limit is {MAX_SUMMARY_CHARS:,}."
        raise TooLarge("summary_too_long", cause, "State the rule briefly and put the rest in the details.")
    return redact(summary)


def clean_list(name: str, value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > MAX_LIST_ITEMS:
        raise TooLarge("too_many_items", f"`{name}` has more than {MAX_LIST_ITEMS} items.", "Give fewer.")
    cleaned = [_short(name, item) for item in items]
    return list(dict.fromkeys(filter(None, cleaned)))


def _short(name: str, value: object) -> str:
    text = _text(name, value)
    if len(_measured(text)) > MAX_FIELD_CHARS:
        raise TooLarge("field_too_long", f"`{name}` is over {MAX_FIELD_CHARS} characters.", "Shorten it.")
    is_time = name == "ts" and text[:4].isdigit() and len(text) < 36
    return text if is_time else redact(text)


def _choice(name: str, value: object) -> str:
    return _short(name, value).lower()


def _long(name: str, value: object) -> str:
    text = _text(name, value)
    if len(_measured(text).encode()) > MAX_DETAILS_BYTES:
        raise TooLarge("details_too_long", f"`{name}` is over 64 KiB.", "Keep the part that shows the lesson.")
    return redact(text)


def _flag(_name: str, value: object) -> bool:
    return value is True


def _suggestion(_name: str, value: object) -> object:
    if not value:
        return None
    from hub.inbox.suggested_check import clean_suggestion

    return clean_suggestion(value)


def _measured(text: str) -> str:
    """Count each mask as one character.

    A mask may be longer than its secret, and what was taken once must not be refused when it is read again.
    """
    return text.replace(MASK, "*")


def _text(name: str, value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        raise Invalid("invalid_field", f"`{name}` is not text.", "Give it as a string.")
    return storable(str(value)).strip()


# Every field but the summary, in the order in which a capture is written.
_CLEANERS: dict[str, Callable[[str, object], object]] = {
    "id": _short,
    "ts": _short,
    "event": _choice,
    **dict.fromkeys(("skill_slug", "repo_hint", "project_key", "session_id"), _short),
    **dict.fromkeys(("target", "destination"), _choice),
    **dict.fromkeys(("client", "actor", "found_by", "model", "reach", "same_as", "turn", "rewords"), _short),
    **dict.fromkeys(("details", "excerpt", "said"), _long),
    **dict.fromkeys((*LIST_FIELDS, "suggested_paths", "conflicts_with"), clean_list),
    "no_check": _short,
    **dict.fromkeys(("story", "restored", "compared", "unplaced"), _flag),
    "check": _suggestion,
}
