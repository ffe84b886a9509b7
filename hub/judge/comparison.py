"""Says whether two rules are the same, conflict, or may be related. `training/related.py` fits the weights."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hub.judge.scorer import WEIGHTS, Cues, Vectors
from hub.language.parsed_rule import ParsedRule, Term
from hub.language.words import word_set

CLASSES = ("same", "conflict", "compatible", "unrelated")
# Small words that are not terms, and yet can change what a rule asks.
_TELLING = word_set("only any may can to from into or and")
# The cues that are a reason for a conflict: the two choose another tool, value or order; one bans what the other asks
# for; or they have opposite words.
CLASHES = ("rivals_clash", "other_values", "other_order")
DENIALS = ("rivals_deny", "most_ban_broken")
_OPPOSITES = ("opposites_clash", "opposites_deny", "swapped", "undone")
_SURE_WITHOUT_A_REASON = 0.75


@dataclass(frozen=True)
class Bars:
    """The least probability for each verdict. `related` is held against that of either of the other two."""

    related: float
    conflict: float
    same: float


@dataclass(frozen=True)
class Comparer:
    """A few small networks, each with one hidden layer, whose probabilities are averaged."""

    cues: Sequence[str]
    common: Mapping[str, float]  # the weight of each stem that many rules have
    hidden: Vectors  # network, cue (the bias last), unit
    output: Vectors  # network, unit (the bias last), class
    bars: Bars

    def probabilities(self, pairs: Sequence[Cues]) -> Vectors:
        """Return a row for each pair, and a column for each of CLASSES."""
        units = np.maximum(cue_table(pairs, self.cues) @ self.hidden[:, :-1] + self.hidden[:, -1:], 0)
        logits = units @ self.output[:, :-1] + self.output[:, -1:]
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        mean: Vectors = (odds / odds.sum(axis=2, keepdims=True)).mean(axis=0)
        return mean


def cue_table(pairs: Sequence[Cues], names: Sequence[str]) -> Vectors:
    """Return a row for each pair and a column for each name. A cue that a pair lacks is 0."""
    columns = {name: n for n, name in enumerate(names)}
    table = np.zeros((len(pairs), len(names) + 1), np.float32)  # the last column takes the cues that have none
    for row, cues in zip(table, pairs, strict=True):
        row[[columns.get(name, -1) for name in cues]] = list(cues.values())
    return table[:, :-1]


@functools.cache
def load_comparer(name: str) -> Comparer:
    saved = json.loads((WEIGHTS / f"{name}.json").read_bytes())
    hidden, output = (np.array(saved[layer], np.float32) for layer in ("hidden", "output"))
    return Comparer(saved["cues"], saved["common"], hidden, output, Bars(**saved["bars"]))


def verdict(chances: Sequence[float], best_on_subject: float, bars: Bars, cues: Cues) -> str | None:
    """Name the relation that the `chances` of CLASSES show, if any.

    `best_on_subject` is the highest `on_subject` among the rule's neighbours.
    An unsure link loses what it lags behind that one: beside a rule on the very subject, it is mostly a look-alike.
    """
    same, conflict, *_ = chances
    if conflict >= max(bars.conflict, same):
        has_reason = any(cues.get(name) for name in (*CLASHES, *DENIALS, *_OPPOSITES))
        return "conflict" if has_reason or conflict >= _SURE_WITHOUT_A_REASON else "related"
    if same >= bars.same:
        return "same"
    lag = max(0.0, best_on_subject - on_subject(chances))
    return "related" if same + conflict - lag >= bars.related else None


def on_subject(chances: Sequence[float]) -> float:
    """Return the probability that the two rules are about one thing, whether they agree or not."""
    return 1 - chances[CLASSES.index("unrelated")]


def plain_verdict(a: ParsedRule, b: ParsedRule) -> str | None:
    """Return `same`, `conflict` or `compatible` where the words leave no doubt, so no score is needed."""
    if a.numbers.name_other_things(b.numbers):
        return "compatible"
    turned = _turned_to_match(a, b)
    if turned is None:
        return None
    ours, theirs = a.numbers.values, b.numbers.values
    same_stance = [term.stance for term in a.terms] == [term.stance for term in turned]
    if ours - theirs and theirs - ours:  # "use port 8080" goes with "never use port 9090"
        return "conflict" if same_stance and not a.forbids else "compatible"
    if ours != theirs:
        return None
    if not same_stance:
        return "conflict"
    return "same" if _TELLING.isdisjoint(set(a.words) ^ set(b.words)) else None


def _turned_to_match(a: ParsedRule, b: ParsedRule) -> tuple[Term, ...] | None:
    """Return `b`'s terms in `a`'s order, if at most a phrase has moved from one end to the other."""
    if len(a.terms) != len(b.terms) or not a.terms:
        return None
    may_move = len(a.terms) > 2 and not a.earlier & b.later  # but not across "then"
    for start in range(len(b.terms) if may_move else 1):
        turned = b.terms[start:] + b.terms[:start]
        if all(ours.stem == theirs.stem for ours, theirs in zip(a.terms, turned, strict=True)):
            return turned
    return None
