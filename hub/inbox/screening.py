"""Tells which of many records cleaning might change.

Most need none. Looking at one field of all records at a time, and at each distinct value once, is what makes a large
reflect quick.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

from hub.errors import HubError
from hub.inbox.fields import MAX_SUMMARY_CHARS, clean_fields
from hub.inbox.redact import redact, trigger_words

# Fields whose values seldom repeat, each with a shape that cleaning is known to leave alone.
_SAFE_SHAPES = {
    "ts": re.compile(r"\d[\dTZ:.+-]{0,34}"),
    "id": re.compile(r"C-[a-z0-9]{12}"),
    "session_id": re.compile(r"[0-9a-f-]{1,36}"),
}
_ALWAYS_WRITTEN = {"event": "note", "skill_slug": "", "summary": "-"}


def in_doubt(records: list[dict[str, str]]) -> set[int]:
    """Return the positions of the records that have to be cleaned. The others are clean as they are."""
    positions: set[int] = set()
    for name in set(_ALWAYS_WRITTEN).union(*records):
        values = [record[name] for record in records if name in record]
        doubtful: set[str | None] = set(_doubtful_values(name, values))
        if name in _ALWAYS_WRITTEN and len(values) < len(records):
            doubtful.add(None)
        if doubtful:
            positions.update(position for position, record in enumerate(records) if record.get(name) in doubtful)
    return positions


def _doubtful_values(name: str, values: list[str]) -> Iterable[str]:
    if name == "summary":
        return _misshapen(values) + _with_secrets(values)
    if name not in _SAFE_SHAPES:
        return [value for value in set(values) if not _is_clean(name, value)]
    unusual = filterfalse(_SAFE_SHAPES[name].fullmatch, values)
    if name == "session_id":
        return [value for value in unusual if not _is_clean(name, value)]
    return unusual


def _misshapen(summaries: list[str]) -> list[str]:
    return [
        text for text in summaries if not 0 < len(text) <= MAX_SUMMARY_CHARS or text != text.strip() or "\0" in text
    ]


def _with_secrets(summaries: list[str]) -> list[str]:
    # One look at all of them leaves few words, often none, to look for in each.
    words = trigger_words("\n".join(summaries))
    if not words:
        return []
    lowered = list(map(str.lower, summaries))
    suspects = {summaries[position] for word in words for position, text in enumerate(lowered) if word in text}
    return [text for text in suspects if redact(text) != text]


@lru_cache(maxsize=4096)
def _is_clean(name: str, value: str) -> bool:
    given = _ALWAYS_WRITTEN | {name: value}
    try:
        return clean_fields(given) == given
    except HubError:
        return False
