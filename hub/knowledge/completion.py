"""Finishing the last word of a query that is still being typed, from the words of the notes."""

import re
from collections import Counter

from hub.knowledge.index import Index, mending
from hub.knowledge.words import CLOSE, OPEN, STOP_WORDS

_LEAST_LETTERS = 3
_MOST_LETTERS = 40
_LONGEST_ENDING = 4  # the index has stems, so `connecti` is found by way of `connect`
_NOTES_ASKED = 20
_MARKED = " || ".join(f"highlight(words, {column}, ?2, ?3)" for column in range(6))


@mending
def completed(index: Index, query: str) -> str:
    """Return the query with its last word finished. It stays as it is if a note has that word, or a space ends it."""
    last_word = re.split(r"[\W_]", query)[-1]
    begun = last_word.lower()
    if not _LEAST_LETTERS <= len(begun) <= _MOST_LETTERS or begun in STOP_WORDS or _matches(index, f'"{begun}"'):
        return query
    shortest = max(_LEAST_LETTERS, len(begun) - _LONGEST_ENDING)
    for length in range(len(begun), shortest - 1, -1):
        words = Counter(word for word in _matches(index, f'"{begun[:length]}"*') if word.startswith(begun))
        if words:
            return query.removesuffix(last_word) + max(words, key=words.__getitem__)
    return query


def _matches(index: Index, term: str) -> list[str]:
    """Return the words that match an FTS5 term, as a few of the active notes spell them."""
    rows = index.query(
        f"SELECT {_MARKED} FROM words CROSS JOIN notes ON number = words.rowid"
        f" WHERE words MATCH ?1 AND +facet IN ({index.facets(status='active')}) LIMIT ?4",
        [term, OPEN, CLOSE, _NOTES_ASKED],
    )
    return [word.lower() for (text,) in rows for word in re.findall(f"{OPEN}([^{CLOSE}]*)", text)]
