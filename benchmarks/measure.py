"""What every benchmark shares: timing against `python -c pass` and the result row."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.chain import EXECUTABLE, Chain


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_most: float | None = None
    at_least: float | None = None
    unit: str = "x"

    @property
    def met(self) -> bool:
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action: Callable[[], object], runs: int = 9) -> float:
    return statistics.median(seconds(action) for _ in range(runs))


def interpreter_starts(
    chain: Chain,
    args: Sequence[str],
    *,
    runs: int = 31,
    cwd: Path | None = None,
    stdin: Callable[[], str] = str,
    before: Callable[[], object] = str,
) -> float:
    """The median time of a command over that of `python -c pass`. They take turns, so that load hits both alike."""
    options = {"cwd": cwd or chain.user_home, "env": os.environ | chain.env, "stdout": subprocess.DEVNULL, "text": True}
    bare, timed = [], []
    for _ in range(runs):
        before()
        for _ in range(max(1, 15 // runs)):
            bare.append(
                seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], input="", check=True, **options))
            )
        timed.append(seconds(lambda: subprocess.run([EXECUTABLE, *args], input=stdin(), check=True, **options)))
    return statistics.median(timed) / statistics.median(bare)


def peak_megabytes(chain: Chain, args: Sequence[str], cwd: Path | None = None) -> float:
    # A small go-between, because a child's peak starts from the size of the process that forked it.
    report = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", report, EXECUTABLE, *args]
    peak = int(subprocess.check_output(command, cwd=cwd or chain.user_home, env=os.environ | chain.env))
    return peak / (1024 * 1024 if sys.platform == "darwin" else 1024)
