"""Fits the comparison of rules, with the embedding model and without: `python -m training.related`.

Each line of `data/rules-*.txt` gives a rule, a paraphrase, a contradiction and a compatible rule. One column of a file
is loaded as a knowledge base and another is looked up in it, just as generate does, so the negatives are the unrelated
neighbours that the search really brings up. Figures are cross-validated by line.
"""

import json
import math
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from hub.judge.comparison import CLASSES, Bars, Comparer, cue_table, on_subject, verdict
from hub.judge.neighbours import find_neighbours
from hub.judge.pair_cues import LONE_WORD, make_side, pair_cues
from hub.judge.scorer import WEIGHTS, Cues
from hub.language.parsed_rule import read_rule
from hub.language.words import tokens
from training.examples import DATA, read_lines
from training.fit import embed

SAME, CONFLICT, COMPATIBLE, UNRELATED = range(len(CLASSES))
LABELS = {(0, 1): SAME, (0, 2): CONFLICT, (1, 2): CONFLICT, (0, 3): COMPATIBLE, (1, 3): COMPATIBLE}
CLASS_WEIGHTS = np.array([1.8, 1, 1, 0.7])  # a line gives one duplicate, and two of each other kind
NETWORKS, UNITS, FOLDS = 6, 48, 3
WORDS = 200  # the commonest words are cues themselves: "only", "never" or "fine" in one rule and not in the other
# A conflict makes a proposal high risk and holds up its approval, so words alone have to be surer of one.
BARS = {"related": Bars(related=0.45, conflict=0.35, same=0.65), "related-words": Bars(0.6, 0.55, 0.9)}

Line = tuple[str, ...]


