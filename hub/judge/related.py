"""Finds the rules that a new one repeats or contradicts."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.text import folded
from hub.judge.comparison import load_comparer, on_subject, plain_verdict, verdict
from hub.judge.neighbours import find_neighbours
from hub.judge.pair_cues import Side, make_side, pair_cues
from hub.judge.scorer import Vectors
from hub.knowledge import queries
from hub.knowledge.embedding import WIDTH
from hub.knowledge.index import Index
from hub.knowledge.vectors import embed_cached, note_vectors
from hub.language.parsed_rule import ParsedRule, read_rule

MOST_RELATIONS = 5
# A large source that was never embedded must not hold up a run. What is left over is found by its words until a later
# run, or `chain reindex`, has got to it.
_MOST_OLD_TO_EMBED = 500
_RULES_A_STEP = 128
_RULES_KEPT_READ = 12_000

_Pair = tuple[int, int]  # the positions of a new rule and another


@dataclass(frozen=True)
class RuleText:
    id: str
    text: str
    project: str | None = None  # a linked project's id, another string for an unlinked one, None for hub-wide


@dataclass(frozen=True)
class Relation:
    id: str
    summary: str
    relation: str  # same, conflict or related
    score: float  # the probability that the two are the same or conflict
    project: str | None = None


def relate(
    home: Home, index: Index, new: Sequence[RuleText], others: Sequence[RuleText], progress: Progress = silently
) -> dict[str, list[Relation]]:
    """Find each new rule's relations among the active learnings, `others` and the rest of `new`.

    They are the best five that its project can see, then any in other projects that are the same.
    """
    if not new:
        return {}
    numbers, learnings = _active_learnings(index)
    rules = [*new, *others, *learnings]
    texts = [rule.text for rule in rules]
    whole = 2 * len(new)  # half of the work is embedding, and half comparing
    vectors = embed_cached(home, texts[: len(new)], lambda done, total: progress(len(new) * done // total, whole))
    if vectors is not None:
        vectors = np.concatenate([vectors, _old_vectors(home, index, others, numbers)])
    judge = _Judge(home, rules, vectors)
    neighbours = enumerate(find_neighbours(texts, [rule.project for rule in rules], vectors, len(new)))
    found: dict[str, list[Relation]] = {rule.id: [] for rule in new}
    while step := list(itertools.islice(neighbours, _RULES_A_STEP)):
        pairs: dict[_Pair, float] = {}
        for own, lags in step:
            pairs |= {(own, n): lag for n, lag in lags.items() if rules[n].id != rules[own].id}
        for (own, n), (relation, score) in judge.compare(pairs).items():
            other = rules[n]
            entry = Relation(other.id, other.text, relation, round(score, 3), other.project)
            found[rules[own].id].append(entry)
        progress(len(new) + step[-1][0] + 1, whole)
    return {rule.id: _best(rule, found[rule.id]) for rule in new}


def _best(rule: RuleText, relations: list[Relation]) -> list[Relation]:
    relations = sorted(relations, key=lambda each: (each.relation == "related", -each.score, each.id))
    seen = [each for each in relations if each.project in (None, rule.project)]
    elsewhere = [each for each in relations if each not in seen and each.relation == "same"]
    return seen[:MOST_RELATIONS] + elsewhere


def _active_learnings(index: Index) -> tuple[list[int], list[RuleText]]:
    rows = queries.active_summaries(index)
    return [row[0] for row in rows], [RuleText(*row[1:]) for row in rows]


def _old_vectors(home: Home, index: Index, others: Sequence[RuleText], numbers: Sequence[int]) -> Vectors:
    """Return the vectors of `others`, then of the numbered notes. One not yet embedded is zero."""
    vectors = np.zeros((len(others) + len(numbers), WIDTH), np.float32)
    known = embed_cached(home, [rule.text for rule in others], limit=_MOST_OLD_TO_EMBED)
    if known is not None:
        vectors[: len(others)] = known
    if notes := note_vectors(index, view="rule", at_most=_MOST_OLD_TO_EMBED):
        _, ours, theirs = np.intersect1d(numbers, notes.numbers, assume_unique=True, return_indices=True)
        vectors[len(others) + ours] = notes.matrix[theirs]
    return vectors


class _Judge:
    """Compares rules by their positions, reading and embedding only those that it is asked about."""

    def __init__(self, home: Home, rules: Sequence[RuleText], vectors: Vectors | None) -> None:
        self._home = home
        self._vectors = vectors
        self._texts = [rule.text for rule in rules]
        self._projects = [rule.project for rule in rules]
        self._comparer = load_comparer("related-words" if vectors is None else "related")
        self._word_vectors: dict[str, Vectors] = {}
        self._reading = functools.lru_cache(_RULES_KEPT_READ)(self._read)
        self._side = functools.lru_cache(_RULES_KEPT_READ)(self._make_side)

    def compare(self, lags: dict[_Pair, float]) -> dict[_Pair, tuple[str, float]]:
        """Return the relation and score of each pair that has one."""
        found, unsure = self._settle_by_words(lags)
        self._embed({position for pair in unsure for position in pair})
        cues = [pair_cues(*map(self._side, pair)) | {"lag": lags[pair]} for pair in unsure]
        scored = dict(zip(unsure, self._comparer.probabilities(cues).tolist(), strict=True))
        on_the_subject = {pair: on_subject(chances) for pair, chances in scored.items()}
        best = self._best_seen(dict.fromkeys(found, 1.0) | on_the_subject)
        for (pair, chances), its_cues in zip(scored.items(), cues, strict=True):
            if relation := verdict(chances, best[pair[0]], self._comparer.bars, its_cues):
                found[pair] = relation, chances[0] + chances[1]
        return found

    def _settle_by_words(self, pairs: Iterable[_Pair]) -> tuple[dict[_Pair, tuple[str, float]], list[_Pair]]:
        """Return the relations that the words leave in no doubt, and the pairs that need a score."""
        found = {}
        unsure = []
        for pair in pairs:
            a, b = map(self._reading, pair)
            one, other = (folded(self._texts[n]).rstrip(".") for n in pair)
            plain = "same" if one == other else plain_verdict(a, b)
            if plain in ("same", "conflict"):
                found[pair] = plain, 1.0
            elif plain is None and a.terms and b.terms:
                unsure.append(pair)
        return found, unsure

    def _best_seen(self, scores: dict[_Pair, float]) -> dict[int, float]:
        """Return each new rule's highest score with a rule that its project can see."""
        best: dict[int, float] = defaultdict(float)
        for (own, other), score in scores.items():
            if self._projects[other] in (None, self._projects[own]):
                best[own] = max(best[own], score)
        return best

    def _embed(self, positions: set[int]) -> None:
        if self._vectors is None:
            return
        late = [n for n in positions if not self._vectors[n].any()]
        words = list({term.word for n in positions for term in self._reading(n).terms} - self._word_vectors.keys())
        texts = [self._texts[n] for n in late] + words
        vectors = embed_cached(self._home, texts)
        if vectors is None:  # the cache outlived a model that no longer loads
            self._vectors = None
            self._comparer = load_comparer("related-words")
            self._side.cache_clear()
        else:
            self._vectors[late] = vectors[: len(late)]
            self._word_vectors.update(zip(words, vectors[len(late) :], strict=True))

    def _read(self, position: int) -> ParsedRule:
        return read_rule(self._texts[position])

    def _make_side(self, position: int) -> Side:
        vector = None if self._vectors is None else self._vectors[position]
        return make_side(self._reading(position), self._comparer.common, vector, self._word_vectors)
