"""Finds, offline, the hand-written rules that say what a new lesson says, or the opposite.

People write paragraphs, with reasons and exceptions, and the trained comparison knows single rules. So a lesson is set
against each sentence, lines are chosen by meaning and rare words, and the comparison only helps to name the relation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hub.home.paths import Home
from hub.home.text import folded
from hub.judge.comparison import CLASHES, DENIALS, load_comparer, plain_verdict
from hub.judge.on_file_sentences import Sentences
from hub.judge.pair_cues import make_side, pair_cues
from hub.judge.scorer import Cues, Vectors
from hub.knowledge.on_file.rule import WrittenRule
from hub.knowledge.vectors import embed_cached
from hub.language.parsed_rule import ParsedRule, read_rule
from hub.language.stance import AGAINST

MOST_LINES = 3
_SENTENCES_TO_COMPARE = 8
_MOST_TO_EMBED = 2000  # in one run; the rest are found by their words until a later run has got to them
_FAR_BEHIND_THE_BEST = 0.3
_FOR_AN_ORDER = 0.05  # over a statement that only describes
_LEAST_FOR_RIVALS, _LEAST_CONFLICT, _LEAST_SAME = 0.45, 0.6, 0.7  # probabilities
_MOST_OPPOSED = 0.15  # of the words of two rules that are called the same
_TERMS_OF_A_SHORT_RULE = 7


@dataclass(frozen=True)
class Match:
    position: int  # of the rule
    relation: str  # same, conflict or related
    score: float
    is_certain: bool = False  # the words leave no doubt


@dataclass(frozen=True)
class _Scale:
    """A score is nearness in meaning, plus these shares of the words in common and of the comparison's probability."""

    weights: str
    words: float
    comparison: float
    to_show: float
    to_name: float  # as `same` or `conflict`


_WITH_MEANING = _Scale("related", words=0.6, comparison=0.15, to_show=0.77, to_name=0.82)
_WORDS_ALONE = _Scale("related-words", words=1.0, comparison=0.3, to_show=0.55, to_name=0.75)
# The comparison is English, and where each character stands as a word any two texts share some.
_OTHER_SCRIPTS = _Scale("related-words", words=1.0, comparison=0.3, to_show=0.62, to_name=math.inf)


@dataclass(frozen=True)
class _Lesson:
    text: str
    reading: ParsedRule
    vector: Vectors | None


def match_lines(home: Home, lessons: Sequence[str], rules: Sequence[WrittenRule]) -> list[list[Match]]:
    """Return the few rules to show for each lesson, best first."""
    vectors = embed_cached(home, lessons)
    matcher = _Matcher(home, rules)
    found = []
    for n, text in enumerate(lessons):
        vector = vectors[n] if vectors is not None and _is_in_latin_letters(text) else None
        found.append(matcher.match(_Lesson(text, read_rule(text), vector)))
    return found


def _is_in_latin_letters(text: str) -> bool:
    """Return whether the embedding model can read it: to that, all texts in another script are alike."""
    return 2 * sum(map(str.isascii, text)) > len(text) + text.count(" ")


def _scale_for(lesson: _Lesson) -> _Scale:
    if lesson.vector is not None:
        return _WITH_MEANING
    return _WORDS_ALONE if _is_in_latin_letters(lesson.text) else _OTHER_SCRIPTS


