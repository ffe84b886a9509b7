"""The audit against the size of the tree, Insights against the number of deliveries, and staleness on real notes.

The audit is `chain audit --check` on 1,000 learnings: folders, single files, `**/name` globs, symbols and cited files,
a tenth of them gone. Each run starts with no memory of where a symbol was found. Comparing the rules with each other
does not depend on the tree, so it is skipped, which makes the ratio harder to meet.

The million deliveries are a year of log lines for the same learnings as the thousand, rolled up as hooks have that
done. The hooks' side of this is in `bench_delivery`.

Orbit's notes are read as a source of a repository of empty files, laid out from each of two listings of its tree. The
expected answer comes from a second, plain translation of its globs.
"""

import json
import random
import re
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, interpreter_starts, seconds
from hub.delivery.log import spool_file
from hub.delivery.usage import roll_up
from hub.home.clock import DAY, now
from hub.knowledge.learning import Citation
from tests.support.chain import Chain, git, make_repo
from tests.support.delivery import memory_of, write_note
from tests.support.fresh import fresh_chain
from tests.support.server import api_client

LEARNINGS = 1000


def run(data: Path | None) -> Iterator[Figure]:
    if data:
        yield from _orbit(data / "corpora" / "orbit")
    yield from _audit()
    yield from _insights()


def _orbit(corpus: Path) -> Iterator[Figure]:
    for listing in ("tree.txt", "tree-later.txt"):
        files = (corpus / listing).read_text().split("\n")[:-1]
        with fresh_chain() as chain:
            root = make_repo(chain.user_home / "orbit", dict.fromkeys(files, ""))
            chain.run("memory", "init", cwd=root)
            chain.run("source", "add", corpus / "learnings", "--project", "orbit")
            flagged = {row["id"] for row in chain.json("audit") if row["finding"] == "stale"}
            alive = {
                row["id"]: [any(map(_plain_regex(glob).fullmatch, files)) for glob in row["applies_to"]["paths"]]
                for row in chain.json("learnings")
            }
        dead = {id for id, globs in alive.items() if globs and not any(globs)}
        yield Figure(f"Orbit, {listing}: active notes whose globs all died", len(dead), unit="")
        yield Figure("  of those, not flagged", len(dead - flagged), at_most=0, unit="")
        yield Figure(f"  flagged among the other {len(alive) - len(dead)}", len(flagged - dead), at_most=0, unit="")


def _plain_regex(glob: str) -> re.Pattern[str]:
    wildcards = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    return re.compile("".join(wildcards.get(part) or re.escape(part) for part in re.split(r"(\*\*/|\*\*|\*|\?)", glob)))


def _audit() -> Iterator[Figure]:
    with fresh_chain() as small, fresh_chain() as large:
        roots = {small: _repository(small, 10_000), large: _repository(large, 100_000)}

        def audit(chain: Chain) -> None:
            Path(chain.home.state, "stale-checks.json").unlink(missing_ok=True)
            found = chain.spawn("audit", "--check", "--skip", "conflict", "--json", cwd=roots[chain], status=1)
            assert len(json.loads(found.stdout)) == LEARNINGS // 10

        audit(small)  # builds the indexes
        audit(large)
        pairs = [(seconds(lambda: audit(small)), seconds(lambda: audit(large))) for _ in range(3)]
        few, many = map(statistics.median, zip(*pairs, strict=True))
        yield Figure("audit of 1,000 learnings, 100,000 files against 10,000", many / few, at_most=12)
        yield Figure("  with 100,000 files", many, unit="s")
        yield Figure("  with 10,000 files", few, unit="s")
        recall = ("recall", "--path", "pkg1/mod1.py")
        starts = [interpreter_starts(chain, recall, runs=7, cwd=root) for chain, root in roots.items()]
        yield Figure(
            "recall, which follows staleness, 100,000 files against 10,000", starts[1] / starts[0], at_most=1.5
        )


def _repository(chain: Chain, size: int) -> Path:
    def name(n: int) -> str:
        return f"pkg{n % 1000}/mod{n}.py"

    # Few distinct contents keep git's object store, and so the set-up, small.
    texts = [f"def handle_{n}(request):\n" + "    request = check(request, strict=True)\n" * 20 for n in range(1000)]
    root = make_repo(chain.user_home / "shop", {name(n): texts[n % 1000] for n in range(size)})
    chain.run("memory", "init", cwd=root)
    for n in range(LEARNINGS):
        scopes = (
            {"paths": [f"pkg{n}/**"]},
            {"paths": [name(n)]},
            {"paths": [f"**/mod{n}.py"]},
            {"symbols": [f"handle_{n}"]},
            {"evidence": (Citation(refs=(name(n),)),)},
        )
        write_note(memory_of(chain), f"Validate request {n} first.", **scopes[n % 5])
    git(root, "rm", "-rq", *(f"pkg{n}" for n in range(LEARNINGS // 10)))
    git(root, "-c", "gc.auto=0", "commit", "-m", "Remove a tenth")
    return root


def _insights() -> Iterator[Figure]:
    with fresh_chain() as quiet, fresh_chain() as busy:
        ids = [write_note(quiet.home.notes, f"Validate request {n} first.") for n in range(200)]
        shutil.copytree(quiet.home.notes, busy.home.notes, dirs_exist_ok=True)
        _log_a_year(quiet, ids, 1000)
        _log_a_year(busy, ids, 1_000_000)
        assert sum(row["delivered"] for row in busy.json("stats")["learnings"]) == 1_000_000
        with api_client(quiet) as few, api_client(busy) as many:
            for name, path in (("Insights", "/insights"), ("a learning's page", f"/knowledge/learnings/{ids[0]}")):
                pairs = [
                    [seconds(lambda hub=hub, path=path: hub.get(path).raise_for_status()) for hub in (few, many)]
                    for _ in range(31)
                ]
                before, after = map(statistics.median, zip(*pairs, strict=True))
                yield Figure(f"{name} after a million deliveries, against a thousand", after / before, at_most=1.5)


def _log_a_year(chain: Chain, ids: list[str], deliveries: int) -> None:
    chance, started, calls = random.Random(1), now() - 365 * DAY, deliveries // 4
    Path(chain.home.state).mkdir(parents=True, exist_ok=True)
    for first in range(0, calls, 5000):
        rows = (
            [int(started + n * 365 * DAY / calls), "delivered", chance.sample(ids, 4), f"{n // 5:036}", "pi", "", 500]
            for n in range(first, min(first + 5000, calls))
        )
        Path(spool_file(chain.home)).write_text("\n".join(map(json.dumps, rows)))
        roll_up(chain.home)
