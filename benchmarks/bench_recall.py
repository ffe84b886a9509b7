"""What `chain recall --prompt` pushes, and when it stays silent. Every prompt and label is a model's.

An answerable prompt counts if a right learning is among those pushed; any other counts if nothing is pushed.
The `data/recall-held-out*` files were written after the features, weights and threshold were fixed. Tune nothing on
them: the other `data/recall-*.txt` files are there for that.

- Corpora: the 149 active Orbit and compound-engineering notes as pushed sources, in a linked repository. The answerable
  prompts were written from the notes' summaries; the others are unrelated, or near a note's subject.
- Newcomer: homes with 1, 3 and 10 one-line rules, asked those rules' prompts and the unrelated ones.
"""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure
from tests.support.chain import Chain, make_repo
from tests.support.delivery import replace_rules
from tests.support.fresh import fresh_chain

PROMPTS = Path(__file__).with_name("data")


def run(data: Path | None) -> Iterator[Figure]:
    rows = [json.loads(line) for line in _lines(PROMPTS / "recall-held-out.jsonl")]
    unrelated = [row["query"] for row in rows if row["kind"] == "unrelated"]
    for model in (True, False):
        with fresh_chain(model=model) as chain:
            repo = make_repo(chain.user_home / "shop")
            chain.run("memory", "init", cwd=repo)
            yield from _newcomer(chain, repo, unrelated, "" if model else ", words alone")
            if data:
                replace_rules(chain, [])
                for folder in ("orbit/learnings", "compound"):
                    chain.run("source", "add", data / "corpora" / folder, "--push")
                yield from _corpora(chain, repo, rows, model)


def _corpora(chain: Chain, repo: Path, rows: list[dict], model: bool) -> Iterator[Figure]:
    by_kind: dict[str, list[bool]] = {}
    for row in rows:
        pushed = _pushed(chain, repo, row["query"])
        is_right = bool(pushed & set(row["relevant"])) if row["relevant"] else not pushed
        by_kind.setdefault(row["kind"], []).append(is_right)
    how = "" if model else ", words alone"
    for name, kinds, target in (
        ("right learning pushed", ("task", "symptom", "paraphrase"), 75),
        ("silent", ("unrelated", "near"), 90),
    ):
        pooled = [outcome for kind in kinds for outcome in by_kind[kind]]
        yield _share(f"corpora{how}: {name}", pooled, target if model else None)
        for kind in kinds:
            yield _share(f"corpora{how}: {name}, {kind} prompts", by_kind[kind], None)


def _newcomer(chain: Chain, repo: Path, unrelated: list[str], how: str) -> Iterator[Figure]:
    rules = [line.split(" | ") for line in _lines(PROMPTS / "recall-held-out-rules.txt")]
    for size in (1, 3, 10):
        right, silent = [], []
        for start in range(0, len(rules), size):
            chosen = (rules * 2)[start : start + size]
            ids = replace_rules(chain, [rule for rule, *_ in chosen])
            for learning_id, (_, *prompts) in zip(ids, chosen, strict=True):
                right += [learning_id in _pushed(chain, repo, prompt) for prompt in prompts]
            step = max(1, 10 // size)
            silent += [not _pushed(chain, repo, prompt) for prompt in unrelated[start // size % step :: step]]
        yield _share(f"{size} one-line rules{how}: right learning pushed", right, None)
        yield _share(f"{size} one-line rules{how}: silent", silent, 90)


def _pushed(chain: Chain, repo: Path, prompt: str) -> set[str]:
    return {row["id"] for row in chain.json("recall", f"--prompt={prompt}", cwd=repo)}


def _share(name: str, outcomes: list[bool], at_least: float | None) -> Figure:
    return Figure(f"{name} (of {len(outcomes)})", 100 * statistics.mean(outcomes), at_least=at_least, unit="%")


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").split("\n") if line and not line.startswith("# ")]
