"""Finds the lines that a change adds and that match an expression."""

from __future__ import annotations

import time

from hub.checks.searching import OutOfTime, search_lines
from hub.checks.touched import Passage, TouchedFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SECONDS_FOR_ONE = 0.2

_NOTES = "/.chain-hub/learnings/"
_PROSE = (".md", ".mdc", ".markdown", ".txt")


class Line:
    def __init__(self, passage: list[str], index: int, start: int | None) -> None:
        self.passage = passage  # the lines around it, which tell whether it is in a block comment
        self.index = index
        self.text = passage[index]
        self.number = None if start is None else start + index


class _Stretch:
    """Some of a passage's lines. Only those that match become a `Line`, since a large file has thousands."""

    def __init__(self, passage: list[str], indexes: range, start: int | None) -> None:
        self.passage = passage
        self.indexes: Sequence[int] = indexes
        self.start = start
        self._lines: dict[int, Line] = {}

    def line(self, index: int) -> Line:
        """Return the same object each time, so that a line that two expressions match is one breach."""
        return self._lines.setdefault(index, Line(self.passage, index, self.start))

    def texts(self) -> list[str]:
        return list(map(self.passage.__getitem__, self.indexes))


class FileLines:
    """The lines that a file gains and loses. A line that only moves, or is indented anew, is neither."""

    def __init__(self, file: TouchedFile, *, is_arrival: bool) -> None:
        self._path = file.path
        self._comments: dict[int, set[int]] = {}  # by the identity of a passage's lines
        self._added: list[_Stretch] = []
        self._removed: list[_Stretch] = []
        for passage in file.passages:
            if is_arrival:
                passage = Passage("", passage.after, passage.start)
            lost, gained = _differing(passage)
            self._removed.append(lost)
            self._added.append(gained)
        before = _texts(self._removed)
        after = _texts(self._added)
        _drop_counterparts(self._added, before)
        _drop_counterparts(self._removed, after)

    @property
    def added(self) -> list[Line]:
        return [stretch.line(index) for stretch in self._added for index in stretch.indexes]

    @property
    def removed(self) -> list[Line]:
        return [stretch.line(index) for stretch in self._removed for index in stretch.indexes]

    def new_matches(self, expression: str, searcher: Searcher, *, comments: bool) -> list[Line]:
        """Return the added lines with a match, but for as many equal matches as the removed lines had."""
        gained = self._matches(self._added, expression, searcher, comments)
        if not gained:
            return []
        spare: dict[str, int] = {}
        for _, text in self._matches(self._removed, expression, searcher, comments):
            spare[text] = spare.get(text, 0) + 1
        found = []
        for line, text in gained:
            if spare.get(text):
                spare[text] -= 1
            else:
                found.append(line)
        return found

    def _matches(
        self, stretches: list[_Stretch], expression: str, searcher: Searcher, comments: bool
    ) -> list[tuple[Line, str]]:
        found = searcher.search(expression, _texts(stretches))
        matches = [(_line_at(stretches, at), text) for at, text in found]
        return [(line, text) for line, text in matches if comments or not self._is_comment(line)]

    def _is_comment(self, line: Line) -> bool:
        from hub.checks.comments import comment_lines

        key = id(line.passage)
        if key not in self._comments:
            self._comments[key] = comment_lines(self._path, line.passage)
        return line.index in self._comments[key]


class Searcher:
    """Shares a time allowance among searches. An expression that ran out of time once is not tried again."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._slow: set[str] = set()

    def search(self, expression: str, lines: list[str]) -> list[tuple[int, str]]:
        if not lines:
            return []
        if self._seconds <= 0 or expression in self._slow:
            raise OutOfTime
        start = time.monotonic()
        try:
            return search_lines(expression, lines, SECONDS_FOR_ONE)
        except OutOfTime:
            self._slow.add(expression)
            raise
        finally:
            self._seconds -= time.monotonic() - start


def states_a_rule(path: str, line: str) -> bool:
    """Return whether the line is where Chain wrote a rule down: its note, its export, or its line in a file.

    A rule quotes the very text that it forbids, so the change that adds it would otherwise be its first breach.
    """
    if _NOTES in f"/{path}":
        return path.endswith((".md", ".entities.yaml", ".events.jsonl"))
    is_export = path.rpartition("/")[2].startswith("chain-L-")
    has_marker = "<!-- L-" in line and line.rstrip().endswith("-->")
    return path.endswith(_PROSE) and (is_export or has_marker)


def _lines(text: str) -> list[str]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _differing(passage: Passage) -> tuple[_Stretch, _Stretch]:
    """Return the lines before and after, without those that both start or end with."""
    before = _lines(passage.before)
    after = _lines(passage.after)
    shortest = min(len(before), len(after))
    head = 0
    while head < shortest and before[head] == after[head]:
        head += 1
    tail = 0
    while head + tail < shortest and before[-1 - tail] == after[-1 - tail]:
        tail += 1
    lost = _Stretch(before, range(head, len(before) - tail), None)
    gained = _Stretch(after, range(head, len(after) - tail), passage.start)
    return lost, gained


def _texts(stretches: list[_Stretch]) -> list[str]:
    texts = []
    for stretch in stretches:
        texts += stretch.texts()
    return texts


def _line_at(stretches: list[_Stretch], at: int) -> Line:
    """Return the line whose text has this place in `_texts`."""
    for stretch in stretches:
        if at < len(stretch.indexes):
            return stretch.line(stretch.indexes[at])
        at -= len(stretch.indexes)
    raise IndexError(at)


def _drop_counterparts(stretches: list[_Stretch], others: list[str]) -> None:
    """Keep only the lines that have no counterpart among the others."""
    if not others or not any(stretch.indexes for stretch in stretches):
        return
    counts: dict[str, int] = {}
    for text in map(str.strip, others):
        counts[text] = counts.get(text, 0) + 1
    for stretch in stretches:
        kept = []
        for index in stretch.indexes:
            text = stretch.passage[index].strip()
            if counts.get(text):
                counts[text] -= 1
            else:
                kept.append(index)
        stretch.indexes = kept
