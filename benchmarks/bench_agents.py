"""How soon `chain mcp` gives a client its tools, as a multiple of `python -c pass`.

Each run starts the server, opens as Codex does, waits for the list of tools and ends the server. It is measured with
the SDK's answers recorded, as `chain setup` leaves them, and with that record deleted before each run.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, median_seconds
from hub.agents.mcp.probe import served_tools
from tests.support.chain import EXECUTABLE
from tests.support.fresh import fresh_chain


def run(data: Path | None) -> Iterator[Figure]:
    with fresh_chain() as chain:

        def greet() -> None:
            assert "capture" in served_tools([EXECUTABLE, "mcp"])

        def greet_unrecorded() -> None:
            Path(chain.home.cache, "mcp-greeting.json").unlink(missing_ok=True)
            greet()

        bare = median_seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True), runs=31)
        yield Figure("mcp lists its tools, first start after an upgrade", median_seconds(greet_unrecorded, 5) / bare)
        yield Figure("mcp lists its tools", median_seconds(greet, 31) / bare, at_most=10)
