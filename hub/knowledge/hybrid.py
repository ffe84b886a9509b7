"""Ranking by words and meaning together, in two steps.

First each note gets the cosine of its vector plus a share of its BM25 score. Scores are added, not ranks, so that one
strong match is not outvoted by two weak ones. Then the best few are read again token by token: each token of the query
meets its nearest in the note (late interaction), which sees a paraphrase that one averaged vector blurs.
"""

import json

import numpy as np

from hub.home.progress import Progress
from hub.knowledge.embedding import Embedder, load_embedder
from hub.knowledge.index import Index
from hub.knowledge.ranking import Scores, top
from hub.knowledge.vectors import NoteVectors, note_passages, note_vectors
from hub.knowledge.words import STOP_WORDS, Query

_LEAST_COSINE = 0.2  # below it, a note that shares no word with the query is no hit
_MOST_BY_MEANING = 1000
_TO_READ_AGAIN = 16
_SHARE_OF_SECOND_STEP = 0.55
_WEIGHT_OF_STOP_WORD = 0.1


def hybrid_scores(
    index: Index, text: str, query: Query, by_words: Scores, facets: str, at_most: int | None, progress: Progress
) -> tuple[Scores, int]:
    """Return the scores, and how many notes have no vector yet."""
    embedder = load_embedder(index.home)
    vectors = note_vectors(index, at_most=at_most, progress=progress)
    if embedder is None or vectors is None:
        return by_words, 0
    first = _first_step(query, by_words, _cosines(index, vectors, embedder, text, facets, by_words))
    passages = note_passages(index, "gist", list(top(first, _TO_READ_AGAIN)))
    second = _late_interaction(embedder, text, passages)
    share = _SHARE_OF_SECOND_STEP
    scores = {number: (1 - share) * score + share * second.get(number, 0) for number, score in first.items()}
    return scores, vectors.missing


def _first_step(query: Query, by_words: Scores, cosines: Scores) -> Scores:
    # A note with no vector yet is taken to be as near as the others that share a word with the query.
    known = [cosines[number] for number in by_words if number in cosines]
    usual = float(np.median(known)) if known else 0
    weight = _weight_of_words(query) / max(by_words.values(), default=1)
    scores = {}
    for number in by_words | cosines:
        scores[number] = max(0, cosines.get(number, usual)) + weight * by_words.get(number, 0)
    return scores


def _weight_of_words(query: Query) -> float:
    """Weigh words more in a short query: it means those very words, and gives the model little to go on."""
    if len(query.words) == 1:
        return 1.5
    return 0.75 if len(query.words) <= 3 else 0.25


def _cosines(index: Index, vectors: NoteVectors, embedder: Embedder, text: str, facets: str, also: Scores) -> Scores:
    """Return the cosines of the nearest notes that pass the filters, and of those in `also`."""
    (listed,) = index.query(f"SELECT group_concat(number) FROM notes WHERE facet IN ({facets})")[0]
    cosines = vectors.matrix @ embedder.embed([text])[0]
    passes = np.isin(vectors.numbers, json.loads(f"[{listed or ''}]"))
    near = np.flatnonzero(passes & (cosines >= _LEAST_COSINE))
    nearest = near[np.argsort(-cosines[near], kind="stable")[:_MOST_BY_MEANING]]
    rows = np.union1d(nearest, np.flatnonzero(np.isin(vectors.numbers, list(also))))
    return dict(zip(vectors.numbers[rows].tolist(), cosines[rows].tolist(), strict=True))


def _late_interaction(embedder: Embedder, text: str, passages: dict[int, str]) -> Scores:
    (tokens, asked), *notes = embedder.embed_tokens([text, *passages.values()])
    if not tokens:
        return {}
    weights = np.array([_weight_of_token(token) for token in tokens])
    scores = {}
    for number, (_, vectors) in zip(passages, notes, strict=True):
        nearest = (asked @ vectors.T).max(axis=1, initial=0)
        scores[number] = float(np.average(nearest, weights=weights))
    return scores


def _weight_of_token(token: str) -> float:
    return 1 if token[-1].isalnum() and token not in STOP_WORDS else _WEIGHT_OF_STOP_WORD
