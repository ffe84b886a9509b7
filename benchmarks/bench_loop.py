"""Capture, reflect, generate and apply, on words alone.

Capture and reflect are medians over `python -c pass`. Generate and apply are ratios of two sizes, each through the
command and so with its start-up. With `--data`, each file of `corpora/instructions` is used as an asset and as
AGENTS.md: apply must only add lines, and undo must give back the same bytes.
"""

import difflib
import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, interpreter_starts, peak_megabytes, seconds
from tests.conftest import SAMPLES
from tests.support.chain import make_repo
from tests.support.fresh import fresh_chain

_WEEK = [json.loads(line) for line in (SAMPLES / "week-of-captures.jsonl").read_text("utf-8").split("\n") if line]
_WORDS = sorted({word for row in _WEEK for word in row["summary"].lower().split() if word.isalpha()})


def inbox(count: int, *, hub_wide: bool = False) -> bytes:
    """Distinct captures with the sample week's fields and words."""
    draw = random.Random(count)
    rows = (draw.choice(_WEEK) | {"summary": " ".join(draw.sample(_WORDS, 14)).capitalize()} for _ in range(count))
    rows = ({**row, "repo_hint": None, "skill_slug": "testing"} if hub_wide else row for row in rows)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def run(data: Path | None) -> Iterator[Figure]:
    large = inbox(100_000)
    with fresh_chain() as chain:
        repo = make_repo(chain.user_home / "shop", remote="https://example.com/team/shop.git")
        chain.spawn("memory", "init", cwd=repo)
        capture = ["capture", "--event", "note", "--skill", "testing", "--summary", "Freeze the clock in tests"]
        yield Figure("capture, empty inbox", interpreter_starts(chain, capture, cwd=repo), at_most=3)

        def fill() -> None:
            shutil.rmtree(chain.home.archive, ignore_errors=True)
            Path(chain.home.inbox).write_bytes(large)

        fill()
        yield Figure("capture, 100,000 in the inbox", interpreter_starts(chain, capture, cwd=repo), at_most=3)
        reflect = interpreter_starts(chain, ["reflect"], runs=5, before=fill)
        yield Figure("reflect, 100,000 captures", reflect, at_most=55)
        fill()
        yield Figure("reflect, 100,000 captures: memory", peak_megabytes(chain, ["reflect"]), at_most=300, unit="MB")
    yield Figure("generate, 10,000 captures over 1,000", _generate(10_000) / _generate(1000), at_most=12)
    yield Figure("apply, 1,000 proposals to one file over 100", _apply(1000) / _apply(100), at_most=12)
    if data:
        files = sorted((data / "corpora/instructions").glob("*.sample"))
        harmed = sum(not _round_trip(file) for file in files)
        yield Figure(f"real instruction files that apply and undo harm, of {len(files)}", harmed, at_most=0, unit="")


def _generate(count: int) -> float:
    with fresh_chain() as chain:
        Path(chain.home.inbox).write_bytes(inbox(count))
        chain.spawn("status")
        return seconds(lambda: chain.spawn("reflect", "--improve"))


def _apply(count: int) -> float:
    with fresh_chain() as chain:
        Path(chain.home.inbox).write_bytes(inbox(count, hub_wide=True))
        chain.spawn("reflect", "--improve")
        chain.spawn("approve", *(row["id"] for row in chain.json("proposals")), "--confirm", "--append")
        return seconds(lambda: chain.spawn("apply"))


def _round_trip(file: Path) -> bool:
    original = file.read_bytes()
    with fresh_chain() as chain:
        repo = make_repo(chain.user_home / "shop")
        chain.run("memory", "init", "--destination", "repo", cwd=repo)
        (chain.root / "skills/real").mkdir()
        for target, folder in ((chain.root / "skills/real/SKILL.md", None), (repo / "AGENTS.md", repo)):
            target.write_bytes(original)
            learned = chain.learn("Freeze the clock in invoice tests", "--skill", "real", cwd=folder)
            before, after = (text.decode().splitlines() for text in (original, target.read_bytes()))
            changes = {change[0] for change in difflib.SequenceMatcher(None, before, after, False).get_opcodes()}
            chain.run("undo", learned["id"])
            if changes - {"equal"} != {"insert"} or target.read_bytes() != original:
                return False
    return True
