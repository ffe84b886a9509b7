import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.checks.check import Clause
from hub.checks.clauses import KEYS, parse_clauses, read_clauses
from hub.checks.levels import stops
from hub.checks.wording import describe_clause
from hub.errors import Invalid

GOOD = {"kind": "command", "commands": ["yarn"]}


def test_a_hand_written_clause_has_the_same_canonical_form():
    loose = {"Diff": "No", "ONLY": "Existing ", "except": None, "paths": " db/** ", "Kind": "File"}
    assert (
        json.dumps(parse_clauses(loose)) == '[{"kind": "file", "paths": ["db/**"], "only": "existing", "diff": false}]'
    )
    step = {"kind": "step", "commands": ["make", "make"], "before": "Finish"}
    assert parse_clauses([step, step]) == [{"kind": "step", "commands": ["make"]}]


@pytest.mark.parametrize(
    ("clause", "named"),
    [
        ("yarn", "`kind`"),
        ({"kind": "script"}, "`kind`"),
        ({"kind": "command"}, "`commands`"),
        ({**GOOD, "except": ["a"]}, "`except`"),
        ({**GOOD, "unless": [3]}, "`unless`"),
        ({**GOOD, "unless": ["a && b"]}, "`unless`"),
        ({**GOOD, "unless": ["--force"]}, "`unless`"),
        ({**GOOD, "unless": ["a" * 501]}, "`unless`"),
        ({**GOOD, "unless": ["a"] * 51}, "`unless`"),
        ({"kind": "file", "paths": ["../a"]}, "`paths`"),
        ({"kind": "file", "paths": ["a"], "only": "old"}, "`only`"),
        ({"kind": "file", "paths": ["a"], "diff": "maybe"}, "`diff`"),
        ({"kind": "content", "text": ["print("]}, "`text`"),
        ({"kind": "content", "text": ["\bprint"]}, "`text`"),
    ],
)
def test_a_bad_clause_is_refused_by_its_key_and_the_others_still_hold(clause, named):
    with pytest.raises(Invalid, match=f"Clause 2 .*{named}") as refusal:
        parse_clauses([GOOD, clause])
    assert refusal.value.remedy
    clauses, problems = read_clauses([clause, GOOD])
    assert (clauses, len(problems)) == ([GOOD], 1)


@pytest.mark.parametrize("text", [r"(a+)+$", r"import (\w+\s?)*;", r"^(a|aa)+$", r"x=(\d*,?)*y", r"(?:[a-z]+-?)+@"])
def test_an_exponential_expression_is_refused(text):
    with pytest.raises(Invalid, match="exponential"):
        parse_clauses({"kind": "content", "text": text})


def test_expressions_are_tried_in_any_thread():
    clauses = [{"kind": "content", "text": text} for text in (r"(a+)+$", r"(?<![\w.])(\w+\.)+print\(")]
    with ThreadPoolExecutor(1) as pool:
        good, problems = pool.submit(read_clauses, clauses).result()
    assert [clause["text"] for clause in good] == [[clauses[1]["text"]]]
    assert "exponential" in problems[0].cause


_VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text("a*|({,}) !\\'=", max_size=8), st.lists)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(list(KEYS)), st.lists(_VALUES, min_size=1, max_size=3))
def test_any_data_is_read_and_the_canonical_form_is_stable(kind, values):
    clauses, problems = read_clauses({"kind": kind, **dict(zip(KEYS[kind], values, strict=False))})
    assert len(clauses) + len(problems) == 1
    assert parse_clauses(clauses) == clauses


@pytest.mark.parametrize(
    ("clause", "words"),
    [
        ({"kind": "command", "commands": ["npm install"]}, "Stops `npm install`"),
        ({"kind": "file", "paths": ["db/**"], "only": "existing"}, "Stops changes to existing files in `db/**`"),
        (
            {"kind": "content", "text": ["a`b"], "except": ["x"]},
            "Stops new lines that match `` a`b `` in any file (but not `x`)",
        ),
        (
            {"kind": "step", "paths": ["*.proto"], "commands": ["make gen"], "before": ["git commit", "finish"]},
            "Requires `make gen` after a change to `*.proto` before `git commit` or finishing",
        ),
    ],
)
def test_plain_words(clause, words):
    assert describe_clause(Clause(clause)) == words


def test_levels():
    table = [(stops(name), stops(name, again=True)) for name in ("remind", "pause", "block")]
    assert table == [(False, False), (True, False), (True, True)]
