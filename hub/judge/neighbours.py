"""Picks the few rules that are worth comparing with a new one, by meaning and by rare words."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from hub.judge.scorer import Vectors
from hub.language.lexicon import find_senses
from hub.language.words import FILLERS, stem, tokens

_BY_MEANING, _BY_WORDS, _BY_WORDS_ALONE, _ELSEWHERE = 4, 2, 5, 3
_LEAST_MEANING, _LEAST_WORDS = 0.3, 0.15
_LEAST_ELSEWHERE = 0.6  # in other projects only a duplicate matters
_MOST_HOLDERS = 2000  # a rule's commoner words are not looked up if that would lead to more rules than this
_ROWS_A_STEP = 256

Positions = NDArray[np.intp]


def find_neighbours(
    texts: Sequence[str], projects: Sequence[str | None], vectors: Vectors | None, count: int
) -> Iterator[dict[int, float]]:
    """Yield the neighbours of each of the first `count` texts: how far each lags behind the nearest.

    A row of `vectors` may be zero: that text is then found by its words alone.
    """
    words = _WordIndex(texts)
    codes = {project: code for code, project in enumerate(dict.fromkeys([None, *projects]))}
    owners = np.array([codes[project] for project in projects])
    for start in range(0, count, _ROWS_A_STEP):
        stop = min(count, start + _ROWS_A_STEP)
        table = None if vectors is None else vectors[start:stop] @ vectors.T
        for own in range(start, stop):
            searches = [(*words.search(own), _BY_WORDS_ALONE if table is None else _BY_WORDS)]
            if table is not None:
                close = np.flatnonzero(table[own - start] >= _LEAST_MEANING)
                searches.append((close, table[own - start, close], _BY_MEANING))
            found: list[int] = []
            for numbers, scores, most in searches:
                seen = (owners[numbers] == 0) | (owners[numbers] == owners[own])
                found += _best(numbers, scores, seen & (numbers != own), most)
                found += _best(numbers, scores, ~seen & (scores >= _LEAST_ELSEWHERE), _ELSEWHERE)
            # The last search is the better one.
            nearest = float(scores[seen & (numbers != own)].max(initial=0))
            lags: dict[int, float] = {}
            for number in found:
                if vectors is None:
                    lags[number] = max(0.0, nearest - float(scores[np.searchsorted(numbers, number)]))
                elif vectors[number].any():
                    lags[number] = max(0.0, nearest - float(vectors[own] @ vectors[number]))
                else:
                    lags[number] = 0.0
            yield lags


def _best(numbers: Positions, scores: Vectors, wanted: NDArray[np.bool_], most: int) -> list[int]:
    numbers, scores = numbers[wanted], scores[wanted]
    if len(numbers) > most:
        numbers = numbers[np.argpartition(-scores, most)[:most]]
    return list(numbers.tolist())


class _WordIndex:
    """Cosine similarity of texts as sets of words, weighted by rarity."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._keys = [list(dict.fromkeys(key for word in tokens(text) for key in _keys(word))) for text in texts]
        holders = defaultdict(list)
        for number, keys in enumerate(self._keys):
            for key in keys:
                holders[key].append(number)
        self._holders = holders
        self._arrays: dict[str, Positions] = {}
        self._weights = {key: math.log(1 + (len(texts) + 50) / len(held)) for key, held in holders.items()}
        self._sizes = np.sqrt([sum(map(self._weights.__getitem__, keys)) for keys in self._keys])

    def search(self, own: int) -> tuple[Positions, Vectors]:
        """Return the texts that are like this one, in order of position, and their scores."""
        keys: list[str] = []
        reached = 0
        for key in sorted(self._keys[own], key=self._weights.__getitem__, reverse=True):
            if not keys or reached + len(self._holders[key]) <= _MOST_HOLDERS:
                keys.append(key)
                reached += len(self._holders[key])
        if not keys:
            return np.empty(0, np.intp), np.empty(0, np.float32)
        self._arrays |= {key: np.array(self._holders[key]) for key in keys if key not in self._arrays}
        weights = [self._weights[key] for key in keys]
        held = [self._arrays[key] for key in keys]
        totals = np.bincount(np.concatenate(held), np.repeat(weights, [len(each) for each in held]))
        numbers = np.flatnonzero(totals)
        scores = totals[numbers] / (self._sizes[numbers] * math.sqrt(sum(weights)))
        return numbers[scores >= _LEAST_WORDS], scores[scores >= _LEAST_WORDS].astype(np.float32)


@functools.lru_cache(maxsize=50_000)
def _keys(word: str) -> tuple[str, ...]:
    """Return a word's stem, and its families in the lexicon, so that "use pnpm" leads to "use yarn"."""
    if word in FILLERS or not word[0].isalnum():
        return ()
    root = stem(word)
    return (root, *(f"#{sense.family}" for _, sense in find_senses([root]) if sense.kind in ("rivals", "synonyms")))
