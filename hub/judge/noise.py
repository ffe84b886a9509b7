"""Tells captures that hold no lesson from those that do."""

import re
from collections.abc import Sequence

from hub.home.paths import Home
from hub.home.text import folded

_KINDS = (
    (r"(?:ok|okay|done|thanks|wip|looks good|done, looks good)\W*$", "An acknowledgement, with no lesson in it."),
    (r"(?:test|testing|asdf|foo|hello)\W*$", "Looks like a test of capturing."),
    (r"(?:session (?:started|ended)|context compacted)\b", "Session bookkeeping, with no lesson in it."),
)


def noise_reasons(home: Home, summaries: Sequence[str]) -> list[str | None]:
    """For each summary, why it looks like noise, or None if it may be a lesson."""
    return [next((why for pattern, why in _KINDS if re.match(pattern, folded(text))), None) for text in summaries]
