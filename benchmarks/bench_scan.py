"""`chain scan`: how well it finds corrections, and what a large scan costs.

F1: each model-labelled turn of `data/turns-dev.jsonl` follows its agent's message in a session of its own, in the four
clients' formats in turn; `chain scan --dry-run` reads them. None is in the training data, and the thresholds come from
the training data alone. The first 40 lines served as a sample of the style when that data was written, so the other 160
are also given by themselves.

Memory: the peak resident size of one `chain scan`, with the embedding model, over 500 MB of sessions. Half of that is
in one file. Each exchange has a prompt that no other has, 50 kB of tool output and a reply.
"""

import json
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.measure import Figure, fresh_chain, peak_megabytes, seconds
from tests.support.transcripts import CLIENTS, Session

TURNS = [json.loads(line) for line in (Path(__file__).parent / "data/turns-dev.jsonl").read_bytes().splitlines()]
MEGABYTES = 500


def run(data: Path | None) -> Iterator[Figure]:
    yield from _quality("", model=True)
    yield from _quality(", words alone", model=False)
    yield from _size()


def _quality(mode: str, *, model: bool) -> Iterator[Figure]:
    with fresh_chain(model=model) as chain:
        sessions = [
            Session(client, chain.user_home, chain.user_home / "shop")
            .add(("agent", turn["assistant"]), ("user", turn["user"]))
            .id
            for turn, client in zip(TURNS, cycle(CLIENTS))
        ]
        rows = json.loads(chain.spawn("scan", "--dry-run", "--json").stdout)
    found = {row["session_id"] for row in rows if row["kind"] == "correction"}
    pairs = [(session in found, turn["label"] == "correction") for session, turn in zip(sessions, TURNS, strict=True)]
    precision, recall, f1 = _scores(pairs)
    yield Figure(f"corrections, F1{mode}", f1, at_least=0.76, unit="")
    yield Figure(f"corrections, precision{mode}", precision, unit="")
    yield Figure(f"corrections, recall{mode}", recall, unit="")
    yield Figure(f"corrections, F1 on the last 160 turns{mode}", _scores(pairs[40:])[2], unit="")


def _scores(pairs: list[tuple[bool, bool]]) -> tuple[float, float, float]:
    hits, found, real = sum(map(all, pairs)), sum(pair[0] for pair in pairs), sum(pair[1] for pair in pairs)
    return hits / found, hits / real, 2 * hits / (found + real)


def _size() -> Iterator[Figure]:
    output = "".join(f"tests/test_cart.py::test_total_{number} PASSED\n" for number in range(1200))
    turns = enumerate(cycle(TURNS))
    with fresh_chain(model=True) as chain:
        for megabytes, client in zip([MEGABYTES / 2] + [MEGABYTES / 200] * 100, cycle(CLIENTS)):
            session = Session(client, chain.user_home, chain.user_home / "shop")
            while session.path.stat().st_size < megabytes * 1e6:
                number, turn = next(turns)
                prompt = ("user", f"{turn['user']} (item {number})")
                session.add(("run", "pytest -v", 0, output), ("agent", turn["assistant"]), prompt)
        peaks: list[float] = []
        first = seconds(lambda: peaks.append(peak_megabytes(chain, ["scan"])))
        again = seconds(lambda: chain.spawn("scan"))
    yield Figure(f"peak memory, scanning {MEGABYTES} MB", peaks[0], at_most=400, unit="MB")
    yield Figure(f"time to scan {MEGABYTES} MB", first, unit="s")
    yield Figure("scanning again with nothing new, over the first scan", again / first)
