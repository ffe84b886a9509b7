"""How much of what people paste is masked, how much ordinary text is harmed, and how the time grows.

The tables are model-written. The patterns are fitted to two of them, which the tests hold. The figures come from the
`-blind` tables, whose author saw neither. Real text is taken to hold no secret, so each changed line counts as harmed.

The tables' values are made from a seed. They draw on facts in the rule sets of gitleaks, detect-secrets, secretlint and
truffleHog's `truffleHogRegexes`; no code is taken from them.
"""

import re
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.measure import Figure, median_seconds
from benchmarks.secret_forms import Case, cases
from hub.inbox.redact import redact

_SEEDS = 8
_PACKAGES = ("sqlalchemy", "litestar", "huggingface_hub", "pydantic", "httpx", "psycopg", "uvicorn", "jinja2")
_TELLING = re.compile(r"(?i)passw|secret|token|credential|api.?key|authoriz|cookie")
_NEAR_MISSES = ("key=", "a://b:", "token ", "curl ", "password='", "<password ", "mysql -", "Cookie: a", "aB3", " ")


def run(data: Path | None) -> Iterator[Figure]:
    yield from _shares(cases("forms-blind", _SEEDS), cases("ordinary-blind", _SEEDS))
    installed = Path(sysconfig.get_path("purelib"))
    yield from _harm("installed packages", (file for name in _PACKAGES for file in (installed / name).rglob("*.py")))
    if data:
        yield from _harm("real notes", (file for file in data.glob("corpora/**/*") if file.suffix in (".md", ".yaml")))
    yield Figure("time for 8 times the near misses, at worst", max(map(_growth, _NEAR_MISSES)), at_most=16)


def _shares(secrets: list[Case], plain: list[Case]) -> Iterator[Figure]:
    masked = sum(not case.leaks_in(redact(case.text)) for case in secrets)
    yield Figure(f"masked, {len(secrets) // _SEEDS} forms", masked / len(secrets), at_least=0.95, unit="")
    harmed = sum(redact(case.text) != case.text for case in plain)
    yield Figure(f"harmed, {len(plain) // _SEEDS} look-alikes", harmed / len(plain), at_most=0.02, unit="")


def _harm(name: str, files: Iterable[Path]) -> Iterator[Figure]:
    lines = telling = harmed = 0
    for file in files:
        text = file.read_text("utf-8", "replace")
        kept = set(redact(text).splitlines())
        for line in text.splitlines():
            lines += 1
            telling += bool(_TELLING.search(line))
            harmed += line not in kept
    yield Figure(f"lines harmed, of {lines:,} in {name}", harmed, unit="")
    yield Figure(f"  as a share of the {telling:,} that speak of secrets", harmed / telling, at_most=0.02, unit="")


def _growth(unit: str) -> float:
    short = f"password: a {unit * (10_000 // len(unit))}"
    long = f"password: a {unit * (80_000 // len(unit))}"
    return median_seconds(lambda: redact(long), 3) / median_seconds(lambda: redact(short), 3)
