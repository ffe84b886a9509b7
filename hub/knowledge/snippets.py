"""Titles and excerpts with their matches marked, as pieces of plain text for each door to escape in its own way."""

import re
from collections.abc import Sequence

from hub.home.text import one_line, shorten
from hub.knowledge.index import Index
from hub.knowledge.learning import Learning
from hub.knowledge.words import CLOSE, OPEN, Query, restored

Marked = tuple[tuple[str, bool], ...]  # text, and whether it is a match

_TOKENS = 32
_MOST_CHARACTERS = 400
# FTS5 compares every match in a text with every other, so it is asked only about notes of a sane length.
_LONGEST_BODY = 100_000
_SUMMARY, _TAGS, _CUES, _BODY = 1, 2, 3, 4


def marked_texts(index: Index, query: Query, learnings: dict[int, Learning]) -> dict[int, tuple[Marked, Marked]]:
    """Each note's title and snippet. A note found by meaning alone shows how it opens."""
    found = {}
    for number, learning in learnings.items():
        opening = learning.body if learning.summary == learning.title else learning.summary
        title, excerpts = _matches(index, query, number, learning)
        best = max(excerpts, key=_variety, default="")
        snippet = _pieces(best) if OPEN in best else _plain(shorten(_tidy(opening[:1000]), 200))
        found[number] = (_pieces(title) if OPEN in title else _plain(learning.title), snippet)
    return found


def _matches(index: Index, query: Query, number: int, learning: Learning) -> tuple[str, Sequence[str]]:
    terms = query.phrases if query.quoted else (*query.phrases, *query.words)
    columns = [_SUMMARY, *([_BODY] if len(learning.body) <= _LONGEST_BODY else []), _CUES, _TAGS]
    excerpts = ", ".join(f"snippet(words, {column}, ?1, ?2, '…', {_TOKENS})" for column in columns)
    sql = f"SELECT highlight(words, 0, ?1, ?2), {excerpts} FROM words WHERE words MATCH ?3 AND rowid = ?4"
    rows = index.query(sql, [OPEN, CLOSE, " OR ".join(terms), number]) if terms else []
    return (rows[0][0], [_clipped(_tidy(restored(text))) for text in rows[0][1:]]) if rows else ("", [])


def _variety(excerpt: str) -> int:
    return len({piece.lower() for piece, is_match in _pieces(excerpt) if is_match})


def _tidy(markdown: str) -> str:
    return one_line(re.sub(r"^#{1,6} |^ *```\w*|\*\*", "", markdown, flags=re.MULTILINE))


def _clipped(excerpt: str) -> str:
    """Tokens have no limit on their length, nor have the gaps between them."""
    if len(excerpt) <= _MOST_CHARACTERS:
        return excerpt
    start = max(0, excerpt.find(OPEN) - _MOST_CHARACTERS // 4)
    return ("…" if start else "") + shorten(excerpt[start:], _MOST_CHARACTERS)


def _pieces(text: str) -> Marked:
    parts = re.split(f"[{OPEN}{CLOSE}]", restored(text).replace(CLOSE + OPEN, ""))
    return tuple((part, position % 2 == 1) for position, part in enumerate(parts) if part)


def _plain(text: str) -> Marked:
    return ((text, False),) if text else ()
