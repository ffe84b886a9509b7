"""Cuts a SpecStory history into its speakers' sections.

Nothing in the file is escaped, so a tool's output or a quoted history may hold a line that looks like a speaker's.
Such a line counts only where SpecStory would have put it, and never inside a code block or a tool's block.
"""

import os
import re
from collections.abc import Iterator

from hub.clients.records import MAX_DOCUMENT_BYTES, Records, Unreadable
from hub.clients.values import Record

USER = "user"
AGENT = "agent"
SUBAGENT = "subagent"
OTHER = "other"

_HEAD_BYTES = 16_384
# `_**User (2026-03-02 09:14:05Z)**_`, `_**Agent - sidechain (a-model)**_`. The oldest form has `_****_` for a tool.
_SPEAKER = re.compile(r"_\*\*(?P<name>[^*(-]{0,40})(?P<remarks>[(-][^*]{0,200})?\*\*_")
_ROLES = {"user": USER, "assistant": AGENT, "agent": AGENT, "": AGENT, "recap": OTHER}
_FENCE = re.compile(r"(`{3,})([^`]*)")
RULE = "---"


class Sections(Records):
    """A record for each section: its `type`, the speaker's `remarks`, and its `text`.

    It is always read from the start, since SpecStory writes the whole file anew.
    """

    def __iter__(self) -> Iterator[Record]:
        size = os.path.getsize(self.path)
        if size > MAX_DOCUMENT_BYTES:
            raise Unreadable(self.path, "It is a history of over 128 MiB")
        yield from sections(_read(self.path, size))
        self._report(size)


def head_of(path: str) -> str:
    return _read(path, _HEAD_BYTES)


def sections(text: str) -> Iterator[Record]:
    lines = text.split("\n")
    quoted = quoted_lines(lines)
    speaker: Record = {}
    start = 0
    previous = ""  # the last line that is not blank
    for number, line in enumerate(map(str.rstrip, lines)):
        found = _SPEAKER.fullmatch(line) if number not in quoted else None
        if found and (following := _speaker(found, speaker.get("type"), is_ruled_off=previous == RULE)):
            if speaker:
                yield speaker | {"text": _body(lines[start:number])}
            speaker = following
            start = number + 1
        previous = line or previous
    if speaker:
        yield speaker | {"text": _body(lines[start:])}


def quoted_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines that follow the first in a code block or a tool's block."""
    return _in_tool_blocks(lines) | _in_code_blocks(lines)


def _speaker(found: re.Match[str], present: str | None, *, is_ruled_off: bool) -> Record | None:
    """Return who speaks from this line on, or None if it is only a line in bold italics."""
    name = found["name"].strip().lower()
    remarks = found["remarks"] or ""
    role = _ROLES.get(name)
    if role is None:  # a speaker that Chain does not know must not run on as the user
        return {"type": name, "remarks": remarks} if present is None or (present == USER and is_ruled_off) else None
    if "sidechain" in remarks:
        role = SUBAGENT
    elif role == USER and remarks.startswith("-"):  # such as a prompt that was queued and never sent
        role = OTHER
    elif role == USER and not (is_ruled_off or present in (None, USER, SUBAGENT)):
        return None
    return {"type": role, "remarks": remarks}


def _body(lines: list[str]) -> str:
    text = "\n".join(lines).strip()
    return f"\n{text}".removesuffix(f"\n{RULE}").strip()


def _in_tool_blocks(lines: list[str]) -> set[int]:
    """Return the numbers of the lines in a `<tool-use>` element. One that was cut short holds none."""
    opened: list[int] = []
    spans: list[range] = []
    for number, line in enumerate(lines):
        if line.startswith("<tool-use "):
            opened.append(number)
        if opened and line.rstrip().endswith("</tool-use>"):
            start = opened.pop()
            while spans and spans[-1].start > start:
                spans.pop()
            spans.append(range(start + 1, number + 1))
    return {number for span in spans for number in span}


def _in_code_blocks(lines: list[str]) -> set[int]:
    """Return the numbers of the lines between two fences.

    An answer that was cut short leaves a block open, which must not swallow the turns after it. So a fence that
    names a language, or has text straight below it, is taken to open another block.
    """
    inside: set[int] = set()
    start, width = 0, 0
    for number, line in enumerate(lines):
        fence = _FENCE.fullmatch(line.rstrip())
        if not fence or len(fence[1]) < width:
            continue
        below = "".join(lines[number + 1 : number + 2]).strip()
        if width and not fence[2] and (not below or below.startswith(("<", "`"))):
            inside.update(range(start + 1, number + 1))
            width = 0
        else:
            start, width = number, len(fence[1])
    return inside


def _read(path: str, most: int) -> str:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(most)
