"""What is measured on a pair of rules. Every cue is the same whichever of the two comes first."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hub.judge.scorer import Vectors
from hub.language.parsed_rule import ParsedRule, Term
from hub.language.words import word_set

LONE_WORD = "word:"  # opens the name of the cue for a word that only one of the two rules has
_LONE_WORDS_IN_FULL = 12  # more share this weight, or two long rules would add up to a verdict by their length
# A word after one of these tends to be what the rule chooses; after one of the others, what it is about.
_BEFORE_CHOICE = word_set("use uses using with through via is are as prefer by from in to be not")
_BEFORE_SUBJECT = word_set("the for every each all a an of on") | {""}
_CHANCE = 0.35  # how near in meaning two unrelated words can be
_TONES = (
    ("permits", word_set("fine ok okay may can whatever allow allowed acceptable enough freely optional")),
    ("restricts", word_set("only restrict restricted exactly")),
    ("removes", word_set("remove delete drop strip clear reject block hide discard leave")),
    ("bypasses", word_set("directly straight immediately plain raw manually hand bare whole inline")),
    ("insists", word_set("always every all each must")),
)

_Choice = tuple[set[int], set[int]]  # the options of a family that a rule is for, and against


@dataclass(frozen=True)
class Meaning:
    whole: Vectors
    terms: Sequence[Vectors]  # of each word by itself
    wish: Vectors  # of the terms that the rule is for, together
    ban: Vectors  # of those that it is against


@dataclass(frozen=True)
class Side:
    """One rule, with all that can be worked out before its partner is known."""

    reading: ParsedRule
    weights: list[float]  # how much each term says: less for words that many rules have
    positions: Mapping[object, list[int]]  # of the terms with each stem or sense
    choices: Mapping[tuple[str, int], _Choice]  # by family
    trigrams: frozenset[str]
    undone: frozenset[str]  # the stems that a prefix negates: "compress" in "uncompressed"
    meaning: Meaning | None


def make_side(
    reading: ParsedRule, common: Mapping[str, float], vector: Vectors | None, word_vectors: Mapping[str, Vectors]
) -> Side:
    """Prepare a rule, which must have terms. Without `vector`, it is compared by words alone."""
    terms = reading.terms
    weights = [common.get(term.stem, 1.0) for term in terms]
    positions: dict[object, list[int]] = defaultdict(list)
    choices: dict[tuple[str, int], _Choice] = {}
    for n, term in enumerate(terms):
        for key in (term.stem, *term.senses):
            positions[key].append(n)
        for sense in term.senses:
            choices.setdefault((sense.kind, sense.family), (set(), set()))[term.stance < 0].add(sense.option)
    spelt = f" {' '.join(term.word for term in terms)} "
    trigrams = frozenset(spelt[n : n + 3] for n in range(len(spelt) - 2))
    undone = frozenset(_without_prefixes(terms) - positions.keys())
    meaning = None if vector is None else _meaning(terms, weights, vector, word_vectors)
    return Side(reading, weights, dict(positions), choices, trigrams, undone, meaning)


def _without_prefixes(terms: Sequence[Term]) -> set[str]:
    stems: set[str] = set()
    for prefix in ("un", "in", "im", "dis", "a"):
        stems.update(term.stem.removeprefix(prefix) for term in terms)
    return {stem for stem in stems if len(stem) > 3}


def _meaning(
    terms: Sequence[Term], weights: list[float], whole: Vectors, word_vectors: Mapping[str, Vectors]
) -> Meaning:
    each = [word_vectors[term.word] for term in terms]
    wished = [term.stance > 0 for term in terms]
    banned = [(term.stance < 0) * (1 if term.core else 0.4) for term in terms]
    shares = (np.array([wished, banned]) * weights).astype(np.float32)
    wish, ban = _unit(shares @ np.array(each))
    return Meaning(whole, each, wish, ban)


def pair_cues(a: Side, b: Side) -> dict[str, float]:
    one, two = a.reading, b.reading
    ours, theirs = one.numbers.values, two.numbers.values
    matches = _matches(a, b), _matches(b, a)
    views = _view(a, b, matches[0]), _view(b, a, matches[1])
    lone = set(one.words) ^ set(two.words)
    cues = {
        "spelling": _overlap(a.trigrams, b.trigrams),
        "same_last_term": float(one.terms[-1].stem == two.terms[-1].stem),
        "one_forbids": float(one.forbids != two.forbids),
        "both_forbid": float(one.forbids and two.forbids),
        "contrasts": (one.contrasts + two.contrasts) / 2,
        "same_values": float(bool(ours & theirs)),
        "other_values": float(bool(ours - theirs and theirs - ours)),
        "one_has_values": float(bool(ours) != bool(theirs)),
        "same_order": float(bool(one.earlier & two.earlier and one.later & two.later)),
        "other_order": float(bool(one.earlier & two.later and one.later & two.earlier)),
        "same_units": float(bool(one.numbers.units & two.numbers.units)),
        "swapped": _swapped(a, b),
        "undone": float(not (a.undone.isdisjoint(b.positions) and b.undone.isdisjoint(a.positions))),
        **{f"one_{name}": float(words.isdisjoint(one.words) != words.isdisjoint(two.words)) for name, words in _TONES},
        **_choice_cues(a, b),
        **{LONE_WORD + word: min(1.0, _LONE_WORDS_IN_FULL / len(lone)) for word in lone},
    }
    bare = views[0]["nothing_left"] * views[1]["nothing_left"]
    cues |= {f"only_{name}": bare * cues[name] for name in ("swapped", "other_values", "other_order")}
    if a.meaning and b.meaning:
        table = np.array(a.meaning.terms) @ np.array(b.meaning.terms).T
        rests = _rest(a, a.meaning, matches[0]), _rest(b, b.meaning, matches[1])
        views[0].update(_alignment(a, b, table, matches[0]), **_echoes(a.meaning, b.meaning, rests[0]))
        views[1].update(_alignment(b, a, table.T, matches[1]), **_echoes(b.meaning, a.meaning, rests[1]))
        cues["meaning"] = float(a.meaning.whole @ b.meaning.whole)
        cues["rests"] = float(rests[0] @ rests[1])
        cues["wishes"] = float(a.meaning.wish @ b.meaning.wish)
        cues["bans"] = float(a.meaning.ban @ b.meaning.ban)
    for name in views[0]:
        cues[f"least_{name}"], cues[f"most_{name}"] = sorted((views[0][name], views[1][name]))
    return cues


def _matches(own: Side, other: Side) -> list[int]:
    """Return for each term 1 if the other rule shares its stance, -1 if it opposes it, and else 0."""
    theirs = other.reading.terms
    found = []
    for term in own.reading.terms:
        positions = other.positions.get(term.stem) or [n for s in term.senses for n in other.positions.get(s, ())]
        found.append(max((term.stance * theirs[n].stance for n in positions), default=0))
    return found


def _view(own: Side, other: Side, matches: Sequence[int]) -> dict[str, float]:
    """Measure how much of one rule the other agrees with, opposes or leaves unanswered."""
    total = sum(own.weights)
    agreed = opposed = rejected = rejected_opposed = answered = left = 0.0
    by_clause: dict[int, list[float]] = defaultdict(lambda: [0.0, 0.0])
    unmatched: list[Term] = []
    rare_left = False
    for term, weight, match in zip(own.reading.terms, own.weights, matches, strict=True):
        agreed += weight * (match > 0)
        opposed += weight * (match < 0)
        rejected += weight * (term.stance < 0)
        rejected_opposed += weight * (term.stance < 0 and match < 0)
        has_rival = not match and _has_rival(term, other)
        answered += weight * has_rival
        by_clause[term.clause][0] += weight * bool(match or has_rival)
        by_clause[term.clause][1] += weight
        if not match and not has_rival:
            left += weight
            rare_left |= weight == 1
            unmatched.append(term)
    return {
        **_ban_cues(own.reading.terms, matches),
        "shared": (agreed + opposed) / total,
        "shared_weight": min(agreed + opposed, 4) / 2,
        "agreed": agreed / total,
        "opposed": opposed / total,
        "opposed_weight": min(opposed, 2),
        "rejected_opposed": rejected_opposed / rejected if rejected else 0.0,
        "accounted": (agreed + opposed + answered) / total,
        "best_clause": max(found / max(weight, 1.5) for found, weight in by_clause.values()),
        "left": min(left, 5) / 2,
        "nothing_left": float(not unmatched),
        "rare_left": float(rare_left),
        **_leftover_cues(own.reading, unmatched),
    }


def _has_rival(term: Term, other: Side) -> bool:
    return any(sense.kind != "subjects" and (sense.kind, sense.family) in other.choices for sense in term.senses)


def _ban_cues(terms: Sequence[Term], matches: Sequence[int]) -> dict[str, float]:
    banned = [match for term, match in zip(terms, matches, strict=True) if term.stance < 0 and term.core]
    count = max(len(banned), 1)
    return {
        "ban_opposed": banned.count(-1) / count,
        "ban_agreed": banned.count(1) / count,
        "ban_unmatched": banned.count(0) / count,
        "ban_broken": float(set(banned) == {-1}),
    }


def _leftover_cues(rule: ParsedRule, unmatched: list[Term]) -> dict[str, float]:
    return {
        "first_left": float(bool(unmatched) and unmatched[0] is rule.terms[0]),
        "last_left": float(bool(unmatched) and unmatched[-1] is rule.terms[-1]),
        "named_left": float(any(term.word in rule.names for term in unmatched)),
        "choice_left": float(any(term.after in _BEFORE_CHOICE for term in unmatched)),
        "subject_left": float(any(term.after in _BEFORE_SUBJECT for term in unmatched)),
        "tool_left": float(any(sense.kind == "rivals" for term in unmatched for sense in term.senses)),
    }


def _swapped(a: Side, b: Side) -> float:
    """Return whether terms trade places around one that stays: "a overrides b", "b overrides a"."""
    order = [b.positions[term.stem][0] for term in a.reading.terms if len(b.positions.get(term.stem, ())) == 1]
    order = order[:8]
    return float(any(x > y > z for x, y, z in itertools.combinations(order, 3)))


def _choice_cues(a: Side, b: Side) -> dict[str, float]:
    cues = {f"{kind}_{how}": 0.0 for kind in ("rivals", "opposites") for how in ("agree", "clash", "deny", "imply")}
    cues |= {"subjects_agree": 0.0, "subjects_clash": 0.0}
    for family in a.choices.keys() & b.choices.keys():
        kind, _ = family
        ours = a.choices[family]
        theirs = b.choices[family]
        if kind == "subjects":
            shared = set.union(*ours) & set.union(*theirs)
            cues["subjects_agree" if shared else "subjects_clash"] = 1.0
        elif kind != "synonyms":
            cues[f"{kind}_{_how_choices_meet(ours, theirs)}"] = 1.0
    return cues


def _how_choices_meet(ours: _Choice, theirs: _Choice) -> str:
    for_a, against_a = ours
    for_b, against_b = theirs
    if (for_a - against_a) & against_b or (for_b - against_b) & against_a:
        return "deny"
    if for_a & for_b or against_a & against_b:
        return "agree"
    return "clash" if for_a and for_b else "imply"


def _alignment(own: Side, other: Side, table: Vectors, matches: Sequence[int]) -> dict[str, float]:
    """Set each word against the one in the other rule that is nearest in meaning."""
    terms, theirs, total = own.reading.terms, other.reading.terms, sum(own.weights)
    near = [1.0 if match else value for match, value in zip(matches, table.max(axis=1).tolist(), strict=True)]
    nearest = table.argmax(axis=1).tolist()
    signs = [match or t.stance * theirs[n].stance for match, t, n in zip(matches, terms, nearest, strict=True)]
    strong = [
        weight * max(0.0, value - _CHANCE) / (1 - _CHANCE) for weight, value in zip(own.weights, near, strict=True)
    ]
    rest = [0.0 if match else weight for match, weight in zip(matches, own.weights, strict=True)]
    return {
        "near": _dot(own.weights, near) / total,
        "near_opposed": _dot(strong, (sign < 0 for sign in signs)) / total,
        "near_agreed": _dot(strong, (sign > 0 for sign in signs)) / total,
        "farthest": max(weight * (1 - value) for weight, value in zip(own.weights, near, strict=True)),
        "rest_near": _dot(rest, near) / sum(rest) if any(rest) else 1.0,
    }


def _rest(own: Side, meaning: Meaning, matches: Sequence[int]) -> Vectors:
    """Return the meaning of the words that the other rule lacks."""
    shares = [0.0 if match else weight for match, weight in zip(matches, own.weights, strict=True)]
    return _unit(np.array(shares, np.float32) @ np.array(meaning.terms))


def _echoes(own: Meaning, other: Meaning, rest: Vectors) -> dict[str, float]:
    ban_in_wish = float(own.ban @ other.wish)
    return {
        "rest_in_other": float(rest @ other.whole),
        "rest_in_own": float(rest @ own.whole),
        "ban_in_other": float(own.ban @ other.whole),
        "ban_in_wish": ban_in_wish,
        "ban_over_wish": ban_in_wish and ban_in_wish - float(own.wish @ other.wish),
    }


def _unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / (np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + 1e-9)
    return scaled


def _dot(one: Iterable[float], two: Iterable[float]) -> float:
    return sum(x * y for x, y in zip(one, two, strict=True))


def _overlap(one: frozenset[str], two: frozenset[str]) -> float:
    shared = len(one & two)
    return shared / (len(one) + len(two) - shared)
