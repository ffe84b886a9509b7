"""Resolving a git conflict in an instruction file, if both sides differ only in Chain's lines."""

import re
from collections.abc import Collection

from hub.knowledge import bullets
from hub.knowledge.outline import outline

_CONFLICT = re.compile(
    r"^(?P<mark>\ufeff?)<{7,} .*\n(?P<ours>(?s:.*?))"
    r"(?:^\|{7,}(?: .*)?\r?\n(?s:.*?))?"
    r"^={7,}\r?\n(?P<theirs>(?s:.*?))^>{7,} .*\n?",
    re.MULTILINE,
)


def resolved(text: str, base: str, heading: str, own_lines: Collection[str]) -> str | None:
    """Return the text with the lines of both sides, or None if they differ in something that a person wrote.

    `base` is the file that both sides started from, or empty. `own_lines` are those that Chain writes without an id.
    """
    ours = _side(text, "ours")
    theirs = _side(text, "theirs")
    if bullets.in_mid_merge(ours) or _hand_written(ours, own_lines) != _hand_written(theirs, own_lines):
        return None
    before = bullets.chain_items(base)
    our_items = bullets.chain_items(ours)
    their_items = bullets.chain_items(theirs)
    merged = ours
    for item in reversed(our_items):
        if _is_among(item, before) and not _is_among(item, their_items):  # they removed or edited it
            merged = bullets.remove_line(merged, item.line)
    for number, item in enumerate(their_items):
        if not _is_among(item, before) and not _is_among(item, our_items):
            merged = _with_item(merged, item, their_items[number + 1 :], heading)
    return merged


def _side(text: str, name: str) -> str:
    layout = outline(text)
    return _CONFLICT.sub(lambda hunk: hunk[0] if layout.is_code(hunk.start()) else hunk["mark"] + hunk[name], text)


def _hand_written(text: str, own_lines: Collection[str]) -> list[str]:
    for item in reversed(bullets.chain_items(text)):
        text = bullets.remove_line(text, item.line)
    lines = (line.rstrip() for line in text.removeprefix("\ufeff").split("\n"))
    return [line for line in lines if line and line not in own_lines]


def _is_among(item: bullets.Item, others: list[bullets.Item]) -> bool:
    return any(other.id == item.id and bullets.same_words(other.line.text, item.line.text) for other in others)


def _with_item(text: str, item: bullets.Item, following: list[bullets.Item], heading: str) -> str:
    """Add an item above the first of those that followed it, or else at the end of the section."""
    for other in following:
        if found := bullets.find_line(text, other.id):
            return text[: found.start] + item.line.text + bullets.line_end(text) + text[found.start :]
    return bullets.insert_line(text, heading, item.line.text)
