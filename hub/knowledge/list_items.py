"""Where a Markdown list item starts and ends, and what it says whatever a formatter has done to it.

The texts given here have no line that ends in a bare carriage return.
"""

import html
import re

from hub.knowledge.invisible import visible

LIST_MARK = r"(?:[-*+]|\d{1,9}[.)])[ \t]+"
_ITEM_START = re.compile(rf"[ \t]*{LIST_MARK}")
_OTHER_BLOCK = re.compile(r" {0,3}(?:#{1,6}(?:\s|$)|`{3,}[^`]*$|~{3,}|(?:[-=*_] *){3,}\s*$)")
_FENCE = re.compile(r"\s*(?:`{3,}[^`]*$|~{3,})")
_TAG = re.compile(r" {0,3}<(?:!--|/?[A-Za-z][^<>]*>\s*$)")
_MOST_WRAPPED = 400  # lines
_SAME_SIGNS = str.maketrans({"_": "*", "“": '"', "”": '"', "‘": "'", "’": "'", "\\": None})


def line_start(text: str, offset: int) -> int:
    start = text.rfind("\n", 0, offset) + 1
    return 1 if start == 0 and text.startswith("\ufeff") else start


def line_stop(text: str, offset: int) -> int:
    """Return where the line's content ends."""
    end = text.find("\n", offset)
    if end < 0:
        return len(text)
    return end - 1 if end > offset and text[end - 1] == "\r" else end


def item_start(text: str, marker: re.Match[str]) -> int:
    """Return the start of the item that a closing comment belongs to, or of the comment's line if there is none."""
    first = line_start(text, marker.start())
    start = first
    may_follow_blank = not text[first : marker.start()].strip()
    for _ in range(_MOST_WRAPPED):
        line = text[start : line_stop(text, start)]
        if _OTHER_BLOCK.match(line) or (start < first and line.startswith("<!--")):
            break
        if _ITEM_START.match(line):
            return start
        if line.strip():
            may_follow_blank = _indent(line) > 0 or (start == first and may_follow_blank)
        elif not may_follow_blank:
            break
        if start <= 1:
            break
        start = line_start(text, start - 1)
    return first


def item_end(text: str, start: int, known_end: int) -> int:
    """Return the end of the item at `start`, with the text that is indented under it.

    A heading, a rule, a tag or a fence that never closes may have stood there before the item, and is left out.
    """
    depth = _indent(text[start : line_stop(text, start)])
    end = line_stop(text, known_end)
    in_code = False
    position = text.find("\n", end) + 1
    while 0 < position < len(text):
        stop = line_stop(text, position)
        line = text[position:stop]
        position = text.find("\n", stop) + 1
        if not line.strip():
            continue
        if _indent(line) < depth + 2:
            break
        if _FENCE.match(line):
            in_code = not in_code
        elif not in_code and (_OTHER_BLOCK.match(line) or _TAG.match(line)):
            break
        if not in_code:
            end = stop
    return end


def without_mark(item: str) -> str:
    mark = _ITEM_START.match(item)
    return item[mark.end() :] if mark else item


def essence(words: str) -> str:
    """Return what is the same in every formatter's spelling of these words."""
    plain = html.unescape(visible("".join(words.split())))
    plain = re.sub(r"<((?:\w+://|www\.|[\w.+-]+@)[^<>]*)>", r"\1", plain)
    plain = re.sub(r"^\\?[-+]", "*", plain)  # a rule that itself starts like a list
    plain = re.sub("`+", "`", plain)
    return "".join(plain.translate(_SAME_SIGNS).split())


def _indent(line: str) -> int:
    expanded = line.expandtabs(4)
    return len(expanded) - len(expanded.lstrip(" "))
