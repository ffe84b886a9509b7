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

Steps = dict[str, tuple[str, str]]  # by name: what is typed, and the text that shows it to be done

_ROUNDS = 5
_LAPS = 3  # of the keys in each round; they end where they began
_PAUSE_SECONDS = 0.1  # between keys
_FIRST_SCREEN = "First screen"
_IN_LISTS: Steps = {
    "Down": ("j", "2 of "),
    "Page Down": ("\x1b[6~", "19 of "),
    "End": ("\x1b[F", "000 of "),
    "f, the next scope": ("f", "1 of "),
    "Enter, to Detail": ("\r", "Key insight"),
    "Backspace, to the list": ("\x7f", "scope:"),
    "x, to clear the filter": ("x", "1 of "),
    "/, to Search": ("/", "colleague"),
    "A letter, in its box": ("Q", "Q"),
    "Backspace, in its box": ("\x7f", "colleague"),
    "Shift-Tab, to Browse": ("\x1b[Z", "scope:"),
}
_IN_THE_GRAPH: Steps = {
    "g, to the entities": ("g", "--uses--"),
    "Down, to the next entity": ("j", "2 of "),
    "o, to its notes": ("o", "notes behind"),
    "Backspace, from its notes": ("\x7f", "Neighbourhood"),
    "v, to its map": ("v", " more]"),
    "h, to two hops": ("h", "2 hops"),
    "h, to one hop": ("h", "1 hop"),
    "e, to expand its ring": ("e", "fold"),
    "e, to fold it": ("e", "expand"),
    "Backspace, to the entities": ("\x7f", "Neighbourhood"),
    "Home, to the first entity": ("\x1b[H", "1 of "),
    "c, to the communities": ("c", " members "),
    "o, to a community's notes": ("o", "notes behind"),
    "Backspace, to the communities": ("\x7f", "Communities"),
    "Tab, to Browse": ("\t", "scope:"),
}


def run(data: Path | None) -> Iterator[Figure]:
    yield from compare(1_000, 100_000)


def compare(*sizes: int) -> Iterator[Figure]:
    with ExitStack() as stack:
        chains = {size: stack.enter_context(fresh_chain()) for size in sizes}
        for size, chain in chains.items():
            chain.run("source", "add", write_notes(chain.user_home / "notes", size))
        yield from _ratios(chains, _IN_LISTS, [_FIRST_SCREEN, *_IN_LISTS])
        for chain in chains.values():
            chain.run("graph", "--communities")
        yield from _ratios(chains, _IN_THE_GRAPH, list(_IN_THE_GRAPH))


def _ratios(chains: dict[int, Chain], steps: Steps, reported: list[str]) -> Iterator[Figure]:
    small, large = chains
    rounds = [{size: _visit(chain, steps) for size, chain in chains.items()} for _ in range(_ROUNDS)]
    for step in reported:
        times = {size: [each for visits in rounds for each in visits[size][step]] for size in chains}
        at_small, at_large = map(statistics.median, times.values())
        name = f"{step}: {large:,} notes ({at_large * 1000:.0f} ms) over {small:,}"
        yield Figure(name, at_large / at_small, at_most=2)


def _visit(chain: Chain, steps: Steps) -> dict[str, list[float]]:
    """Start the browser, go through the keys, and return the seconds that each step took."""
    environment = os.environ | chain.env | {"TERM": "xterm-256color"}
    started = time.perf_counter()
    options = {"cwd": chain.user_home, "env": environment, "encoding": "utf-8", "dimensions": (24, 80), "timeout": 120}
    with closing(pexpect.spawn(EXECUTABLE, ["browse"], **options)) as terminal:
        terminal.delaybeforesend = None
        terminal.expect_exact("1 of ")
        times = {_FIRST_SCREEN: [time.perf_counter() - started]}
        for name, (typed, shown) in [*steps.items()] * _LAPS:
            terminal.expect([pexpect.TIMEOUT], timeout=_PAUSE_SECONDS)
            terminal.expect(r"(?s).*")  # drops what the last step wrote
            started = time.perf_counter()
            terminal.send(typed)
            terminal.expect_exact(shown)
            times.setdefault(name, []).append(time.perf_counter() - started)
        terminal.send("q")
        terminal.expect(pexpect.EOF)
    return times
