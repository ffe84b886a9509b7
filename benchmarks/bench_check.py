"""What `chain check` takes on a diff of 10,000 lines in 100 files, as multiples of `python -c pass`.

Of 10,000 learnings, 1,000 have a check. Three in ten of those search all Python files for an expression, three search
one service's, and four protect a path. The notes lie in a home, which has an index, or in a repository with no home, as
in CI, where every run reads them anew. One rule at `remind` is broken in every tenth file.
"""

import json
import os
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, interpreter_starts
from hub.home.paths import repo_notes
from tests.support.chain import Chain, git, make_repo
from tests.support.delivery import memory_of, write_note
from tests.support.fresh import fresh_chain

MANY = int(os.environ.get("CHAIN_BENCH_LEARNINGS", "10000"))
_FILES = 100
_LINES_A_FILE = 100
_TARGET = 25
_WORDS = "invoice cache queue token migration session report upload webhook schema search export coupon audit"


def run(data: Path | None) -> Iterator[Figure]:
    with fresh_chain() as chain:
        repo = make_repo(chain.user_home / "shop", remote="https://example.com/shop.git")
        chain.run("memory", "init", cwd=repo)
        _write_notes(memory_of(chain))
        yield from _figures(chain, repo, "in a home")
    with fresh_chain() as chain:
        homeless = Chain(chain.user_home, chain.user_home / "none")
        repo = make_repo(chain.user_home / "shop")
        _write_notes(Path(repo_notes(str(repo))))
        yield from _figures(homeless, repo, "in the repository, no home")
        assert not homeless.root.exists()


def _figures(chain: Chain, repo: Path, where: str) -> Iterator[Figure]:
    _write_code(repo, "old")
    _commit(repo)
    _write_code(repo, "new")
    yield Figure(f"check, {MANY:,} learnings {where}", _starts(chain, repo), at_most=_TARGET)
    git(repo, "add", "-A")
    yield Figure("  --staged", _starts(chain, repo, "--staged"), at_most=_TARGET)
    _commit(repo)
    yield Figure("  --base", _starts(chain, repo, "--base", "HEAD~1"), at_most=_TARGET)


def _starts(chain: Chain, repo: Path, *flags: str) -> float:
    done = chain.spawn("check", *flags, "--json", cwd=repo)
    assert len(json.loads(done.stdout)) == _FILES // 10
    assert f"Ran {MANY // 10 + 1:,} rules on {_FILES} files" in done.stderr
    return interpreter_starts(chain, ["check", *flags], runs=9, cwd=repo)


def _commit(repo: Path) -> None:
    git(repo, "add", "-A")
    git(repo, "-c", "gc.auto=0", "commit", "-qm", "Go on")


def _write_notes(folder: Path) -> None:
    chance = random.Random(1)
    for number in range(MANY):
        summary = "Validate the {} before the {} is saved".format(*chance.sample(_WORDS.split(), 2))
        if number % 10:
            write_note(folder, f"{summary} in service {number}", paths=[f"services/s{number}/**"])
        else:
            write_note(folder, f"{summary} in service {number}", check=(_clause(number // 10),), enforce="pause")
    printing = {"kind": "content", "text": [r"(?<![\w.])print\("], "paths": ["**/*.py"]}
    write_note(folder, "Log with structlog, not print", check=(printing,))


def _clause(number: int) -> dict[str, object]:
    service = f"services/s{number % _FILES}"
    if number % 10 < 3:
        return {"kind": "content", "text": [rf"(?<![\w.])legacy_call_{number}\("], "paths": ["**/*.py"]}
    if number % 10 < 6:
        return {"kind": "content", "text": [rf"\border\.total\s*=\s*{number}\b"], "paths": [f"{service}/**"]}
    return {"kind": "file", "paths": [f"{service}/generated_{number}/**"], "only": "existing"}


def _write_code(repo: Path, age: str) -> None:
    """Write the services. The new ones add to the old, in ten places each."""
    for number in range(_FILES):
        lines = []
        for block in range(10):
            lines.append(f"def step_{block}(order):")
            if age == "new":
                lines += [f"    part_{block}_{n} = rate_{number}(order.total, {n})" for n in range(_LINES_A_FILE // 10)]
            lines += [f"    return order.total + {block}", ""]
        if age == "new" and number % 10 == 0:
            lines[1] = "    print(order)"
        file = repo / f"services/s{number}/main.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(lines))
