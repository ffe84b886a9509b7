"""Search over the active learnings: by words (BM25), or by words and meaning together."""

from typing import Any, NamedTuple

from hub.errors import Invalid, TooLarge
from hub.home.progress import Progress, silently
from hub.home.text import counted
from hub.knowledge.embedding import load_embedder
from hub.knowledge.index import Index, mending
from hub.knowledge.learning import Learning
from hub.knowledge.ranking import Scores, phrase_scores, sign_scores, top, word_scores
from hub.knowledge.snippets import Marked, marked_texts
from hub.knowledge.words import MAX_QUERY_CHARACTERS, parse_query

MODES = ("hybrid", "bm25")
MAX_HITS = 1000
_CANDIDATES = 100
_SPARE_HITS = 20  # scored beyond those asked for, since two rankings are joined
_NO_MODEL = "Searched by words alone: `chain model pull` fetches the model that also finds by meaning."


class Hit(NamedTuple):  # not a dataclass, each of which takes a millisecond to define
    learning: Learning
    score: float
    title: Marked
    snippet: Marked


class Results(NamedTuple):
    hits: list[Hit]
    mode: str  # the one that really ran
    notice: str | None = None  # why it is less than was asked for
    more: bool = False  # whether a larger `k` would give further hits


@mending
def search(
    index: Index,
    query: str,
    *,
    k: int = 10,
    mode: str = "hybrid",
    project: str | None = None,
    source: str | None = None,
    embed_at_most: int | None = 64,
    progress: Progress = silently,
) -> Results:
    """Find the best `k`. Notes that have no vector yet get one first: `embed_at_most` of them, or with None, all."""
    _check(query, k, mode)
    terms = parse_query(query)
    facets = index.facets(status="active", project=project, source=source)
    notice = None
    if mode == "hybrid" and load_embedder(index.home) is None:
        mode = "bm25"
        notice = _NO_MODEL
    most = k + _SPARE_HITS
    together = phrase_scores(index, terms, facets, most)
    if not terms.words:
        scores = sign_scores(index, query.strip(), facets, most) if query.strip() else {}
    elif together and terms.quoted:
        scores = together
    elif mode == "bm25":
        scores = _led_by(together, word_scores(index, terms, facets, most))
    else:
        from hub.knowledge.hybrid import hybrid_scores

        by_words = word_scores(index, terms, facets, max(most, _CANDIDATES), thorough=True)
        scores, missing = hybrid_scores(index, query, terms, by_words, facets, embed_at_most, progress)
        scores = _led_by(together, scores)
        if missing:
            notice = f"{counted(missing, 'new note')} could be found by words alone, until embedded."
    best = list(top(scores, k + 1))
    hits = []
    for number, learning in index.numbered(best[:k]).items():
        title, snippet = marked_texts(index, terms, number, learning)
        hits.append(Hit(learning, scores[number], title, snippet))
    return Results(hits, mode, notice, more=len(best) > k)


def hit_rows(index: Index, hits: list[Hit]) -> list[dict[str, Any]]:
    """Return learning rows with `score`, a plain `snippet`, and the `[start, end]` of each match in it."""
    rows = index.rows([hit.learning for hit in hits])
    for row, hit in zip(rows, hits, strict=True):
        text = ""
        matches = []
        for piece, is_match in hit.snippet:
            if is_match:
                matches.append([len(text), len(text) + len(piece)])
            text += piece
        row.update(score=float(f"{hit.score:.4g}"), snippet=text, matches=matches)
    return rows


def _led_by(together: Scores, scores: Scores) -> Scores:
    """Rank the notes that have the query's words in a row above all that have them apart."""
    lead = max((score for number, score in scores.items() if number not in together), default=0)
    return scores | {number: lead * 1.01 + scores.get(number, 1e-9) for number in together}


def _check(query: str, k: int, mode: str) -> None:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise TooLarge("query_too_long", f"A query has at most {MAX_QUERY_CHARACTERS:,} characters.", "Shorten it.")
    if not 1 <= k <= MAX_HITS:
        raise Invalid("invalid_k", f"Cannot give {k} hits.", f"Ask for 1 to {MAX_HITS:,}.")
    if mode not in MODES:
        raise Invalid("invalid_mode", f"There is no search mode {mode!r}.", "Use hybrid or bm25.")
