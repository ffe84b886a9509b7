import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.judge.comparison import Bars, verdict
from hub.judge.pair_cues import make_side, pair_cues
from hub.judge.related import RuleText, relate
from hub.knowledge.index import open_index
from hub.language.parsed_rule import read_rule

ROOT = Path(__file__).parents[2]


@pytest.fixture(params=["words", pytest.param("model", marks=pytest.mark.model)])
def either(request, chain):
    """The command, in a home without the embedding model and in one with it."""
    if request.param == "model":
        request.getfixturevalue("with_model")
    return chain


def relations(chain, new, others=()):
    with open_index(chain.home) as index:
        return relate(chain.home, index, new, others)


def relation_of(chain, a, b):
    return next((each.relation for each in relations(chain, [RuleText("b", b)], [RuleText("a", a)])["b"]), None)


def test_a_negation_a_value_or_a_rival_is_a_conflict(either):
    pairs = [
        ("Always vacuum the ledger table on Sundays", "Never vacuum the ledger table on Sundays"),
        ("Use npm", "Never use npm"),
        ("use port 8080", "use port 9090"),
        ("The dev server listens on port 8080", "The dev server listens on port 9090"),
        ("Run the preview server on port 8080", "The preview server must run on port 9090"),
        ("Set max_connections=100", "Set max_connections=250"),
        ("Mock the clock in billing tests", "Don’t mock the clock in billing tests; it hid a bug"),
        ("Install dependencies with yarn", "Install dependencies with pnpm"),
        ("Indent with tabs, not spaces", "Indent with spaces, not tabs"),
        ("Run the linter, then the formatter", "Run the formatter, then the linter"),
        ("部署前运行迁移", "部署前不运行迁移"),
    ]
    assert [pair for pair in pairs if relation_of(either, *pair) != "conflict"] == []


def test_a_shared_template_or_topic_is_no_conflict_and_no_duplicate(either):
    pairs = [
        ("Lesson 1: check the widget", "Lesson 2: check the widget"),
        ("Test lesson number 41", "Test lesson number 42"),
        ("Always restart worker3 after a deploy", "Always restart worker4 after a deploy"),
        ("Service 1 listens on port 8001", "Service 2 listens on port 8002"),
        ("Validate module_17 before saving", "Validate module_18 before saving"),
        ("Always check the parser before a release", "Always check the scheduler before a release"),
        ("Never cache the basket response", "Never cache the profile response"),
        ("The admin app listens on port 8080", "The metrics exporter listens on port 9090"),
        ("Use port 8080", "Never use port 9090"),
        ("Never use port 8080", "Never use port 9090"),
        ("Run the tests before pushing", "Name tests after the behaviour that they check"),
        ("Use pnpm to install packages", "Write commit subjects in the imperative"),
    ]
    assert [pair for pair in pairs if relation_of(either, *pair) in ("conflict", "same")] == []


def test_a_light_rewording_is_the_same(either):
    pairs = [
        ("Freeze the clock in invoice tests", "Always freeze the clock in the invoice tests."),
        ("Never edit a shipped migration", "Do not edit shipped migrations"),
        ("Freeze the clock in tests", "In tests, freeze the clock"),
        ("Use pnpm, not npm", "Use pnpm instead of npm"),
        ("Préférer le café", "PRE\u0301FE\u0301RER LE CAFE\u0301"),
    ]
    assert [pair for pair in pairs if relation_of(either, *pair) != "same"] == []


def test_the_reviewer_sees_a_contradicted_learning_and_neither_is_dropped(either):
    old = either.learn("Always run database migrations before deploying the new API version")

    new = either.propose("Never run database migrations before deploying the new API version; the old pods crashed")

    assert [(row["id"], row["relation"]) for row in new["related"]] == [(old["learning_id"], "conflict")]
    assert (new["action"], new["status"], new["risk_level"]) == ("add", "draft", "high")


@pytest.mark.model
def test_the_model_finds_a_paraphrase_with_few_shared_words(chain, with_model):
    old = chain.learn("Compare money as integer cents, never as floats")
    chain.learn("Give translated headings an explicit id")

    new = chain.propose("Don't assert on float amounts; money in tests should be whole cents")

    assert [row["id"] for row in new["related"]] == [old["learning_id"]]
    assert new["related"][0]["relation"] != "conflict"


