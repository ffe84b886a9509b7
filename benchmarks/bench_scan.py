"""`chain scan` with no language model: how well it finds lasting lessons, and what a large scan costs.

Lessons: each turn of `data/turns-held-out.jsonl` follows its agent's message in a session of its own, in the four
clients' formats in turn; `chain scan --dry-run` reads them. The turns are invented and model-labelled, and nothing was
fitted or tuned on them. Those marked `enriched` were added for being lasting, so they count towards recall alone.

Memory: the peak resident size of one `chain scan`, with the embedding model, over 500 MB of sessions. Half of that is
in one file. Each exchange has a prompt that no other has, 50 kB of tool output and a reply.
"""

import json
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.measure import Figure, peak_megabytes, seconds
from tests.support.fresh import fresh_chain
from tests.support.transcripts import CLIENTS, Session

TURNS = [json.loads(line) for line in (Path(__file__).parent / "data/turns-held-out.jsonl").read_bytes().splitlines()]
MEGABYTES = 500


def run(data: Path | None) -> Iterator[Figure]:
    yield from _quality("", model=True)
    yield from _quality(", words alone", model=False)
    yield from _size()


def _quality(mode: str, *, model: bool) -> Iterator[Figure]:
    with fresh_chain(model=model) as chain:
        sessions = [
            Session(client, chain.user_home, chain.user_home / "shop")
            .add(("user", "Please go on."), ("agent", turn["assistant"]), ("user", turn["user"]))
            .id
            for turn, client in zip(TURNS, cycle(CLIENTS))
        ]
        rows = json.loads(chain.spawn("scan", "--dry-run", "--json").stdout)
    captured = {row["session_id"] for row in rows if row["kind"] == "correction"}
    waiting = {row["session_id"] for row in rows if row["kind"] == "candidate"}
    natural = {session for session, turn in zip(sessions, TURNS, strict=True) if not turn.get("enriched")}
    lasting = {session for session, turn in zip(sessions, TURNS, strict=True) if turn["label"] == "lasting"}
    yield Figure(f"turns that give a rule{mode}", _share(natural, captured), at_most=0.04, unit="")
    yield Figure(f"rules, precision{mode}", _share(natural & captured, lasting), at_least=0.35, unit="")
    yield Figure(f"rules, recall{mode}", _share(lasting, captured), at_least=0.1, unit="")
    yield Figure(f"turns that wait as candidates{mode}", _share(natural, waiting), at_most=1 / 3, unit="")
    yield Figure(f"rules and candidates, recall{mode}", _share(lasting, captured | waiting), at_least=0.6, unit="")


def _share(sessions: set[str], those: set[str]) -> float:
    return len(sessions & those) / max(1, len(sessions))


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
