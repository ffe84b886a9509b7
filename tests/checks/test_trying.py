"""Trying a check on a typed example."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from hub.checks.trying import Example, try_check
from hub.errors import Invalid

CHECK = [
    {"kind": "command", "commands": ["pytest"]},
    {"kind": "file", "paths": ["migrations/**"], "only": "existing"},
    {"kind": "file", "paths": ["*.md"], "only": "new"},
    {"kind": "content", "text": [r"print\("], "paths": ["**/*.py"], "except": ["scripts/**"]},
    {"kind": "step", "commands": ["make gen"], "paths": ["**/*.{proto,thrift}"], "before": ["git commit"]},
]
RULE = "Use `uv run pytest`, never bare `pytest`"


@pytest.mark.parametrize(
    ("example", "verdict", "reason"),
    [
        (Example("cd api && pytest -q"), "Would be stopped once.", "This runs `pytest -q`."),
        (Example("uv run pytest"), "Would go through.", "No clause matches it."),
        (Example("rm migrations/1.sql"), "Would be stopped once if the file exists already.", "`migrations/1.sql`"),
        (Example(path="/work/api/PLAN.md"), "Would be stopped once if the file is new.", "This creates `PLAN.md`."),
        (Example(path="app/a.py", snippet="x = 1\nprint(x)"), "Would be stopped once.", "This adds `print(x)`"),
        (Example(path="app/a.py", snippet="# print(x)"), "Would go through.", "No clause"),
        (Example(path="scripts/a.py", snippet="print(x)"), "Would go through.", "No clause"),
        (Example("git commit -m x"), "Would be stopped once while a step is due.", "Requires `make gen`"),
        (Example("make gen && git commit -m x"), "Would go through.", "No clause"),
        (Example(path="api/v1.proto"), "Would go through.", "It makes a step due."),
    ],
)
def test_it_says_whether_an_example_is_stopped_and_why(example, verdict, reason):
    answer = try_check(CHECK, example, level="pause", rule=RULE, root="/work/api")
    assert answer.verdict == verdict
    assert reason in answer.reasons[0]


@pytest.mark.parametrize(("level", "verdict"), [("remind", "Would get a reminder."), ("block", "Would be stopped.")])
def test_the_verdict_follows_the_level(level, verdict):
    assert try_check(CHECK, Example("pytest"), level=level, rule=RULE).verdict == verdict


def test_nothing_is_run(tmp_path):
    answer = try_check(CHECK, Example("touch PLAN.md"), level="block", rule=RULE, root=str(tmp_path))
    assert answer.is_breach
    assert not (tmp_path / "PLAN.md").exists()


def test_a_slow_expression_ends_in_a_servers_thread_too():
    check = [{"kind": "content", "text": ["(a+)+$"]}]
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(try_check, check, Example(path="a.py", snippet="a" * 60 + "!"), level="pause", rule="")
    assert "ran out of time" in answer.result().reasons[0]


@pytest.mark.parametrize("example", [Example(), Example(snippet="print(1)"), Example("x" * 10_001)])
def test_an_empty_or_huge_example_is_refused(example):
    with pytest.raises(Invalid):
        try_check(CHECK, example, level="pause", rule=RULE)
