"""The text that an agent is given. It always starts with the marker, so that a transcript's reader can skip it."""

from __future__ import annotations

from hub.home.text import printable, shorten, storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hub.delivery.lookup import DeliveryRule

MARKER = "[chain]"
MOST_BYTES = 7000  # some clients cut a reply at about 10,000
HEADING = f"{MARKER} Reviewed lessons that apply here. Follow them; `chain show ID` has the background."
_LONGEST_RULE = 2000


def line(ref: str, summary: str, *, stale: bool = False, guard: bool = False) -> str:
    marks = ""
    if guard:
        marks += "(guard: do not run this command) "
    if stale:
        marks += "(stale: the code that it names may be gone) "
    text = printable(storable(f"- [{shorten(ref, 200)}] {marks}{shorten(summary, _LONGEST_RULE)}"))
    return text.encode()[: MOST_BYTES - 1000].decode(errors="ignore")


def rule_line(rule: DeliveryRule) -> str:
    return line(rule.ref, rule.summary, stale=rule.stale)


def size(text: str) -> int:
    """Count the bytes that a line takes of a reply, where quotes and backslashes are escaped."""
    return len(text.encode()) + text.count('"') + text.count("\\") + 2


def size_of(rules: Iterable[DeliveryRule]) -> int:
    return sum(size(rule_line(rule)) for rule in rules)


def block(lines: Iterable[str], heading: str = HEADING) -> str:
    body = "\n".join(lines)
    return f"{heading}\n{body}" if body else ""
