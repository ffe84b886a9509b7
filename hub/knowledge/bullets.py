"""A learning's line in an instruction file. Pure edits that touch their own line and no other byte."""

import re
from dataclasses import dataclass

from hub.home.text import one_line
from hub.knowledge.invisible import visible
from hub.knowledge.list_items import LIST_MARK, essence, item_end, item_start, line_start, line_stop, without_mark
from hub.knowledge.outline import outline, with_line_feeds

_ANY_MARKER = re.compile(r"<!--\s*(L-[a-z0-9]+)\s*-->")
_MARKER = re.compile(rf"{_ANY_MARKER.pattern}[ \t\r]*$")
_NEXT_ITEM = re.compile(rf"\n[ \t]*{LIST_MARK}")
_BULLET = re.compile(r"^\ufeff? {0,3}[-*+] +(?P<text>\S[^\n]*)(?P<more>(?:\n +[^\s*+-][^\n]*)*)", re.MULTILINE)
_CHAIN_HUB_PREFIX = re.compile(r"^\*\*[^*\n]+\*\*(?: \([^)\n]*\))?(?: _repo:.*?_)?: ")


@dataclass(frozen=True)
class Line:
    """A line, or all the lines of one list item."""

    start: int
    end: int  # before its line end
    text: str


@dataclass(frozen=True)
class Item:
    """A list item that carries a learning's id."""

    id: str
    line: Line


@dataclass(frozen=True)
class Bullet:
    """A list item that a person or another tool wrote."""

    number: int
    line: Line
    rule: str


def bullet_for(summary: str, learning_id: str) -> str:
    text = re.sub(r"<!--(?!.*-->)", r"\\<!--", visible(one_line(summary)))  # an open comment would swallow the rest
    if re.match(r"#{1,6}(?: |$)|>|`{3,}[^`]*$|~{3,}|<[A-Za-z/!?]", text):  # it would open a block
        text = "\\" + text
    return f"- {text} <!-- {learning_id} -->"


def without_marker(line: str) -> str:
    return _MARKER.sub("", line).rstrip()


def words_of(item: str) -> str:
    """Return an item's words on one line, without its list mark and its id."""
    words = without_mark(item)
    if marker := _own_marker(words):
        words = words[: marker.start()] + words[marker.end() :]
    return one_line(words)


def says(item: str, summary: str) -> bool:
    """Whether the item holds these words and no others, however it was formatted."""
    return essence(words_of(item)) == essence(summary)


def same_words(item: str, other: str) -> bool:
    return says(item, words_of(other))


def up_to_marker(line: Line) -> Line:
    """Return the item without what is indented under its id."""
    plain = with_line_feeds(line.text)
    marker = _own_marker(plain)
    length = line_stop(plain, marker.end()) if marker else len(plain)
    return Line(line.start, line.start + length, line.text[:length])


def find_line(text: str, learning_id: str) -> Line | None:
    """Find the whole list item that carries the id. The same marker in the middle of another rule is only text."""
    if learning_id not in text:
        return None
    found = _items(text, re.compile(rf"<!--\s*({re.escape(learning_id)})\s*-->"))
    if len(found) > 1:  # a copy in an example is not the one
        layout = outline(text)
        found.sort(key=lambda item: not layout.is_open(item.line.start))
    return found[0].line if found else None


def chain_items(text: str) -> list[Item]:
    """List the items that carry an id, outside code and managed blocks."""
    layout = outline(text)
    return [item for item in _items(text, _ANY_MARKER) if layout.is_open(item.line.start)]


def _items(text: str, markers: re.Pattern[str]) -> list[Item]:
    plain = with_line_feeds(text)
    items: dict[int, Item] = {}
    for marker in markers.finditer(plain):
        start = item_start(plain, marker)
        if start in items:
            continue
        end = item_end(plain, start, marker.end())
        own = _own_marker(plain[start:end])
        if own is None or own[1] == marker[1]:
            items[start] = Item(marker[1], Line(start, end, text[start:end]))
    return list(items.values())


def _own_marker(item: str) -> re.Match[str] | None:
    """Return the last marker before any sub-item."""
    markers = list(_ANY_MARKER.finditer(item))
    if not markers:
        return None
    sub_item = _NEXT_ITEM.search(item, markers[0].end())
    limit = sub_item.start() if sub_item else len(item)
    return [marker for marker in markers if marker.start() < limit][-1]


