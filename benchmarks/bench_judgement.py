"""Judgement, end to end through the CLI, on the model-labelled `data/*-held-out.jsonl`. Nothing is tuned on them.

Pairs: every `a` is a note in one source, and every `b` a capture in a project of its own, so that it meets all the `a`
and no other `b`. Recall is the share of duplicates and contradictions whose proposal shows its partner, under any
relation; precision counts against them the compatible partners that are shown. Pairs across lines have no label, so
they are reported apart: the stricter precision takes every one that is shown for a mistake.

Noise: every line is put in the inbox, and `chain inbox` says which it flags.

Speed: `chain reflect --improve` on 100 new captures, against an indexed source of 1,000 or 10,000 notes. The two
homes take turns, so that load hits both alike; the figure is the median of three ratios.
"""

import itertools
import json
import random
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import Figure, seconds
from tests.support.chain import Chain
from tests.support.fresh import fresh_chain
from training.examples import DATA, read_lines

HELD_OUT = Path(__file__).with_name("data")


def run(data: Path | None) -> Iterator[Figure]:
    for model in (True, False):
        for figure in (*pair_figures(model), *noise_figures(model)):
            yield figure if model else Figure(f"words alone: {figure.name}", figure.value, unit="")
    for model in (True, False):
        ratio = generate_ratio(10_000, 1_000, model)
        yield Figure(f"{'' if model else 'words alone: '}100 proposals, 10,000 learnings / 1,000", ratio, at_most=3)


def pair_figures(model: bool) -> Iterator[Figure]:
    pairs = read_rows("pairs-held-out.jsonl")
    with fresh_chain(model=model) as chain:
        add_source(chain, [pair["a"] for pair in pairs])
        chain.queue(*(capture(pair["b"], repo_hint=f"project-{n}") for n, pair in enumerate(pairs)))
        chain.spawn("reflect", "--improve")
        proposals = {row["project"]: row for row in json.loads(chain.spawn("proposals", "--json").stdout)}
    partners, strangers = [], []
    for n in range(len(pairs)):
        relations = {row["id"]: row["relation"] for row in proposals[f"project-{n}"]["related"]}
        partners.append(relations.pop(f"rule-{n}", None))
        strangers.append(list(relations.values()))
    labels = [pair["label"] for pair in pairs]
    shown = [label for label, relation in zip(labels, partners, strict=True) if relation]
    called = [label for label, relation in zip(labels, partners, strict=True) if relation == "conflict"]
    right = len(shown) - shown.count("distinct")
    yield Figure("related, recall", right / (len(labels) - labels.count("distinct")), at_least=0.8, unit="")
    yield Figure("related, precision", right / len(shown), at_least=0.8, unit="")
    yield Figure("related, precision with other subjects", right / (len(shown) + sum(map(len, strangers))), unit="")
    f1 = 2 * called.count("conflict") / (len(called) + labels.count("conflict"))
    yield Figure("conflict, F1", f1, at_least=0.62, unit="")
    astray = statistics.mean("conflict" in relations for relations in strangers)
    yield Figure("lessons set against a rule on another subject", astray, at_most=0.1, unit="")


def noise_figures(model: bool) -> Iterator[Figure]:
    lines = read_rows("noise-held-out.jsonl")
    with fresh_chain(model=model) as chain:
        chain.queue(*(capture(line["summary"], event=line["event"]) for line in lines))
        flagged = {row["summary"] for row in json.loads(chain.spawn("inbox", "--json").stdout) if row["noise"]}
    noise, lessons = (
        [row["summary"] in flagged for row in lines if row["label"] == each] for each in ("noise", "keep")
    )
    yield Figure("noise found", statistics.mean(noise), at_least=0.65, unit="")
    yield Figure("real lessons flagged as noise", statistics.mean(lessons), at_most=0.05, unit="")


def generate_ratio(many: int, few: int, model: bool) -> float:
    lines = [line for path in sorted(DATA.glob("rules-*.txt")) for line in read_lines(path)]
    rules = [rule for line in lines for rule in line.split(" | ")]
    places = ("In the storefront", "For the mobile app", "In the data platform")
    texts = list(dict.fromkeys(f"{place}: {rule}" for place, rule in itertools.product(places, rules)))
    random.Random(0).shuffle(texts)
    with fresh_chain(model=model) as large, fresh_chain(model=model) as small:
        add_source(large, texts[300 : 300 + many])
        add_source(small, texts[300 : 300 + few])
        batches = (texts[start : start + 100] for start in (0, 100, 200))
        return statistics.median(generate_seconds(large, batch) / generate_seconds(small, batch) for batch in batches)


def generate_seconds(chain: Chain, lessons: Sequence[str]) -> float:
    waiting = len(chain.json("proposals"))
    chain.queue(*map(capture, lessons))
    taken = seconds(lambda: chain.spawn("reflect", "--improve"))
    assert len(chain.json("proposals")) == waiting + len(lessons)
    return taken


def add_source(chain: Chain, rules: Sequence[str]) -> None:
    folder = chain.user_home / "rules"
    folder.mkdir()
    for n, rule in enumerate(rules):
        quoted = json.dumps(rule)
        (folder / f"rule-{n}.md").write_text(f"---\ntitle: {quoted}\nkey_insight: {quoted}\n---\n")
    chain.run("source", "add", folder)
    chain.run("reindex")


def capture(summary: str, **fields: str) -> dict[str, str]:
    return {"ts": "2026-03-02T09:00:00Z", "event": "correction", "skill_slug": "general", "summary": summary, **fields}


def read_rows(name: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in (HELD_OUT / name).read_text(encoding="utf-8").splitlines()]
