"""Finds the rules whose words alone show that they repeat or contradict each other.

The trained comparison is not asked. It ranks a few neighbours of one lesson well, but the rules of one file are all
neighbours, and it would see conflicts in every list.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from hub.home.text import folded
from hub.judge.comparison import plain_verdict
from hub.knowledge.on_file.cues import gives_order, is_firm
from hub.language.parsed_rule import ParsedRule, Term, read_rule
from hub.language.stance import AGAINST, CONTRASTS, FOR, has_condition
from hub.language.words import stem, word_set

_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;] +|[。！？；]")
_REASON = re.compile(r",? (?:because|since|so that|so it|as it|to avoid|to keep) .*| [—–] .*| \([^()]*\)")
_EXCEPTION = re.compile(r"(?i)\b(?:except|exception|overrides?|otherwise|for now|or|either|both|may|can)\b")
_MEMBER = re.compile(r"`((\w+)\.\w+)")
_LONGEST = 200  # characters of a sentence that makes one claim
_MOST_ALIKE = 200  # a word that more sentences share tells nothing about two of them
_MOST_EXTRA = 2  # words by which one of two claims about the same thing may be longer
# Beside the name of a tool, these add nothing to it.
_IDLE_WORDS = word_set("run install write add manage management package dependency project repo code command")
_IDLE = frozenset(map(stem, _IDLE_WORDS))


@dataclass(frozen=True)
class _Claim:
    number: int  # of its rule
    text: str
    parsed: ParsedRule

    def stems(self, stance: int) -> set[str]:
        return {_meaning(term) for term in self.parsed.terms if term.stance == stance}

    def choices(self) -> dict[int, set[int]]:
        """Return the options that it is for, by their family of rivals or opposites."""
        chosen = defaultdict(set)
        for term in self.parsed.terms:
            for sense in term.senses:
                if term.stance == FOR and sense.kind in ("rivals", "opposites"):
                    chosen[sense.family].add(sense.option)
        return chosen

    def besides(self, family: int) -> set[str]:
        others = (term for term in self.parsed.terms if all(sense.family != family for sense in term.senses))
        return {_meaning(term) for term in others if term.stance == FOR and term.stem not in _IDLE}

    def subject(self) -> set[str]:
        """Return what a ban is said of: "liveness probes" in "liveness probes must not check the database"."""
        if not CONTRASTS.isdisjoint(self.parsed.words):
            return set()
        clauses = {term.clause for term in self.parsed.terms if term.stance == AGAINST}
        return {_meaning(term) for term in self.parsed.terms if term.stance == FOR and term.clause in clauses} - _IDLE


def repeats(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions of a text and of another that says nothing more than it, or than its first sentence."""
    saying = defaultdict(list)
    for number, text in enumerate(texts):
        parts = {_signature(part): part for part in (_sentences(text)[0], text)}
        for signature, part in parts.items():
            saying[signature].append((number, part))
    for number, text in enumerate(texts):
        for other, part in saying[_signature(text)][:_MOST_ALIKE]:
            has_exception = part != texts[other] and _EXCEPTION.search(texts[other])
            if other != number and not has_exception and _are_the_same(part, text):
                yield other, number


def clashes(texts: Sequence[str]) -> list[tuple[int, int]]:
    """Return the positions of each two texts that contradict each other."""
    sharing: defaultdict[str, list[_Claim]] = defaultdict(list)
    for number, text in enumerate(texts):
        for claim in _claims(number, text):
            for key in claim.stems(FOR) | claim.stems(AGAINST) | set(map(str, claim.choices())):
                sharing[key].append(claim)
    pairs = set()
    for claims in sharing.values():
        for one, other in combinations(claims if len(claims) <= _MOST_ALIKE else [], 2):
            is_comparable = abs(len(one.parsed.terms) - len(other.parsed.terms)) <= 2 * _MOST_EXTRA
            if one.number != other.number and is_comparable and _clash(one, other):
                pairs.add((one.number, other.number))
    return sorted(pairs)


def _sentences(text: str) -> list[str]:
    return [_REASON.sub("", sentence) for sentence in _SENTENCE_END.split(text) if sentence] or [text]


def _signature(text: str) -> object:
    terms = read_rule(text).terms if len(text) <= _LONGEST else ()
    return frozenset((term.stem, term.stance) for term in terms) or folded(text)


