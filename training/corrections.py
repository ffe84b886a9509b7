"""Fits the two scorers that find corrections: `python -m training.corrections`.

The threshold is chosen by cross-validated F1 as if a quarter of all turns were corrections, since they are
rarer in use than in the training data.
"""

import numpy as np

from hub.judge.corrections_cues import turn_cues
from training.fit import DATA, cross_validate, embed, fit, read_lines, save

SHARE_OF_CORRECTIONS = 0.25
C = 2.0


def f1(scores: np.ndarray, labels: np.ndarray, threshold: float) -> float:
    found = SHARE_OF_CORRECTIONS * (scores[labels] >= threshold).mean()
    false_alarms = (1 - SHARE_OF_CORRECTIONS) * (scores[~labels] >= threshold).mean()
    return float(2 * found / (found + false_alarms + SHARE_OF_CORRECTIONS))


def best_threshold(scores: np.ndarray, labels: np.ndarray) -> float:
    """The middle of the best range: F1 is flat there, and its very peak moves with each added example."""
    candidates = np.arange(0.2, 0.8, 0.01)
    results = np.array([f1(scores, labels, candidate) for candidate in candidates])
    return float(candidates[results >= results.max() - 0.015].mean())


def main() -> None:
    corrections, others = read_lines(DATA / "turns-correction.txt"), read_lines(DATA / "turns-other.txt")
    lines, labels = corrections + others, np.array([True] * len(corrections) + [False] * len(others))
    texts = [line.removeprefix("? ") for line in lines]
    cues = [turn_cues(text, answers_question=text != line) for text, line in zip(texts, lines, strict=True)]
    for name, vectors in (("corrections-words", None), ("corrections", embed(texts))):
        scores = cross_validate(cues, labels, vectors, c=C)
        threshold = best_threshold(scores, labels)
        save(name, fit(cues, labels, vectors, c=C), threshold)
        print(f"{name}: threshold {threshold:.2f}, cross-validated F1 {f1(scores, labels, threshold):.3f}")


if __name__ == "__main__":
    main()
