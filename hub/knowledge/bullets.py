"""A learning's line in an instruction file. Pure edits that touch their own line and no other byte."""

import re
from dataclasses import dataclass

from hub.home.text import one_line
from hub.knowledge.outline import outline

_MARKER = re.compile(r"<!-- (L-[a-z0-9]+) -->[ \t\r]*$")
_BULLET = re.compile(r"^\ufeff? {0,3}[-*+] +(?P<text>\S[^\n]*)(?P<more>(?:\n +[^\s*+-][^\n]*)*)", re.MULTILINE)
_CHAIN_HUB_PREFIX = re.compile(r"^\*\*[^*\n]+\*\*(?: \([^)\n]*\))?(?: _repo:.*?_)?: ")


@dataclass(frozen=True)
class Line:
    start: int
    end: int  # before its line end
    text: str


@dataclass(frozen=True)
class Bullet:
    """A list item that a person or another tool wrote."""

    number: int
    line: Line
    rule: str


def bullet_for(summary: str, learning_id: str) -> str:
    text = re.sub(r"<!--(?!.*-->)", r"\\<!--", one_line(summary))  # an open comment would swallow the rest
    if re.match(r"#{1,6}(?: |$)|>|`{3,}[^`]*$|~{3,}|<[A-Za-z/!?]", text):  # it would open a block
        text = "\\" + text
    return f"- {text} <!-- {learning_id} -->"


def without_marker(line: str) -> str:
    return _MARKER.sub("", line).rstrip()


def find_line(text: str, learning_id: str) -> Line | None:
    """Find the line that carries the id. The same marker in the middle of another rule is only text."""
    for match in re.finditer(re.escape(f"<!-- {learning_id} -->"), text):
        line = _line_at(text, match.start())
        last = _MARKER.search(line.text)
        if last is None or last[1] == learning_id:
            return line
    return None


def find_text(text: str, wanted: str) -> Line | None:
    """Find the whole line or lines that read exactly `wanted`, outside code and managed blocks."""
    if wanted not in text:
        return None
    layout = outline(text)
    for match in re.finditer(rf"^\ufeff?({re.escape(wanted)})[ \t]*\r?$", text, re.MULTILINE):
        if layout.is_open(match.start()):
            return Line(*match.span(1), wanted)
    return None


def hand_written(text: str, heading: str | None = None) -> list[Bullet]:
    """List the bullets that are not Chain's, in the whole file or under one heading."""
    layout = outline(text)
    span = layout.section(heading) if heading else (0, len(text))
    if span is None:
        return []
    bullets = []
    number = 1
    counted_to = 0
    for match in _BULLET.finditer(text, *span):
        if _MARKER.search(match["text"]) or not layout.is_open(match.start()):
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
    layout = outline(text)
    if section := layout.section(heading):
        start, end = section
        last = _line_at(text, start + len(text[start:end].rstrip()) - 1)
        position = _after(text, last)
        lead = _missing_line_end(text[:position], eol)
        in_list = re.match(r"\s*[-*+] | +\S", last.text)
        return position, lead if in_list else lead + eol
    above = text[: layout.end].removeprefix("\ufeff")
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
    below = text[_after(text, line) :]
    follows_ours = lead in ("\n", "\r\n") and above.endswith(" -->" + lead) and _MARKER.search(above.rstrip()[-100:])
    is_needed = follows_ours or re.match(r"\s*[-*+] ", below)
    if not lead or not above.endswith(lead) or is_needed:
        return above + below
    above = above.removesuffix(lead)
    if below:
        above += _missing_line_end(above, line_end(text))
    return above + below


def line_end(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def in_mid_merge(text: str) -> bool:
    if "<<<<<<< " not in text or not re.search(r"^>>>>>>> ", text, re.MULTILINE):
        return False
    code = outline(text).code  # there it is an example
    markers = (match.start() for match in re.finditer(r"^\ufeff?<<<<<<< ", text, re.MULTILINE))
    return any(not any(start <= at < end for start, end in code) for at in markers)


def _missing_line_end(text: str, eol: str) -> str:
    is_unfinished = text.removeprefix("\ufeff") and not text.endswith("\n")
    return eol if is_unfinished else ""


def _line_at(text: str, offset: int) -> Line:
    start = text.rfind("\n", 0, offset) + 1
    if start == 0 and text.startswith("\ufeff"):
        start = 1
    end = text.find("\n", offset)
    if end < 0:
        end = len(text)
    content = text[start:end].removesuffix("\r")
    return Line(start, start + len(content), content)


def _after(text: str, line: Line) -> int:
    return text.find("\n", line.end) + 1 or len(text)