class _Matcher:
    def __init__(self, home: Home, rules: Sequence[WrittenRule]) -> None:
        self._home = home
        self._rules = rules
        self._sentences = Sentences(rules)
        self._vectors = embed_cached(home, self._sentences.texts, limit=_MOST_TO_EMBED)
        self._word_vectors: dict[str, Vectors] = {}

    def match(self, lesson: _Lesson) -> list[Match]:
        if not lesson.reading.terms or not self._sentences.texts:
            return []
        scale = _scale_for(lesson)
        shared = scale.words * self._sentences.shared_words(lesson.reading)
        nearest = np.argsort(-shared - self._meaning(lesson), kind="stable")[:_SENTENCES_TO_COMPARE].tolist()
        if lesson.vector is not None and not self._embed(lesson, nearest):
            return self.match(replace(lesson, vector=None))
        meaning = self._meaning(lesson)
        matches = []
        for n in nearest:
            lag = float(meaning.max() - meaning[n])
            if match := self._compare(lesson, n, float(shared[n] + meaning[n]), lag, scale):
                matches.append(match)
        return _to_show(matches, scale)

    def _meaning(self, lesson: _Lesson) -> Vectors:
        """Return how near each sentence is, by itself and with the rest of its rule."""
        if lesson.vector is None or self._vectors is None:
            return np.zeros(len(self._sentences.texts), np.float32)
        cosines = self._vectors @ lesson.vector
        return ((cosines + cosines[self._sentences.wholes]) / 2).astype(np.float32)

    def _embed(self, lesson: _Lesson, nearest: list[int]) -> bool:
        """Embed what comparing needs. Return False if the model, whose vectors were cached, no longer loads."""
        if self._vectors is None:
            return False
        readings = [lesson.reading, *(self._sentences.readings[n] for n in nearest)]
        words = list({term.word for reading in readings for term in reading.terms} - self._word_vectors.keys())
        wanted = {*nearest, *self._sentences.wholes[nearest].tolist()}
        late = [n for n in wanted if not self._vectors[n].any()]
        vectors = embed_cached(self._home, [self._sentences.texts[n] for n in late] + words)
        if vectors is None:
            return False
        self._vectors[late] = vectors[: len(late)]
        self._word_vectors.update(zip(words, vectors[len(late) :], strict=True))
        return True

    def _compare(self, lesson: _Lesson, n: int, nearness: float, lag: float, scale: _Scale) -> Match | None:
        position = self._sentences.rules[n]
        theirs = self._sentences.readings[n]
        is_verbatim = folded(lesson.text).rstrip(".") == folded(self._sentences.texts[n]).rstrip(".")
        plain = "same" if is_verbatim else plain_verdict(lesson.reading, theirs)
        if plain == "compatible":
            return None
        if plain:
            return Match(position, plain, nearness + scale.comparison, is_certain=True)
        comparer = load_comparer(scale.weights)
        vector = None if lesson.vector is None or self._vectors is None else self._vectors[n]
        own = make_side(lesson.reading, comparer.common, lesson.vector, self._word_vectors)
        cues = pair_cues(own, make_side(theirs, comparer.common, vector, self._word_vectors)) | {"lag": lag}
        same, conflict, *_ = comparer.probabilities([cues])[0].tolist()
        is_order = self._rules[position].is_rule
        score = nearness + scale.comparison * (same + conflict) + _FOR_AN_ORDER * is_order
        if _are_short(lesson.reading, theirs) and cues["rivals_clash"] and conflict >= _LEAST_FOR_RIVALS:
            # "Install with yarn" has no word in common with "use pnpm".
            return Match(position, "conflict", max(score, scale.to_show))
        relation = _relation(lesson.reading, theirs, cues, same, conflict)
        is_no_copy = relation == "same" and not is_order  # of a line that only describes
        return Match(position, "related" if is_no_copy or score < scale.to_name else relation, score)


def _relation(lesson: ParsedRule, rule: ParsedRule, cues: Cues, same: float, conflict: float) -> str:
    clashes = any(cues[name] for name in CLASHES)
    denies = any(cues[name] for name in DENIALS)
    differs = clashes or denies or cues["most_opposed"] > _MOST_OPPOSED
    says_enough = min(len(lesson.terms), len(rule.terms)) > 1  # "Be brief" is near to much, and repeats little
    if same >= _LEAST_SAME and says_enough and not differs and not _only_uses(lesson, rule):
        return "same"
    if conflict >= _LEAST_CONFLICT and (clashes or (denies and _is_plain(lesson, rule))):
        return "conflict"
    return "related"


def _only_uses(lesson: ParsedRule, rule: ParsedRule) -> bool:
    """Return whether the line names nothing that the lesson bans, and is mostly about something else.

    "Start the app with `pnpm dev`" agrees with "use pnpm, never npm", and does not say it.
    """
    banned = {term.stem for term in lesson.terms if term.stance == AGAINST}
    stems = {term.stem for term in rule.terms}
    foreign = stems - {term.stem for term in lesson.terms}
    return bool(banned) and banned.isdisjoint(stems) and 2 * len(foreign) > len(stems)


def _is_plain(lesson: ParsedRule, rule: ParsedRule) -> bool:
    """Return whether it is clear what the lesson is against.

    It is not in a long one with a "not" of its own, nor where a word is on both sides: "`dev-main`, not `main`".
    """
    banned = {term.stem for term in lesson.terms if term.stance == AGAINST}
    wished = {term.stem for term in lesson.terms if term.stance != AGAINST}
    return not banned or (_are_short(lesson, rule) and banned.isdisjoint(wished))


def _are_short(lesson: ParsedRule, rule: ParsedRule) -> bool:
    """Return whether both are like the rules that the comparison was trained on."""
    return max(len(lesson.terms), len(rule.terms)) <= _TERMS_OF_A_SHORT_RULE


def _to_show(matches: list[Match], scale: _Scale) -> list[Match]:
    """Keep each rule's best sentence. Only the best rule is named on a guess, with any that ties with it."""
    matches = sorted(matches, key=lambda match: (not match.is_certain, -match.score))
    shown: dict[int, Match] = {}
    for match in matches:
        behind = matches[0].score - match.score
        if match.is_certain or (match.score >= scale.to_show and behind <= _FAR_BEHIND_THE_BEST):
            keeps_name = match.is_certain or behind <= 0
            shown.setdefault(match.position, match if keeps_name else replace(match, relation="related"))
    return list(shown.values())[:MOST_LINES]
