"""Says whether two rules are the same, conflict, or may be related. `training/related.py` fits the weights."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hub.judge.scorer import WEIGHTS, Cues, Vectors
from hub.judge.stance import Reading

CLASSES = ("same", "conflict", "compatible", "unrelated")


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
        """A row for each pair, and a column for each of CLASSES."""
        table = np.array([[cues[name] for name in self.cues] for cues in pairs], np.float32).reshape(-1, len(self.cues))
        units = np.maximum(table @ self.hidden[:, :-1] + self.hidden[:, -1:], 0)
        logits = units @ self.output[:, :-1] + self.output[:, -1:]
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        mean: Vectors = (odds / odds.sum(axis=2, keepdims=True)).mean(axis=0)
        return mean


@functools.cache
def load_comparer(name: str) -> Comparer:
    saved = json.loads((WEIGHTS / f"{name}.json").read_bytes())
    hidden, output = (np.array(saved[layer], np.float32) for layer in ("hidden", "output"))
    return Comparer(saved["cues"], saved["common"], hidden, output, Bars(**saved["bars"]))


def verdict(same: float, conflict: float, bars: Bars) -> str | None:
    if conflict >= max(bars.conflict, same):
        return "conflict"
    if same >= bars.same:
        return "same"
    return "related" if same + conflict >= bars.related else None


def plainly_conflict(a: Reading, b: Reading) -> bool:
    """Whether they have the same words but for a negation or a value. That is never left to a score."""
    if not a.terms or [term.stem for term in a.terms] != [term.stem for term in b.terms]:
        return False
    ours, theirs = a.numbers.values, b.numbers.values
    other_values = bool(ours - theirs and theirs - ours)
    if [term.stance for term in a.terms] != [term.stance for term in b.terms]:
        return not other_values  # "use port 8080" goes with "never use port 9090"
    return other_values and not a.forbids
