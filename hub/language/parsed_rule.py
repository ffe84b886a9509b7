"""Parses a rule into the terms, numbers and order of steps that the judgements compare."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from hub.language.lexicon import Sense, find_senses
from hub.language.numbers import Numbers, is_number, read_numbers
from hub.language.stance import AGAINST, CLAUSE_ENDS, CONTRASTS, word_stances
from hub.language.words import FILLERS, neighbours, stem, tokens, word_set

_MOST_TOKENS = 120
_CIRCUMSTANCES = word_set("for in inside on when while during from at to into across between of that")
_ORDER_WORDS = word_set("before prior then after")
_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W_]+")


@dataclass(frozen=True)
class Term:
    word: str
    stem: str
    stance: int  # FOR or AGAINST
    core: bool  # what the clause acts on, not where or when: "floats" in "never use floats for money"
    clause: int
    after: str  # the word before it
    senses: frozenset[Sense]


@dataclass(frozen=True)
class ParsedRule:
    terms: tuple[Term, ...]
    words: tuple[str, ...]
    numbers: Numbers
    names: frozenset[str]  # words written with a capital, other than to open a sentence
    forbids: bool  # its first clause is a prohibition
    contrasts: bool  # it names what not to do beside what to do
    earlier: frozenset[str]  # the stems on either side of "before" or "after"
    later: frozenset[str]


def read_rule(text: str, *, lexicon: bool = True) -> ParsedRule:
    """Parse a rule. Training also does so without the `lexicon`, to learn about tools that it lacks."""
    words = tokens(text)[:_MOST_TOKENS]
    senses: list[set[Sense]] = [set() for _ in words]
    if lexicon:
        for positions, sense in find_senses([stem(word) for word in words]):
            for position in positions:
                senses[position].add(sense)
    clauses = list(accumulate(int(word in CLAUSE_ENDS) for word in words))
    terms = _terms(words, clauses, senses)
    forbids = _opens_with_a_ban(words, terms)
    earlier, later = _order(words, clauses)
    return ParsedRule(
        terms=tuple(terms),
        words=tuple(words),
        numbers=read_numbers(text, words, senses),
        names=frozenset(name.casefold() for name in _NAME.findall(text)),
        forbids=forbids,
        contrasts=not forbids and any(term.stance == AGAINST for term in terms),
        earlier=earlier,
        later=later,
    )


def _terms(words: Sequence[str], clauses: Sequence[int], senses: Sequence[set[Sense]]) -> list[Term]:
    stances = word_stances(words)
    terms = []
    first_uses: dict[str, Term] = {}
    core = True
    opened = False
    for n, word in enumerate(words):
        if not stances[n]:
            core = True
            opened = False
        elif opened and word in _CIRCUMSTANCES:
            core = False
        elif word not in FILLERS and not is_number(word):
            opened = True
            core = core and word not in _ORDER_WORDS
            root = stem(word)
            stance = AGAINST if _was_banned(first_uses.get(root), clauses[n]) else stances[n]
            previous, _ = neighbours(words, n)
            term = Term(word, root, stance, core, clauses[n], previous, frozenset(senses[n]))
            first_uses.setdefault(root, term)
            terms.append(term)
    return terms


def _was_banned(first_use: Term | None, clause: int) -> bool:
    """Return whether an earlier clause banned the word.

    "Use pnpm, not npm: npm writes a second lockfile" does not come round to npm in the end.
    """
    if first_use is None:
        return False
    return first_use.stance == AGAINST and first_use.core and first_use.clause < clause


def _opens_with_a_ban(words: Sequence[str], terms: Sequence[Term]) -> bool:
    opening = [term.stance for term in terms if term.clause == terms[0].clause]
    if AGAINST not in opening:
        return False
    first_words = words[: len(opening) * 2 + 2]
    offers_another_way = not (CONTRASTS | {"over", "without"}).isdisjoint(first_words)
    return opening[0] == AGAINST or not offers_another_way


def _order(words: Sequence[str], clauses: Sequence[int]) -> tuple[frozenset[str], frozenset[str]]:
    """Return the stems of the step that the rule puts first, and those of the step after it."""
    at = next((n for n, word in enumerate(words) if word in _ORDER_WORDS), None)
    if at is None:
        return frozenset(), frozenset()

    def stems_in(positions: range) -> frozenset[str]:
        near = [words[n] for n in positions if words[at] == "then" or clauses[n] == clauses[at]]
        return frozenset(map(stem, set(near) - FILLERS - CLAUSE_ENDS))

    left = stems_in(range(at))
    right = stems_in(range(at + 1, len(words)))
    if not left:  # "Before you push, run the tests."
        next_clause = [word for n, word in enumerate(words) if clauses[n] == clauses[at] + 1]
        left = frozenset(map(stem, next_clause)) - FILLERS
    return (right, left) if words[at] == "after" else (left, right)
