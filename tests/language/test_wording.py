import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.language.wording import ISSUE_CLASSES, Wording, word_rule
from tests.conftest import SAMPLES


def _notes(section):
    text = (SAMPLES / "notes.txt").read_text(encoding="utf-8")
    lines = text.partition(f"\n[{section}]\n")[2].partition("\n\n")[0].splitlines()
    assert lines
    return [line for line in lines if not line.startswith("# ")]


DRAFTED = dict(line.split(" => ") for line in _notes("reworded"))
RULES = _notes("rules")
UNWORDABLE = _notes("marked")


@pytest.mark.parametrize(("text", "rule"), DRAFTED.items())
def test_a_mistake_becomes_a_rule_in_the_users_own_words(text, rule):
    wording = word_rule(text)
    assert (wording.rule, wording.needs_rewording) == (rule, False)


@pytest.mark.parametrize("text", [*RULES, *DRAFTED.values()])
def test_a_rule_stays_as_it_is(text):
    wording = word_rule(text)
    assert (wording.rule, wording.needs_rewording) == (text, False)


@pytest.mark.parametrize("text", UNWORDABLE)
def test_what_cannot_be_worded_is_kept_and_marked(text):
    wording = word_rule(text)
    assert (wording.rule, wording.needs_rewording) == (text, True)


@pytest.mark.parametrize(
    ("text", "issue_class"),
    [
        ("Hit a 429 from the API", "transient"),
        ("Claimed tests passed without running the test command", "verification_overclaim"),
        ("Didn't run the tests", "verification_overclaim"),
        ("Refactored unrelated modules", "scope_drift"),
        ("Edited the wrong AGENTS.md", "unsafe_edit"),
        ("Used npm instead of pnpm", "wrong_tool"),
        ("Used stale log output as evidence", "stale_data"),
        ("Ignored the conventions in the README", "context_miss"),
        ("Named the branch badly", "other"),
    ],
)
def test_classes_go_by_whole_words(text, issue_class):
    assert word_rule(text).issue_class == issue_class


@pytest.mark.parametrize("piece", ["a: ", "we ", "in, ", "no, ", "only ", "used x instead of "])
def test_the_longest_summary_of_one_repeated_piece_is_worded(piece):
    assert word_rule((piece * 2000)[:2000]).rule


_WORDS = " ".join([*DRAFTED, *RULES, *UNWORDABLE]).split()


@given(st.text() | st.lists(st.sampled_from(_WORDS), max_size=8).map(" ".join))
def test_any_text_gives_one_line_and_a_class(text):
    wording = word_rule(text)
    assert isinstance(wording, Wording)
    assert wording.issue_class in ISSUE_CLASSES
    assert "\n" not in wording.rule
    assert bool(wording.rule) == bool(text.split())
