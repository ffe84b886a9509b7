"""What `chain recall --prompt` pushes, and when it stays silent. Every label is a model's.

An answerable prompt counts if a right learning is among those pushed; any other counts if nothing is pushed.
The weights were fitted to `training/data/recall-*.txt` and the development set, and to nothing in `data/`. The
prompts in `data/` were in view when one of the ten features was chosen.

- Corpora: the 149 active Orbit and compound-engineering notes as pushed sources, in a linked repository, asked
  `eval/recall-dev.jsonl`, the answerable `data/search-queries.jsonl`, `data/recall-unanswered.txt` and the harder
  `data/recall-near-misses.txt`. The pooled silence is that of the last two, to which nothing was fitted.
- Newcomer: homes with 1, 3 and 10 of the one-line rules in `data/recall-rules.txt`.
"""

import json
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.measure import Figure, fresh_chain
from tests.support.chain import Chain, make_repo
from tests.support.delivery import replace_rules

PROMPTS = Path(__file__).with_name("data")


def run(data: Path | None) -> Iterator[Figure]:
    for model in (True, False):
        with fresh_chain(model=model) as chain:
            repo = make_repo(chain.user_home / "shop")
            chain.run("memory", "init", cwd=repo)
            yield from _newcomer(chain, repo, "" if model else ", words alone")
            if data:
                yield from _corpora(chain, repo, data, model)


def _corpora(chain: Chain, repo: Path, data: Path, model: bool) -> Iterator[Figure]:
    replace_rules(chain, [])
    for folder in ("orbit/learnings", "compound"):
        chain.run("source", "add", data / "corpora" / folder, "--push")
    rows = [json.loads(line) for line in _lines(data / "eval" / "recall-dev.jsonl")]
    right = _answered(chain, repo, rows)
    also_right = _answered(chain, repo, map(json.loads, _lines(PROMPTS / "search-queries.jsonl")))
    silent = [not _pushed(chain, repo, row["query"]) for row in rows if not row["relevant"]]
    further = [not _pushed(chain, repo, prompt) for prompt in _lines(PROMPTS / "recall-unanswered.txt")]
    near = [not _pushed(chain, repo, prompt) for prompt in _lines(PROMPTS / "recall-near-misses.txt")]
    how = "" if model else ", words alone"
    yield _share(f"corpora{how}: right learning pushed, development set", right, 75 if model else None)
    yield _share(f"corpora{how}: right learning pushed, further prompts", also_right, 75 if model else None)
    yield _share(f"corpora{how}: silent, development set", silent, 90 if model else None)
    yield _share(f"corpora{how}: silent, further prompts", further, 90 if model else None)
    yield _share(f"corpora{how}: silent, prompts near the notes' subjects", near, None)
    yield _share(f"corpora{how}: silent, further and near prompts pooled", further + near, 90 if model else None)


def _newcomer(chain: Chain, repo: Path, how: str) -> Iterator[Figure]:
    rules = [line.split(" | ") for line in _lines(PROMPTS / "recall-rules.txt")]
    # The later near misses were labelled against the corpora only, and some of these rules do answer them.
    unanswered = _lines(PROMPTS / "recall-unanswered.txt") + _lines(PROMPTS / "recall-near-misses.txt")[:20]
    for size in (1, 3, 10):
        right, silent = [], []
        for start in range(0, len(rules), size):
            chosen = (rules * 2)[start : start + size]
            ids = replace_rules(chain, [rule for rule, *_ in chosen])
            for learning_id, (_, *prompts) in zip(ids, chosen, strict=True):
                right += [learning_id in _pushed(chain, repo, prompt) for prompt in prompts]
            step = max(1, 10 // size)
            silent += [not _pushed(chain, repo, prompt) for prompt in unanswered[start // size % step :: step]]
        yield _share(f"{size} one-line rules{how}: right learning pushed", right, None)
        yield _share(f"{size} one-line rules{how}: silent", silent, 90)


def _answered(chain: Chain, repo: Path, rows: Iterable[dict]) -> list[bool]:
    return [bool(_pushed(chain, repo, row["query"]) & set(row["relevant"])) for row in rows if row["relevant"]]


def _pushed(chain: Chain, repo: Path, prompt: str) -> set[str]:
    return {row["id"] for row in chain.json("recall", f"--prompt={prompt}", cwd=repo)}


def _share(name: str, outcomes: list[bool], at_least: float | None) -> Figure:
    return Figure(f"{name} (of {len(outcomes)})", 100 * statistics.mean(outcomes), at_least=at_least, unit="%")


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").split("\n") if line and not line.startswith("# ")]