@dataclass(frozen=True)
class Example:
    line: Line  # of the rule that was looked up
    label: int
    cues: Cues
    measured: bool  # from a whole file, as it was written
    columns: tuple[int, int] | None = None  # of the line's rules that were looked up and on file


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)  # the passes are few on purpose
    files = [[tuple(line.split(" | ")) for line in read_lines(path)] for path in sorted(DATA.glob("rules-*.txt"))]
    lines = [line for file in files for line in file]
    held = Counter(stem for line in lines for stem in {t.stem for rule in line for t in read_rule(rule).terms})
    common = {stem: round(max(0.25, 1 - math.log(n / 4) / 4), 2) for stem, n in sorted(held.items()) if n > 4}
    spoken = Counter(word for line in lines for word in sorted({word for rule in line for word in tokens(rule)}))
    words = [LONE_WORD + word for word, _ in spoken.most_common(WORDS)]
    for name, bars in BARS.items():
        examples = list(make_examples(files, common, with_model=name == "related"))
        print(f"{name}: {len(examples):,} pairs from {len(lines):,} lines")
        names = sorted(cue for cue in examples[0].cues if not cue.startswith(LONE_WORD)) + words
        report(examples, names, lines, bars)
        comparer = fit(examples, names, common, bars, NETWORKS)
        layers = {layer: getattr(comparer, layer).astype(float).round(3).tolist() for layer in ("hidden", "output")}
        saved = {"bars": asdict(bars), "cues": comparer.cues, "common": common, **layers}
        text = json.dumps(saved, ensure_ascii=False, separators=(",", ":"))
        (WEIGHTS / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def make_examples(files: list[list[Line]], common: dict[str, float], *, with_model: bool) -> Iterator[Example]:
    chance = random.Random(0)
    reasons = read_lines(DATA / "reasons.txt")
    rules = [rule for file in files for line in file for rule in line]
    explained = {rule: f"{rule}{chance.choice(('; ', ', because ', '. '))}{chance.choice(reasons)}" for rule in rules}
    strangers = stranger_groups(files, chance)
    texts = [*rules, *explained.values(), *(text for group in strangers for text in group)]
    readings = {(text, known): read_rule(text, lexicon=known) for text in texts for known in (True, False)}
    words = sorted({term.word for reading in readings.values() for term in reading.terms})
    vectors = dict(zip(texts + words, embed(texts + words), strict=True)) if with_model else {}
    sides = {key: make_side(each, common, vectors.get(key[0]), vectors) for key, each in readings.items() if each.terms}

    for columns in LABELS:
        for lines, measured in knowledge_bases(files, chance):
            first, second = columns if measured else columns[::-1]
            old = [line[first] for line in lines]
            new = [line[second] for line in lines]
            if not measured:
                old = [explained[rule] if chance.random() < 0.15 else rule for rule in old]
                new = [explained[rule] if chance.random() < 0.15 else rule for rule in new]
            for own, other, cues in neighbouring_pairs(new, old, sides, vectors, None if measured else chance):
                label = LABELS[columns] if other == own else UNRELATED
                yield Example(lines[own], label, cues, measured, columns[::-1])
    yield from crowded_examples(files, sides, vectors, chance)
    for group in strangers:
        yield from stranger_examples(group, sides, vectors)


def neighbouring_pairs(
    new: list[str], old: list[str], sides: dict, vectors: dict, chance: random.Random | None
) -> Iterator[tuple[int, int, Cues]]:
    """Yield the positions and cues of each new rule and its old neighbours. With `chance`, half lack the lexicon."""
    matrix = np.array([vectors[text] for text in new + old]) if vectors else None
    # Each new rule gets a project of its own, so that it sees the old ones only.
    projects = [*map(str, range(len(new))), *[None] * len(old)]
    for own, lags in enumerate(find_neighbours(new + old, projects, matrix, len(new))):
        for position, lag in lags.items():
            other = position - len(new)
            if other < 0:
                continue
            known = chance is None or chance.random() < 0.5
            a = sides.get((new[own], known))
            b = sides.get((old[other], known))
            if a and b:
                yield own, other, pair_cues(a, b) | {"lag": lag}


def stranger_examples(group: list[str], sides: dict, vectors: dict) -> Iterator[Example]:
    matrix = np.array([vectors[text] for text in group]) if vectors else None
    for own, lags in enumerate(find_neighbours(group, [None] * len(group), matrix, len(group))):
        for other, lag in lags.items():
            a = sides.get((group[own], True))
            b = sides.get((group[other], True))
            if a and b:
                yield Example((), UNRELATED, pair_cues(a, b) | {"lag": lag}, measured=False)


def stranger_groups(files: list[list[Line]], chance: random.Random) -> list[list[str]]:
    """Inboxes in which nothing is related, of captures as they really come: stories, long lessons and scraps."""
    lessons = read_lines(DATA / "lessons.txt")
    scraps = [line for line in read_lines(DATA / "noise.txt") if not line.startswith("[")]
    stories = max(files, key=lambda file: len(file[0][0]))
    groups = []
    for _ in range(50):
        told = chance.sample(lessons, 45)
        long = [f"{first}. {second}" for first, second in zip(told[:15], told[15:30], strict=True)]
        groups.append([*long, *told[30:], *map(chance.choice, chance.sample(stories, 8)), *chance.sample(scraps, 4)])
    return groups


def knowledge_bases(files: list[list[Line]], chance: random.Random) -> Iterator[tuple[list[Line], bool]]:
    """Each file whole, and in quarters. Subjects recur between files, so files are never mixed."""
    for file in files:
        yield file, True
        shuffled = chance.sample(file, len(file))
        yield from ((shuffled[start::4], False) for start in range(4))


def crowded_examples(files: list[list[Line]], sides: dict, vectors: dict, chance: random.Random) -> Iterator[Example]:
    """A rule with a duplicate and a contradiction on file at once, and one whose subject is not on file at all."""
    for file in files:
        for lines in (file[start::8] for start in range(8)):
            present = chance.sample(lines, len(lines) // 2)
            old = [(line, column) for line in present for column in (1, 2, 3)]
            texts = [line[0] for line in lines] + [line[column] for line, column in old]
            matrix = np.array([vectors[text] for text in texts]) if vectors else None
            projects = [*map(str, range(len(lines))), *[None] * len(old)]
            for line, lags in zip(lines, find_neighbours(texts, projects, matrix, len(lines)), strict=True):
                for position, lag in lags.items():
                    a, b = sides.get((line[0], True)), sides.get((texts[position], True))
                    if position >= len(lines) and a and b:
                        other, column = old[position - len(lines)]
                        label = LABELS[0, column] if other == line else UNRELATED
                        yield Example(line, label, pair_cues(a, b) | {"lag": lag}, measured=False)


def fit(examples: Sequence[Example], names: list[str], common: dict[str, float], bars: Bars, networks: int) -> Comparer:
    table = cue_table([example.cues for example in examples], names)
    labels = np.array([example.label for example in examples])
    centre, spread = table.mean(axis=0), table.std(axis=0) + 0.1
    spread[[name.startswith(LONE_WORD) for name in names]] = 1.1  # scaled up, a rare word would be learnt by heart
    hidden, output = [], []
    for seed in range(networks):
        model = MLPClassifier((UNITS,), alpha=0.3, batch_size=256, max_iter=22, random_state=seed)
        model.fit((table - centre) / spread, labels, sample_weight=CLASS_WEIGHTS[labels])
        weights = model.coefs_[0] / spread[:, None]  # the scaling is folded in, so that cues go in as they are
        hidden.append(np.vstack([weights, model.intercepts_[0] - centre @ weights]))
        output.append(np.vstack([model.coefs_[1], model.intercepts_[1]]))
    return Comparer(names, common, np.array(hidden, np.float32), np.array(output, np.float32), bars)


def report(examples: Sequence[Example], names: list[str], lines: Sequence[Line], bars: Bars) -> None:
    """Rates are for each kind of pair, and combined as if the three kinds were equally common."""
    fold_of = {line: n % FOLDS for n, line in enumerate(lines)}
    counts: Counter[tuple[int, str | None]] = Counter()
    for fold in range(FOLDS):
        comparer = fit([example for example in examples if fold_of.get(example.line) != fold], names, {}, bars, 3)
        tested = [example for example in examples if example.measured and fold_of[example.line] == fold]
        rows = comparer.probabilities([example.cues for example in tested]).tolist()
        best: dict[object, float] = defaultdict(float)
        for example, row in zip(tested, rows, strict=True):
            best[example.line, example.columns] = max(best[example.line, example.columns], on_subject(row))
        for example, row in zip(tested, rows, strict=True):
            counts[example.label, verdict(row, best[example.line, example.columns], bars, example.cues)] += 1
    sizes = Counter(LABELS.values()) | Counter({UNRELATED: len(LABELS)})
    called = [counts[label, "conflict"] / sizes[label] / len(lines) for label in range(len(CLASSES))]
    shown = [
        sum(counts[label, relation] for relation in ("same", "conflict", "related")) / sizes[label] / len(lines)
        for label in range(len(CLASSES))
    ]
    found = shown[SAME] + shown[CONFLICT]
    print(f"  related: recall {found / 2:.3f}, precision {found / (found + shown[COMPATIBLE]):.3f}")
    print(f"  precision with other subjects: {found / (found + shown[COMPATIBLE] + 3 * shown[UNRELATED]):.3f}")
    print(f"  conflict: F1 {2 * called[CONFLICT] / (1 + sum(called[:UNRELATED])):.3f}")
    print(f"  for each lesson, on another subject: {shown[UNRELATED]:.3f} shown, {called[UNRELATED]:.3f} as conflicts")


if __name__ == "__main__":
    main()
