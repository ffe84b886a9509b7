"""Finds a quote in what a person typed."""

import functools
import re
import unicodedata

_FEWEST_BYTES = 5  # of letters: "ok" and "do it" stand in too many turns to vouch for anything
_LONGEST_GAP = 2000  # that an ellipsis may stand for
_WORD = re.compile(r"\w+")


class Typed:
    """One human turn, in which quotes are looked for.

    Letter case, spacing and punctuation may differ, since a model tidies those. Every word must be there, in order,
    with nothing between them, except where the quote has an ellipsis.
    """

    def __init__(self, text: str) -> None:
        self._text = unicodedata.normalize("NFC", text)
        self._letters = _letters(self._text)

    def holds(self, quote: str) -> bool:
        return _span(_pieces(quote), self._letters) is not None

    def passage(self, quote: str) -> str | None:
        """Return the words that the quote repeats, as they were typed."""
        span = _span(_pieces(quote), self._letters)
        if span is None:
            return None
        offsets = []
        for word in _WORD.finditer(self._text):
            for at in range(*word.span()):
                offsets += [at] * len(self._text[at].casefold())  # "ß" folds to two letters
        return _widened(self._text, offsets[span[0]], offsets[span[1] - 1] + 1)


def overlap(one: str, other: str) -> bool:
    """Return whether either passage holds the other."""
    shorter, longer = sorted((_letters(one), _letters(other)), key=len)
    return bool(shorter) and shorter in longer


def _letters(text: str) -> str:
    return "".join(_WORD.findall(unicodedata.normalize("NFC", text))).casefold()


@functools.lru_cache(maxsize=4096)
def _pieces(quote: str) -> tuple[str, ...]:
    """Return the letters between a quote's ellipses, or none if it is too short to vouch for anything."""
    pieces = tuple(filter(None, map(_letters, re.split(r"\.{3}|…", quote))))
    return pieces if any(len(piece.encode()) >= _FEWEST_BYTES for piece in pieces) else ()


def _span(pieces: tuple[str, ...], letters: str) -> tuple[int, int] | None:
    start = letters.find(pieces[0]) if pieces else -1
    if start < 0:
        return None
    end = start + len(pieces[0])
    for piece in pieces[1:]:
        found = letters.find(piece, end, end + _LONGEST_GAP + len(piece))
        if found < 0:
            return None
        end = found + len(piece)
    return start, end


def _widened(text: str, start: int, end: int) -> str:
    """Take in the rest of a word that was cut, and the marks that cling to it, such as backticks or a full stop."""

    def clings(character: str) -> bool:
        return character.isascii() and not character.isspace()

    while start > 0 and clings(text[start - 1]):
        start -= 1
    while end < len(text) and clings(text[end]):
        end += 1
    return text[start:end]