def find_text(text: str, wanted: str) -> Line | None:
    """Find the whole line or lines that read exactly `wanted`, outside code and managed blocks."""
    if wanted not in text:
        return None
    layout = outline(text)
    whole_lines = rf"(?<![^\r\n])\ufeff?({re.escape(wanted)})[ \t]*(?![^\r\n])"
    for match in re.finditer(whole_lines, text):
        if layout.is_open(match.start()):
            return Line(*match.span(1), wanted)
    return None


def hand_written(text: str, heading: str | None = None) -> list[Bullet]:
    """List the bullets that are not Chain's, in the whole file or under one heading."""
    layout = outline(text)
    span = layout.section(heading) if heading else (0, len(text))
    if span is None:
        return []
    ours = {item.line.start for item in _items(text, _ANY_MARKER)}
    bullets = []
    number = 1
    counted_to = 0
    for match in _BULLET.finditer(text, *span):
        if line_start(text, match.start()) in ours or not layout.is_open(match.start()):
            continue
        number += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        written = match[0].removeprefix("\ufeff").rstrip()
        at = text.index(written, match.start())
        rule = _CHAIN_HUB_PREFIX.sub("", one_line(match["text"] + match["more"]))
        bullets.append(Bullet(number, Line(at, at + len(written), written), rule))
    return bullets


def insertion(text: str, heading: str) -> tuple[int, str]:
    """Return where the section's next bullet goes, and the lead before it (line end, blank line, heading)."""
    eol = line_end(text)
    plain = with_line_feeds(text)
    layout = outline(plain)
    if section := layout.section(heading):
        start, end = section
        last = _line_at(plain, start + len(plain[start:end].rstrip()) - 1)
        position = after_line(plain, last.end)
        lead = _missing_line_end(plain[:position], eol)
        in_list = re.match(rf"\s*{LIST_MARK}| +\S", last.text)
        return position, lead if in_list else lead + eol
    above = plain[: layout.end].removeprefix("\ufeff")
    lead = _missing_line_end(above, eol)
    if above.strip() and not above.endswith(("\n\n", "\n\r\n")):
        lead += eol
    return layout.end, f"{lead}## {heading}{eol}{eol}"


def insert_line(text: str, heading: str, line: str) -> str:
    position, lead = insertion(text, heading)
    return f"{text[:position]}{lead}{line}{line_end(text)}{text[position:]}"


def replace_line(text: str, line: Line, new: str) -> str:
    return text[: line.start] + new + text[line.end :]


def remove_line(text: str, line: Line, lead: str = "") -> str:
    """Remove the line, and the `lead` that was added for it unless another bullet now needs that."""
    above = text[: line.start]
    below = text[after_line(text, line.end) :]
    is_blank_line = lead in ("\n", "\r\n", "\r")
    follows_ours = is_blank_line and above.endswith("-->" + lead) and _MARKER.search(above.rstrip()[-100:])
    is_needed = follows_ours or re.match(rf"\s*{LIST_MARK}", below)
    if not lead or not above.endswith(lead) or is_needed:
        return above + below
    above = above.removesuffix(lead)
    if below:
        above += _missing_line_end(above, line_end(text))
    return above + below


def line_end(text: str) -> str:
    """Return the line end that the text has most of."""
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)


def in_line_ends_of(text: str, piece: str) -> str:
    """Return the piece with the text's line ends, unless the text has the piece's too."""
    ends = re.compile(r"\r\n|\r|\n")
    if set(ends.findall(piece)) <= set(ends.findall(text)) or not ends.search(text):
        return piece
    return ends.sub(line_end(text), piece)


def after_line(text: str, offset: int) -> int:
    """Return where the next line starts."""
    found = re.compile(r"\r\n|\r|\n").search(text, offset)
    return found.end() if found else len(text)


def in_mid_merge(text: str) -> bool:
    if "<<<<<<< " not in text or not re.search(r"^>{7,} ", text, re.MULTILINE):
        return False
    layout = outline(text)
    markers = re.finditer(r"^\ufeff?<{7,} ", text, re.MULTILINE)
    return not all(layout.is_code(marker.start()) for marker in markers)  # there it is an example


def _missing_line_end(text: str, eol: str) -> str:
    is_unfinished = text.removeprefix("\ufeff") and not text.endswith(("\n", "\r"))
    return eol if is_unfinished else ""


def _line_at(text: str, offset: int) -> Line:
    start = line_start(text, offset)
    end = line_stop(text, offset)
    return Line(start, end, text[start:end])
