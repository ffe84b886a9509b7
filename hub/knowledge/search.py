"""Search over the active learnings: by words (BM25), or by words and meaning together."""

from dataclasses import dataclass
from typing import Any

from hub.errors import Invalid, TooLarge
from hub.home.progress import Progress, silently
from hub.knowledge.index import Index, mending
from hub.knowledge.learning import Learning
from hub.knowledge.ranking import top, word_scores
from hub.knowledge.snippets import Marked, marked_texts
from hub.knowledge.words import MAX_QUERY_CHARACTERS, parse_query

MODES = ("hybrid", "bm25")
MAX_HITS = 1000
_CANDIDATES = 100
_NO_MODEL = "Searched by words alone: `chain model pull` fetches the model that also finds by meaning."


@dataclass(frozen=True)
class Hit:
    learning: Learning
    score: float
    title: Marked
    snippet: Marked


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    mode: str  # the one that really ran
    notice: str | None = None  # why it is less than was asked for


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
    """The best `k`. Notes that have no vector yet get one first: `embed_at_most` of them, or with None, all."""
    _check(query, k, mode)
    terms = parse_query(query)
    facets = index.facets(status="active", project=project, source=source)
    scores = word_scores(index, terms, facets, k if mode == "bm25" else max(k, _CANDIDATES))
    notice = None
    if mode == "hybrid":
        from hub.knowledge.embedding import load_embedder

        if load_embedder(index.home) is None:
            mode, notice = "bm25", _NO_MODEL
        elif terms.words and not (terms.quoted and scores):
            from hub.knowledge.hybrid import hybrid_scores

            scores, missing = hybrid_scores(index, query, terms, scores, facets, embed_at_most, progress)
            notice = (
                f"{missing:,} new notes were searched by words alone; they are not embedded yet." if missing else None
            )
    learnings = index.numbered(list(top(scores, k)))
    texts = marked_texts(index, terms, learnings)
    return Results([Hit(each, scores[number], *texts[number]) for number, each in learnings.items()], mode, notice)


def hit_rows(index: Index, hits: list[Hit]) -> list[dict[str, Any]]:
    """Learning rows with `score`, a plain `snippet`, and the `[start, end]` of each match in it."""
    rows = index.rows([hit.learning for hit in hits])
    for row, hit in zip(rows, hits, strict=True):
        text, matches = "", []
        for piece, is_match in hit.snippet:
            matches += [[len(text), len(text) + len(piece)]] if is_match else []
            text += piece
        row.update(score=float(f"{hit.score:.4g}"), snippet=text, matches=matches)
    return rows


def _check(query: str, k: int, mode: str) -> None:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise TooLarge("query_too_long", f"A query has at most {MAX_QUERY_CHARACTERS:,} characters.", "Shorten it.")
    if not 1 <= k <= MAX_HITS:
        raise Invalid("invalid_k", f"Cannot give {k} hits.", f"Ask for 1 to {MAX_HITS:,}.")
    if mode not in MODES:
        raise Invalid("invalid_mode", f"There is no search mode {mode!r}.", "Use hybrid or bm25.")
