"""Reads what a rule is for and what it is against: "use pnpm, not npm" is for pnpm and against npm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hub.language.lexicon import Sense, find_senses
from hub.language.numbers import Numbers, is_number, read_numbers
from hub.language.words import FILLERS, stem, tokens, word_set

_MOST_TOKENS = 120

_REFUSING_VERBS = word_set("skip skips omit disable disables ignore ignores exclude remove strip forbid ban")
_NEGATIONS = _REFUSING_VERBS | word_set("""
    never not no don't dont doesn't mustn't shouldn't can't cannot won't isn't aren't needn't avoid avoids stop
    nothing nobody none neither non
    nunca jamás não nao ningún evita evitar nie niemals nicht kein keine keinen jamais pas éviter mai niet nooit geen
    nigdy aldrig inte asla jangan никогда не нельзя 不 别 禁 勿
""")
_CONTRASTS = word_set("instead rather statt anstatt plutôt вместо")
_EXCEPTIONS = word_set("without unless until except sin sem ohne sans senza zonder без")
# These come after what they reject: "eval is banned".
_VERDICTS = word_set("""
    banned forbidden prohibited disallowed discouraged deprecated disabled off false unnecessary optional verboten
    omitted excluded ignored skipped removed stripped
""")
_APPROVALS = word_set("fine ok okay allowed acceptable permitted enable enabled true required mandatory")
_CLAUSE_ENDS = frozenset(",;:.!?()，。；：、—-") | word_set("but because since so otherwise")
_CIRCUMSTANCES = word_set("for in inside on when while during from at to into across between of that")
_CONDITIONS = word_set("when if whose whenever")
_NO_ORDER_AFTER = word_set("to had was were did")
_PAST = word_set("cut put ran wrote rewrote made kept left took built broke set did")
_ORDER = {"before": 1, "prior": 1, "then": 1, "after": -1}

_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W_]+")


@dataclass(frozen=True)
class Term:
    word: str
    stem: str
    stance: int  # 1 for, -1 against
    core: bool  # what the clause acts on, rather than where or when: "floats" in "never use floats for money"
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
    """Training also reads rules without the `lexicon`, so as to learn what to do with tools that it does not list."""
    words = tokens(text)[:_MOST_TOKENS]
    stems = [stem(word) for word in words]
    senses: list[set[Sense]] = [set() for _ in words]
    for positions, sense in find_senses(stems) if lexicon else ():
        for position in positions:
            senses[position].add(sense)
    stances, clauses = _stances(words)
    numbers = read_numbers(text, words, senses)
    terms: list[Term] = []
    banned: dict[str, int] = {}
    core, opened = True, False
    for n, word in enumerate(words):
        if not stances[n]:
            core, opened = True, False
        elif opened and word in _CIRCUMSTANCES:
            core = False
        elif word not in FILLERS and not is_number(word):
            previous, opened = words[n - 1] if n else "", True
            core = core and word not in _ORDER
            # "Use pnpm, not npm: npm writes a second lockfile" does not come round to npm in the end.
            stance = -1 if banned.get(stems[n], clauses[n]) < clauses[n] else stances[n]
            if stance < 0 and core and not any(term.stem == stems[n] for term in terms):
                banned[stems[n]] = clauses[n]
            terms.append(Term(word, stems[n], stance, core, clauses[n], previous, frozenset(senses[n])))
    opening = [term.stance for term in terms if term.clause == terms[0].clause]
    offers_another_way = not (_CONTRASTS | {"over", "without"}).isdisjoint(words[: len(opening) * 2 + 2])
    forbids = opening[:1] == [-1] or (-1 in opening and not offers_another_way)
    contrasts = not forbids and any(term.stance < 0 for term in terms)
    names = frozenset(name.casefold() for name in _NAME.findall(text))
    return ParsedRule(tuple(terms), tuple(words), numbers, names, forbids, contrasts, *_order(words, stems, clauses))


def _stances(words: Sequence[str]) -> tuple[list[int], list[int]]:
    """Each word's stance, which is 0 for those that only set it, and the number of its clause."""
    stances: list[int] = []
    clauses = []
    clause = start = 0
    stance = 1
    for n, word in enumerate(words):
        previous, following = words[n - 1] if n else "", words[n + 1] if n + 1 < len(words) else ""
        own = 0
        if word in _CLAUSE_ENDS:
            clause, start, stance = clause + 1, n + 1, 1
        elif _tells_of_a_mistake(words, n):
            stance = -1
        elif word in ("forget", "hesitate", "fail") and stance < 0 and following == "to":
            stance = 1
        elif word in _NEGATIONS and (previous in _NO_ORDER_AFTER or not _CONDITIONS.isdisjoint(words[start:n])):
            pass  # "when there are no results", "to avoid a lock" and "it had never run" forbid nothing
        elif word in _NEGATIONS or (word, previous) in (("off", "turn"), ("out", "leave")):
            stance = -stance if word in _REFUSING_VERBS or word == "off" else -1
        elif word in _CONTRASTS:
            stance = -1 if following in ("of", "than", "que") or word not in ("instead", "rather") else stance
        elif word in ("over", "to") and "prefer" in words[start : max(start, n - 1)]:
            stance = -1
        elif word in _EXCEPTIONS and (word != "until" or stance < 0):
            if stance < 0:  # "never merge without a review" is for merging, with one
                stances[start:] = map(abs, stances[start:])
            stance = -stance
        elif (word, following) in (("free", "of"), ("out", "of")) or (word == "outside" and stance < 0):
            stance = -stance
        elif word == "free" and previous and previous not in FILLERS and following != "to" and n > 1:
            stances[-1] *= -1  # "emoji-free"
        elif _rejects_what_precedes(word, previous, following, stance):
            stances[start:] = [-earlier for earlier in stances[start:]]
        elif word not in _APPROVALS:
            own = stance
        stances.append(own)
        clauses.append(clause)
    return stances, clauses


def _tells_of_a_mistake(words: Sequence[str], n: int) -> bool:
    """A sentence like "the agent tagged trunk again" is no wish for trunk."""
    return n > 1 and words[n - 2 : n] == ["the", "agent"] and (words[n].endswith("ed") or words[n] in _PAST)


def _rejects_what_precedes(word: str, previous: str, following: str, stance: int) -> bool:
    return (
        (word in _VERDICTS and previous not in ("sign", "branch", "one", "kick", "trade"))
        or (word in _APPROVALS and stance < 0 and previous in ("not", "never", "isn't", "aren't"))
        or (word, following) == ("な", "い")
    )


def _order(words: Sequence[str], stems: Sequence[str], clauses: Sequence[int]) -> tuple[frozenset[str], frozenset[str]]:
    for n, word in enumerate(words):
        if word in _ORDER:
            near = [m for m, other in enumerate(words) if other not in FILLERS and other not in _CLAUSE_ENDS]
            if word != "then":
                near = [m for m in near if clauses[m] == clauses[n]]
            left, right = frozenset(stems[m] for m in near if m < n), frozenset(stems[m] for m in near if m > n)
            left = left or frozenset(stems[m] for m in range(n, len(words)) if clauses[m] == clauses[n] + 1) - FILLERS
            return (left, right) if _ORDER[word] > 0 else (right, left)
    return frozenset(), frozenset()
