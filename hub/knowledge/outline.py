"""The layout of an instruction file, as far as placing a line needs it.

A Markdown parser would give the same answers, but it does not know other tools' managed blocks, and apply would pay
for every line of a long file. This visits only the lines that can open or close something.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

from hub.home.yaml_text import split_front_matter

_STRUCTURE = re.compile(
    r"^\ufeff?(?:(?P<indent>[ \t]*(?:(?:[-*+]|\d+[.)]) +)?)(?P<fence>`{3,}(?![^\n]*`)|~{3,})(?P<info>[^\n]*)"
    r"| {0,3}(?P<hashes>#{1,6})(?:[ \t]+(?P<title>[^\n]*)|\r?$)"
    r"| {0,3}(?P<rule>=+|-{2,})[ \t\r]*$"
    r"| {0,3}(?P<tag></?[A-Za-z][\w-]*(?: [^<>\n]*)?>)[ \t\r]*$"
    r"| {0,3}(?P<comment><!--))",
    re.MULTILINE,
)
_BEGINS = re.compile(r"(?<![a-z])(?:begin|start)(?![a-z])", re.IGNORECASE)
_ENDS = re.compile(r"(?<![a-z])end(?![a-z])|^<!--\s*/", re.IGNORECASE)
_MANAGED_TAG = re.compile(r"<(claude-mem-context|laravel-boost-guidelines|skills_system)\b")
_MOST_NESTED = 20


@dataclass
class Outline:
    headings: list[tuple[int, str]]  # offset and title
    breaks: list[int]  # offsets at which a section's own text ends
    closed: list[tuple[int, int]]  # front matter, code, comments and managed blocks: not ours to read or write
    code: list[tuple[int, int]]  # the fenced ones among those
    end: int  # where a new section can go: the end, or before a fence or comment that never closes
    managed: list[tuple[int, int]] = field(default_factory=list)  # other tools' blocks, which are closed too

    def is_open(self, offset: int) -> bool:
        return not _covers(self._outermost, offset)

    def is_code(self, offset: int) -> bool:
        return _covers(self.code, offset)

    @cached_property
    def _outermost(self) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        for start, end in sorted(self.closed):
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans

    def section(self, title: str) -> tuple[int, int] | None:
        """Return the span of the first section with this title, heading included."""
        for start, found in self.headings:
            if found.casefold() == title.casefold():
                return start, min(at for at in (*self.breaks, self.end) if at > start)
        return None


def with_line_feeds(text: str) -> str:
    """Return the text with a line feed for each bare carriage return. Every offset stays the same."""
    return re.sub("\r(?!\n)", "\n", text) if "\r" in text else text


def outline(text: str) -> Outline:
    text = with_line_feeds(text)
    front_matter, body = split_front_matter(text)
    position = 0 if front_matter is None else len(text) - len(body)
    layout = Outline(headings=[], breaks=[], closed=[(0, position)], code=[], end=len(text))
    begun: list[tuple[int, str]] = []  # the comments that open a managed block, if one is found to end it
    while match := _STRUCTURE.search(text, position):
        position = match.end()
        if match["fence"]:
            position = _add_closed(layout, match, _fence_end(text, match))
            layout.code.append((match.start(), position))
        elif match["comment"]:
            position = _add_comment(layout, match, begun)
        elif match["tag"]:
            _add_tag(layout, match)
        elif match["hashes"]:
            title = (match["title"] or "").strip().rstrip("#").strip()
            layout.headings.append((match.start(), title))
            layout.breaks.append(match.start())
        else:
            layout.breaks.append(_break_at_rule(text, match.start()))
    layout.headings = [(at, title) for at, title in layout.headings if layout.is_open(at)]
    return layout


def _covers(spans: list[tuple[int, int]], offset: int) -> bool:
    """Whether one of these spans, which are in order and apart, holds the offset."""
    following = bisect_right(spans, offset, key=lambda span: span[0])
    return following > 0 and offset < spans[following - 1][1]


def _add_closed(layout: Outline, opening: re.Match[str], close: int | None) -> int:
    """Record a fence or comment, and return its end. One that never closes takes the rest of the text."""
    if close is None:
        layout.end = opening.start()
        close = len(opening.string)
    layout.closed.append((opening.start(), close))
    return close


def _add_comment(layout: Outline, opening: re.Match[str], begun: list[tuple[int, str]]) -> int:
    """Record a comment, which may begin or end a managed block, and return its end."""
    text = opening.string
    arrow = text.find("-->", opening.end() - 2)
    if arrow < 0:
        return _add_closed(layout, opening, None)
    close = _add_closed(layout, opening, arrow + 3)
    comment = text[opening.start() : close]
    if begun and _ENDS.search(comment):
        block_start = _take_opening(begun, comment)
        layout.closed.append((block_start, close))
        layout.managed.append((block_start, close))
        layout.breaks.append(block_start)
    elif _BEGINS.search(comment):
        del begun[:-_MOST_NESTED]
        begun.append((opening.start(), comment))
    return close


def _add_tag(layout: Outline, match: re.Match[str]) -> None:
    """End a section at a tag: what follows is another's, or lies outside the element that holds the section."""
    layout.breaks.append(match.start())
    if managed := _MANAGED_TAG.match(match["tag"]):
        closing = match.string.find(f"</{managed[1]}>", match.end())
        if closing > 0:
            layout.closed.append((match.start(), closing))
            layout.managed.append((match.start(), closing))


def _break_at_rule(text: str, start: int) -> int:
    """Return where a line of dashes ends a section: there, or at the heading above if it underlines one."""
    above = text.rfind("\n", 0, max(start - 1, 0)) + 1
    line = text[above:start].strip()
    is_title = line and not line.startswith(("-", "*", "#", "`"))
    return above if is_title else start


def _take_opening(begun: list[tuple[int, str]], ending: str) -> int:
    """Remove the comment that this one ends, and return its offset: the most alike, else the nearest."""
    words = set(re.findall(r"[^\W_]+", ending.casefold()))
    shared = [len(words.intersection(re.findall(r"[^\W_]+", comment.casefold()))) for _, comment in begun]
    best = max(range(len(begun)), key=lambda position: (shared[position], position))
    start = begun[best][0]
    del begun[best:]
    return start


def _fence_end(text: str, opening: re.Match[str]) -> int | None:
    fence = opening["fence"]
    indent = len(opening["indent"].expandtabs(4))
    closing = rf"^(?P<fence>[ \t]{{0,{indent + 3}}}{fence}{fence[0]}*[ \t\r]*$)"
    is_nested = indent > 3 or opening["indent"].strip()  # inside a list item or indented code, which ends at the margin
    ending = re.compile(rf"{closing}|^(?=\S)" if is_nested else closing, re.MULTILINE)
    if match := ending.search(text, opening.end()):
        return match.end()
    return len(text) if is_nested else None
