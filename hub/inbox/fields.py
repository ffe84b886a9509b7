"""What a capture may hold. Every door and every inbox line passes through `clean_fields`."""

from __future__ import annotations

import re

from hub.errors import Invalid, TooLarge
from hub.home.ids import derived_id
from hub.home.text import storable
from hub.inbox.redact import MASK, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = ("success", "failure", "correction", "note")
TARGETS = ("skill", "workflow", "agent", "rule")
MAX_SUMMARY_CHARS = 2000
MAX_DETAILS_BYTES = 64 * 1024
MAX_LIST_ITEMS = 50
MAX_FIELD_CHARS = 500
LIST_FIELDS = ("paths", "commands", "symbols", "tags", "evidence")
_SHORT_FIELDS = (
    *("id", "ts", "event", "skill_slug", "repo_hint", "project_key", "session_id"),
    *("target", "destination", "client", "actor"),
    *("found_by", "model", "reach", "same_as", "turn", "rewords"),
)


def clean_fields(given: dict[str, Any]) -> dict[str, Any]:
    """The known fields, checked against the limits, redacted, and without the empty ones."""
    fields: dict[str, Any] = {"event": "note", "skill_slug": "", "summary": clean_summary(given.get("summary"))}
    for name in _SHORT_FIELDS:
        if name in given and (value := _short(name, given[name])):
            fields[name] = value.lower() if name in ("event", "target", "destination") else value
    for name in ("details", "excerpt", "said"):
        if name in given and (value := _text(name, given[name])):
            if len(_measured(value).encode()) > MAX_DETAILS_BYTES:
                raise TooLarge("details_too_long", f"`{name}` is over 64 KiB.", "Keep the part that shows the lesson.")
            fields[name] = redact(value)
    for name in (*LIST_FIELDS, "suggested_paths", "conflicts_with"):
        if name in given and (values := clean_list(name, given[name])):
            fields[name] = values
    for name in ("story", "restored", "compared"):
        if given.get(name) is True:
            fields[name] = True
    if "id" in fields and not re.fullmatch(r"C-[A-Za-z0-9_-]{1,64}", fields["id"]):
        # Another program's numbering may start again at 1, so its id alone does not identify a capture.
        fields["id"] = derived_id("C", f"{fields['id']}\n{fields['summary']}".encode())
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
    return list(dict.fromkeys(filter(None, (_short(name, item) for item in items))))


def _short(name: str, value: object) -> str:
    text = _text(name, value)
    if len(_measured(text)) > MAX_FIELD_CHARS:
        raise TooLarge("field_too_long", f"`{name}` is over {MAX_FIELD_CHARS} characters.", "Shorten it.")
    return text if name == "ts" and text[:4].isdigit() and len(text) < 36 else redact(text)


def _measured(text: str) -> str:
    """A mask may be longer than its secret, and what was taken once must not be refused when it is read again."""
    return text.replace(MASK, "*")


def _text(name: str, value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        raise Invalid("invalid_field", f"`{name}` is not text.", "Give it as a string.")
    return storable(str(value)).strip()
