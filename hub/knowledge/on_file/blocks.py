"""Cuts Markdown into the pieces that can each say one thing: items, paragraphs, table rows and headings."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from hub.knowledge.outline import outline

# Instruction files wrap Markdown in tags of their own, which a parser of HTML blocks would swallow whole.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])
_TAGS_ONLY = re.compile(r"(?m)^[ \t]*(?:</?[A-Za-z][\w-]*(?: [^<>\n]*)?/?>[ \t]*)+$")
_SKIPPED_ELEMENT = re.compile(r"(?im)^[ \t]*<((?:\w+[-_])?examples?|claude-mem-context|pre|script|style)\b")
_OTHER_BULLET = re.compile(r"(?m)^([ \t]*)(?:[•●▪◦・–][ \t\xa0]*|[-*]\xa0)")
_ENDS_A_THOUGHT = re.compile(r"[.!?:;。！？：；][*_`\"')]*$")
_LONGEST_HEADING = 200
_WRAPPED_FROM = 60  # characters; a line this long may have been broken by an editor


@dataclass
class Block:
    form: str  # bullet, paragraph, row or heading
    text: str  # Markdown, without the marks of its list or quotation
    first: int  # line, from 0
    end: int  # the line after its last
    headings: tuple[str, ...]  # those that it stands under, outermost first
    lead: "Block | None" = None  # the item that holds it, or the paragraph before its list or table
    columns: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    code: str = ""  # what is fenced right below it
    is_followed: bool = False  # by a list, a table or code that belongs to it
    has_items: bool = False  # whether that is a list
    is_whole: bool = True
    is_managed: bool = False


def blocks_in(text: str) -> list[Block]:
    """Return the blocks of a text whose lines end in `\\n`, without front matter, comments, code and examples."""
    prose, managed = _prose(text)
    walk = _Walk()
    tokens = _MARKDOWN.parse(prose)
    for previous, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        walk.take(token, previous)
    for block in walk.blocks:
        block.is_managed = block.first in managed
    return walk.blocks


def _prose(text: str) -> tuple[str, set[int]]:
    """Blank what is not said to the agent, keeping each line's number. Also return the lines of managed blocks."""
    layout = outline(text)
    front_matter, *closed = layout.closed
    comments = set(closed) - set(layout.code) - set(layout.managed)
    managed: set[int] = set()
    for start, end in layout.managed:
        first = text.count("\n", 0, start)
        managed.update(range(first, first + text.count("\n", start, end) + 1))
    prose = _without(text, [front_matter, *comments, *_skipped_elements(text)])
    return _OTHER_BULLET.sub(r"\1- ", _TAGS_ONLY.sub("", prose)), managed


def _skipped_elements(text: str) -> list[tuple[int, int]]:
    spans = []
    unclosed = set()
    for opening in _SKIPPED_ELEMENT.finditer(text):
        closing = f"</{opening[1]}>"
        end = -1 if closing in unclosed else text.find(closing, opening.end())
        if end < 0:
            unclosed.add(closing)
        else:
            spans.append((opening.start(), end + len(closing)))
    return spans


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    pieces = []
    position = 0
    for start, end in sorted(spans):
        start = max(start, position)
        pieces += [text[position:start], "\n" * text.count("\n", start, end)]
        position = max(position, end)
    return "".join(pieces) + text[position:]


class _Walk:
    """Follows the parser's tokens, and knows what each new block stands under."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._headings: dict[str, str] = {}  # by tag, `h1` to `h6`
        self._last: Block | None = None  # the paragraph or item that a list, a table or code would now follow
        self._leads: list[Block | None] = []  # of each open list or table
        self._items: list[Block | None] = []  # the first paragraph of each open item
        self._columns: list[str] = []

    def take(self, token: Token, previous: Token) -> None:
        if token.type == "inline":
            self._take_text(token, previous)
        elif token.type in ("bullet_list_open", "ordered_list_open", "table_open"):
            self._leads.append(self._follow())
            self._columns = []
        elif token.type in ("bullet_list_close", "ordered_list_close", "table_close"):
            self._leads.pop()
            self._last = None
        elif token.type == "list_item_open":
            self._items.append(None)
            self._last = None
        elif token.type == "list_item_close":
            self._items.pop()
        elif token.type in ("fence", "code_block"):
            self._take_code(token)
        elif token.type == "tr_open" and self._columns:
            self._add("row", "", token, self._leads[-1]).columns = self._columns

    def _take_text(self, token: Token, opening: Token) -> None:
        if opening.type == "th_open":
            self._columns.append(token.content)
        elif opening.type == "td_open":
            self.blocks[-1].cells.append(token.content)
        elif opening.type == "heading_open":
            self._headings = {tag: title for tag, title in self._headings.items() if tag < opening.tag}
            self._add("heading", token.content, token, None).is_whole = False
            self._headings[opening.tag] = token.content[:_LONGEST_HEADING]
            self._last = None
        elif self._items and self._items[-1] is None:
            self._last = self._items[-1] = self._add("bullet", token.content, token, self._leads[-1])
        else:
            self._take_paragraph(token)

    def _take_paragraph(self, token: Token) -> None:
        self._spoil_item()
        lead = self._items[-1] if self._items else None
        lines = token.content.split("\n")
        if not _is_one_to_a_line(lines):
            self._last = self._add("paragraph", token.content, token, lead)
            return
        for number, line in enumerate(lines):
            self._last = self._add("paragraph", line, token, lead)
            self._last.first += number
            self._last.end = self._last.first + 1
            if line.rstrip("*_ ").endswith((":", "：")) and number + 1 < len(lines):
                lead = self._follow()

    def _take_code(self, token: Token) -> None:
        lead = self._follow()
        if lead and token.info.strip() in ("", "sh", "bash", "shell", "console", "zsh"):
            lead.code = token.content
        self._last = None

    def _follow(self) -> Block | None:
        """Return the block to which a list, a table or code that starts here belongs."""
        self._spoil_item()
        lead = self._last or (self._items[-1] if self._items else None)
        if lead:
            lead.is_followed = True
            if lead.text.rstrip("*_ ").endswith((":", "：")):
                lead.is_whole = False
        return lead

    def _spoil_item(self) -> None:
        """Note that the open item holds more than its first paragraph."""
        if self._items and self._items[-1]:
            self._items[-1].is_whole = False

    def _add(self, form: str, text: str, token: Token, lead: Block | None) -> Block:
        first, end = token.map or (0, 0)
        if lead and form != "row":
            lead.has_items = True
        self.blocks.append(Block(form, text, first, end, tuple(self._headings.values()), lead))
        return self.blocks[-1]


def _is_one_to_a_line(lines: list[str]) -> bool:
    """Tell rules that were typed one below the other from a paragraph that was wrapped."""
    for line, following in pairwise(lines):
        start = following.lstrip()[:1]
        is_short = len(line) < _WRAPPED_FROM and not line.rstrip().endswith((",", "，", "、"))
        if start.islower() or not (_ENDS_A_THOUGHT.search(line.rstrip()[-20:]) or is_short):
            return False
    return True
