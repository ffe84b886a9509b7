"""Fits the noise scorers, with the model and without, and those that pick a reason: `python -m training.noise`."""

import numpy as np

from hub.judge.noise import PLAINLY_A_LESSON, REASONS
from hub.judge.noise_cues import noise_cues
from training.examples import DATA, read_lines
from training.fit import cross_validate, embed, fit, save

LESSONS_FLAGGED = 0.025  # the share of `lessons.txt`, which holds the hard ones, that a threshold may cost
C = 3.0


def main() -> None:
    kinds, kind = {}, ""
    for line in read_lines(DATA / "noise.txt"):
        if line.strip("[]") in REASONS:
            kind = line.strip("[]")
        else:
            kinds[line] = kind
    lessons = read_lines(DATA / "lessons.txt")
    lines = [line.split(" | ") for path in sorted(DATA.glob("rules-*.txt")) for line in read_lines(path)]
    rules = [line[n % 4] for n, line in enumerate(lines)]

    texts = [*kinds, *lessons, *rules]
    cues = [noise_cues(text) for text in texts]
    is_noise = np.arange(len(texts)) < len(kinds)
    hard = slice(len(kinds), len(kinds) + len(lessons))
    doubtful = np.ones(len(texts), bool)
    for name, vectors in (("noise-words", None), ("noise", embed(texts))):
        scores = cross_validate(cues, is_noise, vectors, c=C) * doubtful
        doubtful = scores >= PLAINLY_A_LESSON
        threshold = np.quantile(scores[hard], 1 - LESSONS_FLAGGED)
        flagged = scores >= threshold
        print(
            f"{name}: at {threshold:.2f}, finds {flagged[is_noise].mean():.2f} of noise; flags"
            f" {flagged[hard].mean():.3f} of the lessons and {flagged[hard.stop :].mean():.3f} of the rules"
        )
        save(name, fit(cues, is_noise, vectors, c=C), threshold)
    for kind in REASONS:
        save(f"noise-{kind}", fit(cues[: len(kinds)], [each == kind for each in kinds.values()], c=C), 0.5)


if __name__ == "__main__":
    main()
