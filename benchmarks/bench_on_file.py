"""Does the file already say it? End to end through the CLI, on `eval/onfile-dev.jsonl` of the `--data` folder.

Each row has a `lesson`, the `file` of `corpora/instructions` that it is set against, a model's `label` (`same`,
`conflict` or `none`) and the `lines` that state the rule. Each file is put in a repository of its own, its lessons are
captured there, and `chain proposals` says which lines are shown. A line is right if it is among the first three
related rules, give or take two lines. A false conflict is one with a line, for a lesson not labelled `conflict`.
No row is printed, so files that are held back stay unseen.

To choose files, or to compare with a language model:

    python -m benchmarks.bench_on_file FOLDER [--file NAME]... [--endpoint URL [--model NAME]]
"""

import argparse
import json
import shutil
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.measure import Figure
from tests.support.chain import Chain, make_repo
from tests.support.fresh import fresh_chain

Row = dict[str, Any]

# The right line, at least; then at most: a line for a new lesson, a new lesson named, false conflict.
OFFLINE_TARGETS = (0.65, 0.35, 0.10, 0.05)
MODEL_TARGETS = (0.90, 0.15, 0.05, 0.05)


@dataclass(frozen=True)
class Outcome:
    label: str
    is_english: bool
    has_right_line: bool
    relations: list[str]  # of the lines shown


def run(data: Path | None) -> Iterator[Figure]:
    if data:
        yield from measure(data)


def measure(
    data: Path, files: Sequence[str] = (), endpoint: str | None = None, model: str = "default", embedding: bool = True
) -> Iterator[Figure]:
    by_file = defaultdict(list)
    for line in (data / "eval" / "onfile-dev.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if not files or row["file"].startswith(tuple(files)):
            by_file[row["file"]].append(row)
    outcomes: list[Outcome] = []
    for name, rows in by_file.items():
        with fresh_chain(model=embedding) as chain:
            if endpoint:
                chain.run("config", "set", "modelOverrides.classifyIssue.baseUrl", endpoint)
                chain.run("config", "set", "modelOverrides.classifyIssue.model", model)
            outcomes += try_file(chain, data / "corpora" / "instructions" / name, rows)
    for is_english in (True, False):
        some = [outcome for outcome in outcomes if outcome.is_english == is_english]
        yield from figures(some, is_english, has_model=endpoint is not None)


def try_file(chain: Chain, sample: Path, rows: Sequence[Row]) -> Iterator[Outcome]:
    name = sample.name.rpartition("--")[2].removesuffix(".sample")
    root = make_repo(chain.user_home / "project")
    shutil.copyfile(sample, root / name)
    chain.run("memory", "init", cwd=root)
    captures = [chain.capture(row["lesson"], cwd=root)["id"] for row in rows]
    chain.run("reflect", "--improve", cwd=root)
    related = {}
    for proposal in chain.json("proposals", "--status", "all", cwd=root):
        for item in proposal["evidence"]:
            related[item["id"]] = proposal["related"]
    for row, capture in zip(rows, captures, strict=True):
        first = [rule["line"] for rule in related[capture][:3] if rule["kind"] == "bullet"]
        is_right = any(abs(shown - line) <= 2 for shown in first for line in row["lines"])
        relations = [rule["relation"] for rule in related[capture] if rule["kind"] == "bullet"]
        yield Outcome(row["label"], row["lang"] == "en", is_right, relations)


def figures(outcomes: Sequence[Outcome], is_english: bool, has_model: bool) -> Iterator[Figure]:
    on_file = [outcome for outcome in outcomes if outcome.label != "none"]
    new = [outcome for outcome in outcomes if outcome.label == "none"]
    agreeing = [outcome for outcome in outcomes if outcome.label != "conflict"]
    opposed = [outcome for outcome in outcomes if outcome.label == "conflict"]
    least_right = most_shown = most_named = most_false = None
    if is_english:
        least_right, most_shown, most_named, most_false = MODEL_TARGETS if has_model else OFFLINE_TARGETS
    elif has_model:
        least_right = 0.9
    shares = (
        ("the right line is among the first three", [each.has_right_line for each in on_file], None, least_right),
        ("a line is shown for a new lesson", [bool(each.relations) for each in new], most_shown, None),
        ("a new lesson is called same or conflict", [is_named(each) for each in new], most_named, None),
        ("false conflict", ["conflict" in each.relations for each in agreeing], most_false, None),
        ("a conflict is called one", ["conflict" in each.relations for each in opposed], None, None),
    )
    language = "English" if is_english else "other languages"
    for name, cases, at_most, at_least in shares:
        if cases:
            yield Figure(f"{language}: {name}, of {len(cases)}", statistics.mean(cases), at_most, at_least, unit="")


def is_named(outcome: Outcome) -> bool:
    return "same" in outcome.relations or "conflict" in outcome.relations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="FOLDER", help="it holds corpora/ and eval/")
    parser.add_argument("--file", action="append", default=[], help="only the files whose names start with this")
    parser.add_argument("--endpoint", help="the address of an OpenAI-compatible model")
    parser.add_argument("--model", default="default", help="its name there")
    parser.add_argument("--words-alone", action="store_true", help="without the embedding model")
    args = parser.parse_args()
    for figure in measure(args.data.resolve(), args.file, args.endpoint, args.model, not args.words_alone):
        print(f"{figure.name:<72} {figure.value:.2f} {'' if figure.met else 'MISSED'}".rstrip())


if __name__ == "__main__":
    main()
