"""Fits the weights of `hub.delivery.relevance` and prints them: `python -m training.recall FOLDER`.

FOLDER holds `corpora/` and `eval/recall-dev.jsonl`, as for the benchmarks. Each prompt is one choice among a home's
learnings and "none", fitted as a softmax. Homes range from one one-line rule to the corpora's 149 long notes, so that
one set of weights serves all sizes.
"""

import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from hub.delivery.relevance import FEATURES, Features, describe
from hub.delivery.table import current_table
from hub.home.projects import Place
from tests.support.chain import Chain
from tests.support.delivery import replace_rules
from tests.support.fresh import fresh_chain
from training.examples import DATA, read_lines

Case = tuple[str, list[Features], list[bool]]  # its group, the candidates, and which of them are right

# By the number of learnings, and whether there is an answer. The fewer the learnings, the rarer that is.
# `near` prompts have none, though they share a note's subject.
GROUP_WEIGHTS = {
    "149 yes": 3,
    "149 no": 2,
    "149 near": 1,
    "40 yes": 0.5,
    "40 no": 0.8,
    "10 yes": 0.4,
    "10 no": 1.5,
    "3 yes": 0.3,
    "3 no": 2,
    "1 yes": 0.3,
    "1 no": 3,
}
NEAR_MISSES = DATA / "recall-near-misses.txt"
HOMES = {40: 1, 10: 8, 3: 14, 1: 40}
# Pushing starts below even odds: one needless line costs less than a repeated mistake.
PUSH_FROM_LOG_ODDS = -0.9
PENALTY = 0.003


def main(data: Path) -> None:
    with fresh_chain(model=True) as chain:
        for name, use_model in (("WITH_MODEL", True), ("WORDS_ALONE", False)):
            cases = [case for prompts in _homes(chain, data) for case in _cases(chain, prompts, use_model)]
            weights = _fit(cases)
            weights[-1] -= PUSH_FROM_LOG_ODDS
            print(f"{name} = ({', '.join(f'{weight:.2f}' for weight in weights)})")


def _homes(chain: Chain, data: Path) -> Iterator[list[tuple[str, set[str]]]]:
    """Fills the home in each way in turn, and yields its prompts with the ids that answer them."""
    unanswered = [(prompt, set[str]()) for prompt in read_lines(DATA / "recall-unanswered.txt")]
    rules = [line.split(" | ") for line in read_lines(DATA / "recall-rules.txt")]
    chance = random.Random(1)
    for size, homes in HOMES.items():
        for number in range(homes):
            chosen = chance.sample(rules, size) if size > 1 else [rules[number]]
            ids = replace_rules(chain, [rule for rule, *_ in chosen])
            answered = [(prompt, {id}) for id, (_, *prompts) in zip(ids, chosen, strict=True) for prompt in prompts]
            yield answered + chance.sample(unanswered, min(len(unanswered), 400 // homes))
    replace_rules(chain, [])
    for folder in ("orbit/learnings", "compound"):
        chain.run("source", "add", data / "corpora" / folder, "--push")
    lines = (line.partition(" | ") for line in read_lines(DATA / "recall-notes.txt"))
    rows = map(json.loads, read_lines(data / "eval" / "recall-dev.jsonl"))
    development = [(row["query"], set(row["relevant"])) for row in rows]
    near = [(prompt, set[str]()) for prompt in read_lines(NEAR_MISSES)]
    yield [(prompt, set(ids.split(","))) for ids, _, prompt in lines] + development + unanswered + near
    for folder in ("orbit/learnings", "compound"):
        chain.run("source", "remove", data / "corpora" / folder)


def _cases(chain: Chain, prompts: list[tuple[str, set[str]]], use_model: bool) -> Iterator[Case]:
    near_misses = set(read_lines(NEAR_MISSES))
    with current_table(chain.home, Place(None, None), vectors=True) as (_, table):
        ids = dict(table.select("SELECT number, id FROM rules"))
        for prompt, right in prompts:
            candidates = next(iter(describe(table, prompt, use_model=use_model)), {})
            labels = [ids[number] in right for number in candidates]
            if any(labels) or not right:
                kind = "yes" if right else "near" if prompt in near_misses else "no"
                yield f"{len(ids)} {kind}", list(candidates.values()), labels


def _fit(cases: list[Case]) -> np.ndarray:
    sizes = Counter(group for group, _, _ in cases)
    weight = np.array([GROUP_WEIGHTS[group] / sizes[group] for group, _, _ in cases])
    has_answer = np.array([any(labels) for _, _, labels in cases])
    owner = np.array([number for number, (_, rows, _) in enumerate(cases) for _ in rows])
    right = np.array([label for _, _, labels in cases for label in labels])
    table = np.array([row for _, rows, _ in cases for row in rows])
    penalised = np.arange(len(FEATURES)) < len(FEATURES) - 1
    centre, spread = table.mean(axis=0) * penalised, np.where(table.std(axis=0) > 0, table.std(axis=0), 1)
    table = (table - centre) / spread

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(table @ weights, -50, 50))
        everything = 1 + np.bincount(owner, odds, len(cases))
        wanted = np.where(has_answer, np.bincount(owner, odds * right, len(cases)), 1)
        slope = table.T @ (weight[owner] * odds * (1 / everything[owner] - right / wanted[owner]))
        shrunk = weights * penalised
        return weight @ np.log(everything / wanted) + PENALTY * shrunk @ shrunk, slope + 2 * PENALTY * shrunk

    weights = minimize(loss, np.zeros(len(FEATURES)), jac=True, method="L-BFGS-B").x / spread
    weights[-1] -= weights @ centre
    return np.asarray(weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
