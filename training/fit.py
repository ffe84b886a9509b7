"""What the training scripts share: embedding examples, and fitting and saving a `Scorer`."""

import json
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from hub.home.paths import find_home
from hub.judge.scorer import WEIGHTS, Cues, Scorer, Vectors


def embed(texts: Sequence[str]) -> Vectors:
    """The vectors of the model that `chain model pull` fetched for the current home."""
    from hub.knowledge.vectors import embed_cached

    vectors = embed_cached(find_home(), texts)
    if vectors is None:
        raise SystemExit("Training needs the embedding model. Run `chain model pull` first.")
    return vectors


def fit(cues: Sequence[Cues], labels: Sequence[bool], vectors: Vectors | None = None, *, c: float = 1.0) -> Scorer:
    """Class-balanced logistic regression; a smaller `c` regularises more. A cue seen only once is dropped."""
    seen = Counter(name for row in cues for name, value in row.items() if value)
    columns = DictVectorizer()
    table = columns.fit_transform([{name: value for name, value in row.items() if seen[name] > 1} for row in cues])
    if vectors is not None:
        table = sparse.hstack([table, vectors], format="csr")
    model = LogisticRegression(C=c, class_weight="balanced", max_iter=2000).fit(table, labels)
    names, weights = columns.feature_names_, model.coef_[0].round(3)
    named = {name: float(weight) for name, weight in zip(names, weights, strict=False) if weight}
    return Scorer(round(float(model.intercept_[0]), 3), named, weights[len(names) :].astype(np.float32))


def cross_validate(
    cues: Sequence[Cues], labels: Sequence[bool], vectors: Vectors | None = None, *, c: float = 1.0
) -> np.ndarray:
    """Each example's probability from a scorer that was fitted without it: what a threshold should be chosen on."""
    truth, scores = np.array(labels), np.zeros(len(labels))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(scores, truth):
        scorer = fit([cues[n] for n in train], truth[train], None if vectors is None else vectors[train], c=c)
        scores[test] = [scorer.probability(cues[n], None if vectors is None else vectors[n]) for n in test]
    return scores


def save(name: str, scorer: Scorer, threshold: float) -> None:
    """Write the weights where `load_scorer(name)` finds them."""
    vector = [round(float(weight), 3) for weight in scorer.vector]
    saved = {"threshold": round(float(threshold), 3), "bias": scorer.bias, "cues": scorer.cues, "vector": vector}
    (WEIGHTS / f"{name}.json").write_text(json.dumps(saved, ensure_ascii=False) + "\n", encoding="utf-8")
