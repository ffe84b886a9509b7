"""`chain browse` with 100,000 notes over the same with 1,000: the first screen, and a key press.

The notes are those of the `knowledge` benchmark, already indexed. The command runs on a pseudo-terminal of 80 by 24.
Each time ends when the text that the step changes has been written. The two sizes take turns. The keys follow the first
screen at once, so they meet the browser while it is still comparing the files with the index.
"""

import os
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pexpect

from benchmarks.bench_knowledge import write_notes
from benchmarks.measure import Figure
from tests.support.chain import EXECUTABLE, Chain
from tests.support.fresh import fresh_chain

_ROUNDS = 7
_PAUSE_SECONDS = 0.1  # between keys
# What is typed, and the text that shows it to be done.
_KEYS = {
    "Down": ("j", "2 of "),
    "Page Down": ("\x1b[6~", "19 of "),
    "End": ("\x1b[F", "000 of "),
    "f, the next scope": ("f", "1 of "),
    "Enter, to Detail": ("\r", "Key insight"),
}


def run(data: Path | None) -> Iterator[Figure]:
    yield from compare(1_000, 100_000)


def compare(small: int, large: int) -> Iterator[Figure]:
    with ExitStack() as stack:
        chains = [stack.enter_context(fresh_chain()) for _ in range(2)]
        for chain, size in zip(chains, (small, large), strict=True):
            chain.run("source", "add", write_notes(chain.user_home / "notes", size))
        rounds = [[_visit(chain) for chain in chains] for _ in range(_ROUNDS + 1)][1:]
    for step in rounds[0][0]:
        at_small, at_large = (statistics.median(visits[which][step] for visits in rounds) for which in (0, 1))
        name = f"{step}: {large:,} notes ({at_large * 1000:.0f} ms) over {small:,}"
        yield Figure(name, at_large / at_small, at_most=2)


def _visit(chain: Chain) -> dict[str, float]:
    """Start the browser, press each key once, and return the seconds that each step took."""
    environment = os.environ | chain.env | {"TERM": "xterm-256color"}
    started = time.perf_counter()
    options = {"cwd": chain.user_home, "env": environment, "encoding": "utf-8", "dimensions": (24, 80), "timeout": 120}
    with closing(pexpect.spawn(EXECUTABLE, ["browse"], **options)) as terminal:
        terminal.delaybeforesend = None
        terminal.expect_exact("1 of ")
        times = {"First screen": time.perf_counter() - started}
        for name, (typed, shown) in _KEYS.items():
            terminal.expect([pexpect.TIMEOUT], timeout=_PAUSE_SECONDS)
            terminal.expect(r"(?s).*")  # drops what the last step wrote
            started = time.perf_counter()
            terminal.send(typed)
            terminal.expect_exact(shown)
            times[name] = time.perf_counter() - started
        terminal.send("q")
        terminal.expect(pexpect.EOF)
    return times
