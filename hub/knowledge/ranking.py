"""BM25 over the word index, at a cost that stays level as the index grows.

Scoring costs about a microsecond for each note that has a term, so a word in most of 100,000 notes would take over.
Such common terms say little. They add to the score of every note that a rarer term finds, and find notes themselves
only when that is not enough: then among the most recently indexed notes that have them all, or else any.
"""

from collections.abc import Sequence

from hub.home.text import storable
from hub.knowledge.index import Index
from hub.knowledge.words import Query, indexable

Scores = dict[int, float]  # by note number, higher is better

_BM25 = "bm25(words, 3, 3, 2, 2, 0.5, 0.5)"  # title, summary, tags, cues, body, parts
_SMALL_INDEX = 5000  # up to here, every match is scored
_MOST_NOTES_TO_SCORE = 2000
_MOST_COMMON_TERMS = 4


def word_scores(index: Index, query: Query, facets: str, limit: int, *, thorough: bool = False) -> Scores:
    """Score the best `limit` notes among `facets` (see `Index.facets`). If `thorough`, score every match."""
    if not query.words:
        return {}
    ((wanted,),) = index.query(f"SELECT total(size) FROM facets WHERE facet IN ({facets})")
    terms = query.words + query.phrases
    if thorough or wanted <= _SMALL_INDEX:
        return _scored(index, _any(terms), facets, limit)
    return top(_scored_sparingly(index, terms, facets, limit), limit)


def phrase_scores(index: Index, query: Query, facets: str, limit: int) -> Scores:
    """Score the notes that have the query's words in a row."""
    return word_scores(index, Query((query.whole,), ()), facets, limit) if query.whole else {}


def sign_scores(index: Index, signs: str, facets: str, limit: int) -> Scores:
    """Score the notes that hold the very characters of a query with no word in it, such as `&&` or `?.`."""
    found = index.query(
        "SELECT number, 1.0 + (instr(title || summary, ?1) > 0) FROM notes CROSS JOIN words ON words.rowid = number"
        f" WHERE +facet IN ({facets}) AND (instr(title, ?1) OR instr(summary, ?1) OR instr(body, ?1)) LIMIT ?2",
        [indexable(storable(signs)), limit],
    )
    return dict(found)


def top(scores: Scores, limit: int) -> Scores:
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:limit])


def _scored_sparingly(index: Index, terms: Sequence[str], facets: str, limit: int) -> Scores:
    rare, common = _by_rarity(index, terms)
    scores = _scored(index, _any(rare), facets, limit) if rare else {}
    if not common:
        return scores
    all_common = f"({' AND '.join(common)})"
    any_common = _any(common[:_MOST_COMMON_TERMS])
    if scores:
        scores |= _scored(index, f"{_any(rare)} AND {any_common}", facets, limit)
    for expression in dict.fromkeys((all_common, any_common)):
        if len(scores) < limit:
            start = _window_start(index, expression, facets)
            scores = _scored(index, expression, facets, limit, start) | scores
    return scores


def _by_rarity(index: Index, terms: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the rare terms, and the common ones from the least common on."""
    sql = "SELECT count(*), min(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?)"
    # Counting stops at the limit; past it, the further back the count had to reach, the rarer the term.
    counts = {term: index.query(sql, [term, _MOST_NOTES_TO_SCORE + 1])[0] for term in terms}
    rare: list[str] = []
    common: list[str] = []
    to_score = 0
    present = [term for term in terms if counts[term][0]]
    for term in sorted(present, key=counts.__getitem__):
        to_score += counts[term][0]
        if to_score <= _MOST_NOTES_TO_SCORE:
            rare.append(term)
        else:
            common.append(term)
    return rare, common


def _window_start(index: Index, expression: str, facets: str) -> int:
    """Return the note number above which few enough notes match to score them all."""
    found = index.query(
        f"SELECT number FROM words CROSS JOIN notes ON number = words.rowid WHERE words MATCH ?"
        f" AND +facet IN ({facets}) ORDER BY words.rowid DESC LIMIT 1 OFFSET ?",
        [expression, _MOST_NOTES_TO_SCORE],
    )
    return found[0][0] if found else 0


def _scored(index: Index, expression: str, facets: str, limit: int, start: int = 0) -> Scores:
    return dict(
        index.query(
            f"SELECT number, -{_BM25} AS score FROM words CROSS JOIN notes ON number = words.rowid"
            f" WHERE words MATCH ? AND words.rowid > ? AND +facet IN ({facets}) ORDER BY score DESC, number LIMIT ?",
            [expression, start, limit],
        )
    )


def _any(terms: Sequence[str]) -> str:
    return f"({' OR '.join(terms)})"
