"""The layout of an instruction file, as far as placing a line needs it.

A Markdown parser would give the same answers, but it does not know other tools' managed blocks, and apply would pay
for every line of a long file. This visits only the lines that can open or close something.
"""

import re
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Outline:
    headings: list[tuple[int, str]]  # offset and title
    breaks: list[int]  # offsets at which a section's own text ends
    closed: list[tuple[int, int]]  # front matter, code, comments and managed blocks: not ours to read or write
    code: list[tuple[int, int]]  # the fenced ones among those
    end: int  # where a new section can go: the end, or before a fence or comment that never closes

    def is_open(self, offset: int) -> bool:
        return not any(start <= offset < end for start, end in self.closed)

    def section(self, title: str) -> tuple[int, int] | None:
        """The span of the first section with this title, heading included."""
        start = next((at for at, found in self.headings if found.casefold() == title.casefold()), None)
        return None if start is None else (start, min(at for at in (*self.breaks, self.end) if at > start))


def outline(text: str) -> Outline:
    front_matter, body = split_front_matter(text)
    position = 0 if front_matter is None else len(text) - len(body)
    closed, end = [(0, position)], len(text)
    headings: list[tuple[int, str]] = []
    breaks: list[int] = []
    code: list[tuple[int, int]] = []
    begun: list[tuple[int, str]] = []  # the comments that open a managed block, if one is found to end it
    while match := _STRUCTURE.search(text, position):
        start, position = match.start(), match.end()
        if match["fence"] or match["comment"]:
            close = _fence_end(text, match) if match["fence"] else _comment_end(text, position)
            if match["fence"]:
                code.append((start, close or len(text)))
            if close is None:
                end = start
                closed.append((start, len(text)))
                break
            closed.append((start, close))
            comment, position = text[start:close] if match["comment"] else "", close
            if begun and _ENDS.search(comment):
                block_start = _take_opening(begun, comment)
                closed.append((block_start, close))
                breaks.append(block_start)
            elif _BEGINS.search(comment):
                begun = [*begun[-_MOST_NESTED:], (start, comment)]
        elif match["tag"]:  # what follows it is another's, or lies outside the element that holds the section
            breaks.append(start)
            if (tag := _MANAGED_TAG.match(match["tag"])) and (closing := text.find(f"</{tag[1]}>", position)) > 0:
                closed.append((start, closing))
        elif match["hashes"]:
            headings.append((start, (match["title"] or "").strip().rstrip("#").strip()))
            breaks.append(start)
        else:  # a rule, or the underline of a heading that starts on the line above
            above = text.rfind("\n", 0, max(start - 1, 0)) + 1
            is_title = text[above:start].strip() and not text[above:start].lstrip().startswith(("-", "*", "#", "`"))
            breaks.append(above if is_title else start)
    layout = Outline(headings, breaks, closed, code, end)
    return Outline([heading for heading in headings if layout.is_open(heading[0])], breaks, closed, code, end)


def _take_opening(begun: list[tuple[int, str]], ending: str) -> int:
    """The offset of the comment that this one ends: the one that shares most words with it, else the nearest."""
    words = set(re.findall(r"[^\W_]+", ending.casefold()))
    shared = [len(words.intersection(re.findall(r"[^\W_]+", comment.casefold()))) for _, comment in begun]
    best = max(range(len(begun)), key=lambda position: (shared[position], position))
    start = begun[best][0]
    del begun[best:]
    return start


def _fence_end(text: str, opening: re.Match[str]) -> int | None:
    fence, indent = opening["fence"], len(opening["indent"].expandtabs(4))
    closing = re.compile(rf"^[ \t]{{0,{indent + 3}}}{fence}{fence[0]}*[ \t\r]*$", re.MULTILINE)
    match = closing.search(text, opening.end())
    if indent > 3 or opening["indent"].strip():  # inside a list item or indented code, which ends at the margin
        margin = re.compile(r"^\S", re.MULTILINE).search(text, opening.end())
        if match is None or (margin and margin.start() < match.start()):
            return margin.start() if margin else len(text)
    return match.end() if match else None


def _comment_end(text: str, position: int) -> int | None:
    close = text.find("-->", position - 2)
    return None if close < 0 else close + 3
