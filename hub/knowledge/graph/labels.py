"""Cutting labels to a width in character cells, so that they can still be told apart."""

import re
from collections.abc import Iterable
from itertools import groupby

from wcwidth import wcwidth

from hub.home.text import printable

# A word, a part of a camelCase name, a number, or one character of a script without spaces.
_PIECE = re.compile(r"[A-Z]?[a-z\xc0-\u04ff]+|[A-Z]+|\d+|\S")
_LEAST_HEAD = 8


def told_apart(labels: Iterable[str], most_cells: int) -> dict[str, str]:
    """Return each label, cut to fit. Those that would be cut alike lose their middle, and keep what differs."""
    alike: dict[str, list[str]] = {}
    for label in dict.fromkeys(labels):
        alike.setdefault(fitted(label, most_cells), []).append(label)
    texts = {}
    for cut, group in alike.items():
        if len(group) == 1:
            texts[group[0]] = cut
            continue
        shared = set.intersection(*(set(_PIECE.findall(label)) for label in group))
        for label in group:
            own = _own_words(label, shared)
            texts[label] = _head_and(label, own, most_cells) if own else cut
    return texts


def fitted(label: str, most_cells: int) -> str:
    """Return the label, or as much as fits and an ellipsis."""
    if label.isascii() and label.isprintable():  # a cell for each character
        return label if len(label) <= most_cells else f"{label[: max(0, most_cells)]}…"
    text = ""
    cells = 0
    for character in printable(label):
        cells += max(0, wcwidth(character))
        if cells > most_cells or len(text) >= 3 * most_cells:
            return f"{text}…"
        text += character
    return text


def cells_of(text: str) -> int:
    return max(1, sum(max(0, wcwidth(character)) for character in text))


def _own_words(label: str, shared: set[str]) -> str:
    """Return the stretches of a label that are not made of shared pieces."""
    stretches = []
    for is_shared, run in groupby(_PIECE.finditer(label), key=lambda piece: piece[0] in shared):
        if not is_shared:
            pieces = list(run)
            stretches.append(label[pieces[0].start() : pieces[-1].end()])
    return "…".join(stretches)


def _head_and(label: str, own_words: str, most_cells: int) -> str:
    tail = fitted(own_words, most_cells - _LEAST_HEAD - 1)
    return fitted(label, most_cells - cells_of(tail)) + tail