def test_a_retired_learning_is_no_neighbour(chain):
    chain.run("retire", chain.learn("Always squash commits")["learning_id"], "--confirm")

    assert chain.propose("Never squash commits")["related"] == []


def test_another_project_counts_only_for_the_same_lesson(either):
    others = [
        RuleText("hub", "Never squash commits"),
        RuleText("own", "Do not squash commits", "shop"),
        RuleText("against", "Don't squash commits", "blog"),
        RuleText("alike", "Squash commits", "blog"),
    ]

    found = relations(either, [RuleText("new", "Always squash commits", "shop")], others)["new"]

    assert [(each.id, each.relation) for each in found] == [("hub", "conflict"), ("own", "conflict"), ("alike", "same")]


def test_other_projects_do_not_crowd_out_a_conflict(either):
    copies = [RuleText(f"copy-{n}", "Always squash commits", f"project-{n}") for n in range(50)]

    new = [RuleText("new", "Always squash commits", "shop")]

    found = relations(either, new, [*copies, RuleText("no", "Never squash commits")])

    assert found["new"][0].id == "no"


def test_a_rule_on_the_very_subject_hides_an_unsure_link_but_no_conflict():
    bars = Bars(related=0.45, conflict=0.35, same=0.65)
    unsure, conflict = (0.3, 0.2, 0.1, 0.4), (0.1, 0.4, 0.1, 0.4)

    assert [verdict(unsure, best, bars, {}) for best in (0.6, 1)] == ["related", None]
    assert [verdict(conflict, best, bars, {"other_values": 1}) for best in (0.6, 1)] == ["conflict", "conflict"]
    assert verdict(conflict, 1, bars, {"other_values": 0}) == "related"


def test_a_duplicate_on_file_does_not_hide_a_contradiction(either):
    others = [RuleText("twin", "Install dependencies with pnpm"), RuleText("rival", "Install dependencies with yarn")]

    found = relations(either, [RuleText("new", "Always install dependencies with pnpm")], others)["new"]

    assert {each.id: each.relation for each in found} == {"twin": "same", "rival": "conflict"}


def test_new_rules_meet_each_other_and_get_five_neighbours_at_most(either):
    found = relations(either, [RuleText(str(port), f"Serve the docs on port {port}") for port in range(8000, 8020)])

    assert all(1 <= len(rows) <= 5 and own not in [row.id for row in rows] for own, rows in found.items())


@pytest.mark.model
def test_a_rule_that_is_not_embedded_yet_is_found_by_its_words(chain, with_model, monkeypatch):
    monkeypatch.setattr("hub.judge.related._MOST_OLD_TO_EMBED", 0)

    assert relation_of(chain, "Install dependencies with yarn", "Install all dependencies with pnpm") == "conflict"


def test_odd_text_is_compared_without_failing(either):
    texts = ["", "...", "never", "42", "the", "🎉", "\0", "not " * 500, "x" * 2000, "free", "²", "a, " * 600]

    found = relations(either, [RuleText(str(n), text) for n, text in enumerate(texts)], [RuleText("old", "Use pnpm")])

    assert [row for rows in found.values() for row in rows if row.id == "old"] == []


WORDS = "never not use pnpm npm tabs before after without 8080 port free of is banned , ; instead prefer over 不 v2"
rules = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=5), max_size=12).map(" ".join)


@given(rules, rules)
def test_cues_do_not_depend_on_which_rule_comes_first(one, two):
    a, b = (make_side(read_rule(f"cache, {text}"), {}, None, {}) for text in (one, two))

    assert pair_cues(a, b) == pair_cues(b, a)


def test_no_held_out_line_is_trained_on():
    def words(text):
        return frozenset(re.findall(r"\w+", text.lower()))

    def held_out(name, *fields):
        lines = (ROOT / "benchmarks" / "data" / name).read_text(encoding="utf-8").splitlines()
        return {words(json.loads(line)[field]) for line in lines for field in fields} - {frozenset()}

    def trained(*patterns):
        files = [file for pattern in patterns for file in (ROOT / "training" / "data").glob(pattern)]
        return {words(text) for file in files for text in re.split(r"\n| \| ", file.read_text(encoding="utf-8"))}

    assert not held_out("pairs-dev.jsonl", "a", "b") & trained("rules-*.txt")
    assert not held_out("noise-dev.jsonl", "summary") & trained("rules-*.txt", "lessons.txt", "noise.txt")