def _are_the_same(one: str, other: str) -> bool:
    return folded(one) == folded(other) or plain_verdict(read_rule(one), read_rule(other)) == "same"


def _claims(number: int, text: str) -> list[_Claim]:
    """Return a rule's first sentence, and its later bans. The other later ones explain, or lean on the first."""
    if re.search(r"(?i)\bexcept", text):
        return []
    first, *later = _sentences(text)
    is_a_title = len(first) < len(text) - 1 and not gives_order(first)
    said = ([] if is_a_title else [first]) + [sentence for sentence in later if is_firm(sentence)]
    claims = [_Claim(number, each, read_rule(each)) for each in said if len(each) <= _LONGEST]
    return [claim for claim in claims if claim.text == first or (claim.parsed.forbids and len(claim.parsed.terms) > 1)]


def _clash(one: _Claim, other: _Claim) -> bool:
    is_agreed = not one.stems(AGAINST).isdisjoint(other.stems(AGAINST))
    if is_agreed or has_condition(one.text) != has_condition(other.text):
        return False
    if verdict := plain_verdict(one.parsed, other.parsed):
        return verdict == "conflict"
    if _choose_differently(one, other):
        return True
    if one.parsed.numbers.values != other.parsed.numbers.values:
        return _set_differently(one, other)
    return _forbids(one, other) or _forbids(other, one)


def _forbids(ban: _Claim, order: _Claim) -> bool:
    """Return whether all that one is against is what the other asks for, with little besides."""
    banned = ban.stems(AGAINST) - ban.stems(FOR) - _IDLE  # a word on both sides is part of a longer name
    wanted = order.stems(FOR) - _IDLE
    if not banned or not wanted or order.parsed.forbids or _EXCEPTION.search(order.text):
        return False
    if any(stem(owner) in banned and name not in order.text for name, owner in _MEMBER.findall(ban.text)):
        return False  # to ban `time.sleep` is not to ban `time`
    if has_condition(ban.text):
        return banned == wanted
    acted_on = {_meaning(term) for term in ban.parsed.terms if term.core and term.stance == AGAINST} - _IDLE
    if "always" in order.parsed.words and wanted == acted_on and not ban.subject():
        return True
    asked_first = next(meaning for meaning in map(_meaning, order.parsed.terms) if meaning in wanted)
    offered = ban.stems(FOR) - ban.subject() - _IDLE
    is_obeyed = bool(offered) and offered <= wanted
    is_about_it = banned | ban.subject() <= wanted and (asked_first in banned or len(banned) > 1 or bool(offered))
    return is_about_it and len(wanted - banned - offered) <= _MOST_EXTRA and not is_obeyed


def _choose_differently(one: _Claim, other: _Claim) -> bool:
    """Recognise "use pnpm" and "use yarn", said of the same thing."""
    if _EXCEPTION.search(one.text) or _EXCEPTION.search(other.text):
        return False
    theirs = other.choices()
    differing = [family for family, ours in one.choices().items() if family in theirs and not ours & theirs[family]]
    return len(differing) == 1 and _is_one_matter(one.besides(differing[0]), other.besides(differing[0]))


def _set_differently(one: _Claim, other: _Claim) -> bool:
    """Recognise "80 characters" and "120 characters", said of the same thing."""
    ours, theirs = one.parsed.numbers, other.parsed.numbers
    has_one_each = len(ours.values) == len(theirs.values) == 1 and one.parsed.forbids == other.parsed.forbids
    stems = [{_meaning(term) for term in claim.parsed.terms} - _IDLE for claim in (one, other)]
    return has_one_each and not ours.units.isdisjoint(theirs.units) and _is_one_matter(*stems)


def _is_one_matter(ours: set[str], theirs: set[str]) -> bool:
    """Return whether the longer only adds a word or two. A rule that names no matter may have exceptions."""
    shorter, longer = sorted((ours, theirs), key=len)
    return shorter == longer or (bool(shorter) and shorter < longer and len(longer - shorter) <= _MOST_EXTRA)


def _meaning(term: Term) -> str:
    synonyms = sorted(sense.family for sense in term.senses if sense.kind == "synonyms")
    return f"#{synonyms[0]}" if synonyms and term.stem not in _IDLE else term.stem
