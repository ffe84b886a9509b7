"""The sentences of hand-written rules, and how many of a lesson's rare words each one has."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hub.judge.comparison import load_comparer
from hub.judge.scorer import Vectors
from hub.knowledge.on_file.rule import WrittenRule
from hub.knowledge.on_file.standing_alone import as_a_sentence
from hub.language.parsed_rule import ParsedRule, Term, read_rule
from hub.language.passages import sentences_of
from hub.language.words import content_words

_FOR_A_KINDRED_WORD = 0.8  # a rival, an opposite or a synonym, where the word itself counts 1
_RULES_ASSUMED = 20  # besides those on file, so that in a short file no word seems common


class Sentences:
    """Each rule as a whole, followed by its sentences if it has several. The lists have an item for each."""

    def __init__(self, rules: Sequence[WrittenRule]) -> None:
        self.texts: list[str] = []
        self.readings: list[ParsedRule] = []
        self.rules: list[int] = []  # the position of its rule
        self._rule_count = len(rules)
        self._sentences_with: dict[object, list[int]] = defaultdict(list)  # by stem, and by family in the lexicon
        self._rules_with: dict[str, set[int]] = defaultdict(set)
        self._rules_under: dict[str, list[int]] = defaultdict(list)  # by the stems of their headings
        wholes = []
        for position, rule in enumerate(rules):
            whole = len(self.texts)
            worded = as_a_sentence(rule)
            for text in dict.fromkeys([worded, *sentences_of(worded)]):
                self._add(position, text)
            wholes += [whole] * (len(self.texts) - whole)
            for stem in content_words(rule.heading):
                self._rules_under[stem].append(position)
        self.wholes = np.array(wholes, np.intp)  # where its whole rule is in these lists

    def shared_words(self, lesson: ParsedRule) -> Vectors:
        """Return the share of the lesson's words that each has. One elsewhere in its rule or heading counts half."""
        common = load_comparer("related-words").common
        shares = np.zeros(len(self.texts), np.float32)
        rules = np.array(self.rules)
        total = 0.0
        for term in {term.stem: term for term in lesson.terms}.values():
            holders = self._rules_with.get(term.stem, set())
            weight = common.get(term.stem, 1.0) * math.log((self._rule_count + _RULES_ASSUMED) / (len(holders) + 1))
            own = np.zeros(len(self.texts), np.float32)
            for family in _families(term):
                own[self._sentences_with.get(family, [])] = _FOR_A_KINDRED_WORD
            own[self._sentences_with.get(term.stem, [])] = 1
            around = np.zeros(self._rule_count, np.float32)
            around[[*holders, *self._rules_under.get(term.stem, [])]] = 1
            shares += weight * (own + np.maximum(own, around[rules])) / 2
            total += weight
        return shares / total

    def _add(self, position: int, text: str) -> None:
        reading = read_rule(text)
        if not reading.terms:
            return
        for term in reading.terms:
            self._rules_with[term.stem].add(position)
            for key in (term.stem, *_families(term)):
                self._sentences_with[key].append(len(self.texts))
        self.texts.append(text)
        self.readings.append(reading)
        self.rules.append(position)


def _families(term: Term) -> list[int]:
    return [sense.family for sense in term.senses if sense.kind != "subjects"]
