import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.judge.wording import ISSUE_CLASSES, Wording, word_rule

DRAFTED = {
    "Claimed tests passed without running them": "Do not claim tests passed without running them",
    "Claimed tests were green without a run": "Do not claim tests were green without a run",
    "Used stale log output as evidence": "Do not use stale log output as evidence",
    "Edited the wrong AGENTS.md": "Do not edit the wrong AGENTS.md",
    "The agent used npm instead of pnpm.": "Use pnpm, not npm.",
    "you ran pip install rather than uv add": "Run uv add, not pip install",
    "Used grep instead of reading the file": "Do not use grep instead of reading the file",
    "Forgot to run the migrations before seeding": "Run the migrations before seeding",
    "Claude didn’t update the changelog": "Update the changelog",
    "Never ran the linter before committing": "Run the linter before committing",
    "It keeps adding docstrings to private helpers": "Do not add docstrings to private helpers",
    "Codex always forgets to close the cursor": "Close the cursor",
    "It silently overwrote my .env again": "Do not overwrite my .env",
    "Force-pushed to main": "Do not force-push to main",
    "Edited the lockfile and committed it": "Do not edit the lockfile and commit it",
    "Should have asked before dropping the table": "Ask before dropping the table",
    "You shouldn't have touched vendor/": "Do not touch vendor/",
    "Tried to install packages with sudo": "Do not install packages with sudo",
    "The agent put the API key in settings.py": "Do not put the API key in settings.py",
    "Obfuscated the error message": "Do not obfuscate the error message",
    "Mocked the database. Use the real one.": "Do not mock the database. Use the real one.",
    "I told you not to touch the schema": "Do not touch the schema",
    "I never asked you to change the CI config": "Do not change the CI config",
    "you're mocking the class under test": "Do not mock the class under test",
    "No, use pnpm in this repo": "Use pnpm in this repo",
}
RULES = [
    "Use pnpm, never npm",
    "Never run migrations on production",
    "Never put secrets in fixtures",
    "Always freeze the clock in invoice tests.",
    "Don't edit generated files",
    "Run the tests before committing",
    "Keep using the v2 client",
    "Apply migrations with make migrate",
    "When a test is flaky, fix it rather than retrying",
    "Generated files must not be edited by hand",
    "Read the schema before writing a query",
    "We use tabs in Makefiles",
    "The staging database is shared. Ask before resetting it.",
    "Re-run the generator after changing the schema",
]
UNWORDABLE = [
    "Hit a 429 from the API",
    "Build failed on CI",
    "The deploy was a mess",
    "Why is this so slow?",
    "Did not work",
    "I asked for a review",
    "I gave you the wrong URL",
    "did you read the guide? commits get a sign-off",
    "Don't do that",
    "Fixed the login bug",
    "Put the key in the source",
    "Cached results are wrong",
    "テストを実行しなかった",
]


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
