"""Ranking by words and meaning together."""

import json

import numpy as np

from hub.home.progress import Progress
from hub.knowledge.embedding import load_embedder
from hub.knowledge.index import Index
from hub.knowledge.ranking import Scores
from hub.knowledge.vectors import note_vectors
from hub.knowledge.words import Query


def hybrid_scores(
    index: Index, text: str, query: Query, by_words: Scores, facets: str, at_most: int | None, progress: Progress
) -> tuple[Scores, int]:
    """The scores, and how many notes have no vector yet."""
    embedder, vectors = load_embedder(index.home), note_vectors(index, at_most=at_most, progress=progress)
    if embedder is None or vectors is None:
        return by_words, 0
    (listed,) = index.query(f"SELECT group_concat(number) FROM notes WHERE facet IN ({facets})")[0]
    wanted = np.isin(vectors.numbers, json.loads(f"[{listed or ''}]"))
    cosines = dict(
        zip(
            vectors.numbers[wanted].tolist(), (vectors.matrix @ embedder.embed([text])[0])[wanted].tolist(), strict=True
        )
    )
    lead = max(by_words.values(), default=1)
    found = {*by_words, *(number for number, cosine in cosines.items() if cosine > 0.2)}
    return {n: cosines.get(n, 0) + 0.35 * by_words.get(n, 0) / lead for n in found}, vectors.missing
