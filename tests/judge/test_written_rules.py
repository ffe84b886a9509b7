import pytest

from hub.checks.clauses import parse_clauses
from hub.judge.inference.written import written_clauses


@pytest.mark.parametrize(
    ("rule", "key", "value"),
    [
        ("ONLY use uv, NEVER pip", "commands", "pip"),
        ("FORBIDDEN: `uv pip install`", "commands", "uv pip install"),
        ("Do not force push. It destroys work when others have pulled.", "commands", "git push --force|-f"),
        ("Never push directly to `main`.", "commands", "git push main|*:main"),
        ("DO NOT use `tick edit` - it opens an editor", "commands", "tick edit"),
        ("Never run `git reset --hard` unless the user asks.", "commands", "git reset --hard"),
        ("Before committing, run `cargo fmt`.", "before", "git commit"),
        ("Never modify existing migrations in `db/migrations/`.", "paths", "db/migrations/**"),
        ("Do not use `console.log`; use the logger.", "text", r"\bconsole\.log\b"),
        ("Avoid adding `@ts-ignore` comments.", "text", r"@ts-ignore\b"),
    ],
)
def test_an_outright_order_gets_a_clause(rule, key, value):
    assert parse_clauses(written_clauses(rule))[0][key] == [value]


@pytest.mark.parametrize(
    "rule",
    [
        "Never use `rm -rf`. Exception: the build folder.",
        "FORBIDDEN `except Exception:` - unless in top-level handlers",
        "Don't use `asyncio.sleep` in tests.",
        "When you release. Never run `npm publish`.",
        "All calls to the platform go through its own command line tool. Do not use `curl`.",
        "Never use `master`; the branch is `main`.",
        "Never use `setup.py`.",
    ],
)
def test_a_rule_with_a_condition_or_an_exception_gets_none(rule):
    assert written_clauses(rule) == []
