"""Fits the two scorers that rank a user's sentences by how likely they are to last: `python -m training.lasting`.

`turns-tune.jsonl` labels whole turns. Of a lasting turn, the sentence that is nearest in meaning to each of its rules
is the example; of any other turn, every sentence is a counterexample. The figures are cross-validated by turn.
"""

import json
from dataclasses import dataclass, replace

import numpy as np

from hub.judge.lasting import turn_score
from hub.judge.lasting_cues import sentence_cues
from hub.judge.scorer import Scorer, Vectors
from hub.language.passages import passages
from training.examples import DATA, read_lines
from training.fit import embed, fit, save

C = 1.0
FOLDS = 5
RARITY = 0.7  # taken off the bias: the fit weighs both kinds alike, but lessons are rare in use
SHARE_WAITING = 0.3
SHARE_OF_CANDIDATES = 0.65  # generous, since a scan keeps only the best of them


@dataclass(frozen=True)
class Example:
    text: str
    lasting: bool | None  # None for the other sentences of a lasting turn, which are scored but not fitted on
    turn: int | None = None


def examples_of(number: int, turn: dict) -> list[Example]:
    sentences = [part.text for part in passages(turn["user"])]
    if turn["label"] != "lasting" or not sentences:
        return [Example(sentence, False, number) for sentence in sentences]
    nearest = (embed(turn["rules"]) @ embed(sentences).T).argmax(axis=1)
    return [Example(sentence, True if n in nearest else None, number) for n, sentence in enumerate(sentences)]


def fit_on(examples: list[Example], cues: list[dict], vectors: Vectors | None, left_out: set[int]) -> Scorer:
    rows = [n for n, each in enumerate(examples) if each.lasting is not None and each.turn not in left_out]
    labels = [bool(examples[n].lasting) for n in rows]
    scorer = fit([cues[n] for n in rows], labels, None if vectors is None else vectors[rows], c=C)
    return replace(scorer, bias=round(scorer.bias - RARITY, 3))


def cross_validated(examples: list[Example], cues: list[dict], vectors: Vectors | None, turns: int) -> np.ndarray:
    """Each turn's score from a scorer that was fitted without it."""
    scores: list[list[float]] = [[0.0] for _ in range(turns)]
    for fold in range(FOLDS):
        left_out = set(range(fold, turns, FOLDS))
        scorer = fit_on(examples, cues, vectors, left_out)
        for n, example in enumerate(examples):
            if example.turn in left_out:
                scores[example.turn].append(scorer.probability(cues[n], None if vectors is None else vectors[n]))
    return np.array([turn_score(sentences) for sentences in scores])


def main() -> None:
    turns = [json.loads(line) for line in read_lines(DATA / "turns-tune.jsonl")]
    examples = [Example(line, True) for line in read_lines(DATA / "turns-lasting.txt")]
    examples += [Example(line, False) for line in read_lines(DATA / "turns-other.txt")]
    for number, turn in enumerate(turns):
        examples += examples_of(number, turn)
    cues = [sentence_cues(example.text) for example in examples]
    natural = np.array([not turn.get("enriched") for turn in turns])
    lasting = np.array([turn["label"] == "lasting" for turn in turns])

    for name, vectors in (("lasting-words", None), ("lasting", embed([example.text for example in examples]))):
        scores = cross_validated(examples, cues, vectors, len(turns))
        threshold = np.quantile(scores[natural], 1 - SHARE_OF_CANDIDATES)
        save(name, fit_on(examples, cues, vectors, set()), threshold)
        waiting = scores >= np.quantile(scores[natural], 1 - SHARE_WAITING)
        print(
            f"{name}: threshold {threshold:.2f}, recall in the best {SHARE_WAITING:.0%} {waiting[lasting].mean():.2f}"
        )


if __name__ == "__main__":
    main()
