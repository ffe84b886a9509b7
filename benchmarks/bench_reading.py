"""Reading the rules on file. Needs `--data`.

Each file of `corpora/instructions` is read as the AGENTS.md of a folder of its own. The speed is that of the longest
file over that of each tenth of it, on average, in processor time.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.measure import Figure
from hub.knowledge.on_file.finding import rules_on_file

_RUNS = 3


def run(data: Path | None) -> Iterator[Figure]:
    if data is None:
        return
    contents = [file.read_bytes() for file in sorted((data / "corpora/instructions").glob("*.sample"))]
    failed = sum(not _read(content)[0] for content in contents)
    yield Figure(f"real instruction files read with a problem or changed, of {len(contents)}", failed, 0, unit="")
    longest = max(contents, key=len)
    lines = longest.splitlines(keepends=True)
    tenths = [b"".join(lines[len(lines) * n // 10 : len(lines) * (n + 1) // 10]) for n in range(10)]
    whole = _least_seconds(longest)
    part = statistics.mean(map(_least_seconds, tenths))
    yield Figure(f"reading {len(longest) // 1000} kB over a tenth of it", whole / part, at_most=15)
    yield Figure(f"reading {len(longest) // 1000} kB", whole, unit="s")


def _least_seconds(content: bytes) -> float:
    return min(_read(content)[1] for _ in range(_RUNS))


def _read(content: bytes) -> tuple[bool, float]:
    """Return whether it was read cleanly, and how long that took. A new folder keeps any cache out of it."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, HOME=folder, CLAUDE_CONFIG_DIR=""):
        file = Path(folder, "project", "AGENTS.md")
        file.parent.mkdir()
        file.write_bytes(content)
        started = time.process_time()
        found = rules_on_file(str(file.parent))
        taken = time.process_time() - started
        return not found.problems and file.read_bytes() == content, taken
