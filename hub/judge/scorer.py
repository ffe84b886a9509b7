"""A logistic scorer over named cues and, optionally, a text's embedding. The scripts in `training/` fit its weights."""

import functools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights")

Cues = Mapping[str, float]
Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Scorer:
    bias: float
    cues: Cues  # a cue that has no weight counts for nothing
    vector: Vectors  # empty in a scorer that goes by words alone
    threshold: float = 0.5

    def probability(self, cues: Cues, vector: Vectors | None = None) -> float:
        total = self.bias + sum(self.cues.get(name, 0.0) * value for name, value in cues.items())
        if vector is not None and self.vector.size:
            total += float(self.vector @ vector)
        return (1 + math.tanh(total / 2)) / 2


@functools.cache
def load_scorer(name: str) -> Scorer:
    saved = json.loads((WEIGHTS / f"{name}.json").read_bytes())
    return Scorer(saved["bias"], saved["cues"], np.array(saved["vector"], dtype=np.float32), saved["threshold"])
