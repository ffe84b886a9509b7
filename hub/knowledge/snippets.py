"""Titles and excerpts with their matches marked, as pieces of plain text for each door to escape in its own way."""

import re
from bisect import bisect_left

from hub.home.text import one_line
from hub.knowledge.index import Index
from hub.knowledge.learning import Learning
from hub.knowledge.words import CLOSE, OPEN, Query, restored

Marked = tuple[tuple[str, bool], ...]  # text, and whether it is a match

_WIDTH = 200
_LEAD_IN = 40
_MOST_MATCHES_TO_WEIGH = 100
# The title, and then the columns for a snippet in order of preference: summary, body, cues, tags.
_COLUMNS = ", ".join(f"highlight(words, {column}, ?1, ?2)" for column in (0, 1, 4, 3, 2))


def marked_texts(index: Index, query: Query, number: int, learning: Learning) -> tuple[Marked, Marked]:
    """Return a note's title and snippet. If only its title or its meaning matched, the snippet is how it opens."""
    title, *texts = _highlighted(index, query, number)
    text = _opening(learning)
    start = 0
    best_variety = 0
    for candidate in texts:
        candidate = _without_heading(candidate, title)
        if OPEN not in candidate:
            continue
        variety, place = _best_place(candidate)
        if variety > best_variety:
            best_variety = variety
            text = candidate
            start = place
    if OPEN not in title:
        title = _unmarked(learning.title)
    return _pieces(title), _pieces(_excerpt(text, start))


def _highlighted(index: Index, query: Query, number: int) -> list[str]:
    """Return a note's columns with their matches marked, or just an empty title if nothing matches."""
    # FTS5's own snippet() takes time by the square of the matches, and counts each Chinese character as a word.
    terms = query.phrases if query.quoted else query.phrases + query.words
    sql = f"SELECT {_COLUMNS} FROM words WHERE words MATCH ?3 AND rowid = ?4"
    found = index.query(sql, [OPEN, CLOSE, " OR ".join(terms), number]) if terms else []
    if not found:
        return [""]
    return [restored(text).replace(CLOSE + OPEN, "") for text in found[0]]


def _opening(learning: Learning) -> str:
    text = learning.body if learning.summary == learning.title else learning.summary
    return _unmarked(text[:2000]).removeprefix(f"# {learning.title}").lstrip()


def _without_heading(text: str, title: str) -> str:
    """Drop a first line that repeats the title, which the hit shows already."""
    first, _, rest = text.partition("\n")
    return rest.lstrip() if first.rstrip() == f"# {title}" else text


def _best_place(text: str) -> tuple[int, int]:
    """Return the most different matches that fit in one snippet, and where the first of them is."""
    starts = []
    words = []
    for match in re.finditer(f"{OPEN}([^{CLOSE}]*)", text):
        starts.append(match.start())
        words.append(match[1][:5].lower())  # near enough to its stem
        if len(starts) == _MOST_MATCHES_TO_WEIGH:
            break
    ends = (bisect_left(starts, start + _WIDTH - _LEAD_IN) for start in starts)
    varieties = [len(set(words[first:end])) for first, end in enumerate(ends)]
    return max(varieties), starts[varieties.index(max(varieties))]


def _excerpt(text: str, first_match: int) -> str:
    """Cut between words where there are any, and never so that a mark is left open."""
    start = 0 if len(text) <= _WIDTH else max(0, first_match - _LEAD_IN)
    if start:
        start = max(start, text.rfind(CLOSE, 0, first_match) + 1)
        start = max(start, text.find(" ", start, first_match))
    end = start + _WIDTH
    if end < len(text):
        space = text.rfind(" ", max(first_match, end - _LEAD_IN), end)
        end = space if space > 0 else end
    plain = one_line(re.sub(r"^#{1,6} |^ *```\w*|\*\*", "", text[start:end], flags=re.MULTILINE))
    if plain.rfind(OPEN) > plain.rfind(CLOSE):
        plain += CLOSE
    before = "…" if start else ""
    after = "…" if end < len(text) else ""
    return before + plain + after


def _unmarked(text: str) -> str:
    return text.replace(OPEN, " ").replace(CLOSE, " ")


def _pieces(text: str) -> Marked:
    parts = text.replace(CLOSE, OPEN).split(OPEN)
    return tuple((part, position % 2 == 1) for position, part in enumerate(parts) if part)
