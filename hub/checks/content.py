"""Finds the lines that a change adds and that match an expression."""

from __future__ import annotations

import time

from hub.checks.searching import OutOfTime, search_lines
from hub.checks.touched import Passage, TouchedFile

SECONDS_FOR_ONE = 0.2


class Line:
    def __init__(self, passage: list[str], index: int, start: int | None) -> None:
        self.passage = passage  # the lines around it, which tell whether it is in a block comment
        self.index = index
        self.text = passage[index]
        self.number = None if start is None else start + index


class FileLines:
    """The lines that a file gains and loses. A line that only moves, or is indented anew, is neither."""

    def __init__(self, file: TouchedFile, *, is_arrival: bool) -> None:
        self._path = file.path
        self._comments: dict[int, set[int]] = {}  # by the identity of a passage's lines
        before: list[Line] = []
        after: list[Line] = []
        for passage in file.passages:
            if is_arrival:
                passage = Passage("", passage.after, passage.start)
            lost, gained = _differing(passage)
            before += lost
            after += gained
        self.added = _lacking(after, before)
        self.removed = _lacking(before, after)

    def new_matches(self, expression: str, searcher: Searcher, *, comments: bool) -> list[Line]:
        """Return the added lines with a match, but for as many equal matches as the removed lines had."""
        gained = self._matches(self.added, expression, searcher, comments)
        if not gained:
            return []
        spare: dict[str, int] = {}
        for _, text in self._matches(self.removed, expression, searcher, comments):
            spare[text] = spare.get(text, 0) + 1
        found = []
        for line, text in gained:
            if spare.get(text):
                spare[text] -= 1
            else:
                found.append(line)
        return found

    def _matches(
        self, lines: list[Line], expression: str, searcher: Searcher, comments: bool
    ) -> list[tuple[Line, str]]:
        found = searcher.search(expression, [line.text for line in lines])
        matches = [(lines[index], text) for index, text in found]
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


def _lines(text: str) -> list[str]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _differing(passage: Passage) -> tuple[list[Line], list[Line]]:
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
    lost = [Line(before, index, None) for index in range(head, len(before) - tail)]
    gained = [Line(after, index, passage.start) for index in range(head, len(after) - tail)]
    return lost, gained


def _lacking(lines: list[Line], others: list[Line]) -> list[Line]:
    """Return the lines that have no counterpart among the others."""
    if not others:
        return lines
    counts: dict[str, int] = {}
    for line in others:
        text = line.text.strip()
        counts[text] = counts.get(text, 0) + 1
    found = []
    for line in lines:
        text = line.text.strip()
        if counts.get(text):
            counts[text] -= 1
        else:
            found.append(line)
    return found
