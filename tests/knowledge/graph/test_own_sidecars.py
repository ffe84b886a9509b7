"""The graph of Chain's own learnings holds what their words and history support, and nothing else."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hub.knowledge.graph.sidecar_text import render_sidecar
from hub.knowledge.learning import Learning
from hub.matching.scope import Scope

ID = "L-7k2m9q4xw1ab"
TYPES_THAT_REFLECT_CHECKS = {"technology", "error", "pattern", "function", "concept", "tool"}


def sidecar(rule, **fields):
    return yaml.safe_load(render_sidecar(Learning(ID, rule, rule, **fields)))


def triples(document):
    return {(edge["source"], edge["type"], edge["target"]) for edge in document["relationships"]}


def test_apply_writes_a_sidecar_with_the_lessons_entities(chain, project):
    rule = "Use pnpm, not npm, when you change web/package.json"
    learning_id = chain.learn(rule, "--skill", "testing", "--symbol", "load_lockfile", cwd=project)["learning_id"]

    (row,) = chain.json("learnings")
    written = yaml.safe_load(Path(row["file"]).with_suffix(".entities.yaml").read_text())

    assert {"pnpm", "npm", "web/package.json", "load_lockfile", "shop"} <= {e["name"] for e in written["entities"]}
    assert {("pnpm", "supersedes", "npm"), (learning_id, "part_of", "shop")} <= triples(written)
    labels = {node["name"]: node["label"] for node in chain.json("graph", "pnpm")["nodes"]}
    assert labels == {"pnpm": "pnpm", "npm": "npm", learning_id: row["title"]}


def test_a_replaced_rule_leaves_the_graph_but_for_its_history(chain, project):
    old = chain.learn("Use yarn, not npm", cwd=project)["learning_id"]
    proposal = chain.propose("Use pnpm, not yarn", cwd=project)
    chain.run("approve", proposal["id"], "--confirm", "--apply", "--update", old, cwd=project)
    new = proposal["learning_id"]

    edges = {(e["source"], e["type"], e["target"]) for e in chain.json("graph", new, "--hops", "2")["edges"]}

    assert {(new, "supersedes", old), ("pnpm", "supersedes", "yarn")} <= edges
    assert chain.json("graph", "npm")["edges"] == []


def test_undo_takes_a_learning_out_of_the_graph(chain):
    applied = chain.learn("Run ruff before pytest")
    assert len(chain.json("graph", "ruff")["nodes"]) == 3

    chain.run("undo", applied["id"])

    assert "no entity" in chain.run("graph", "ruff", status=1).stderr


@pytest.mark.parametrize(
    ("rule", "names"),
    [
        ("Never run git push --force on main.", {"git push --force", "git"}),
        ("Keep API_KEY in .env, and read it with os.environ.get()", {"API_KEY", ".env", "os.environ.get()"}),
        ("Do not touch migrations/** or the Makefile.", {"migrations/**", "Makefile"}),
        ("Build it with `bazelisk build //...`", {"bazelisk build //..."}),
        ("提交前运行pytest测试", {"pytest"}),
        ("Prefer nextest over ctest.", {"nextest", "ctest"}),
        ("Make sure that you go slowly and/or just run it, e.g. at 10:30.", set()),
        ("See https://example.com/docs/setup.md or example.com first.", set()),
        ("Use the short form, not the long one.", set()),
    ],
)
def test_entities_are_what_the_rule_names(rule, names):
    assert {entity["name"] for entity in sidecar(rule)["entities"]} == {ID, *names}


@pytest.mark.parametrize(
    ("rule", "stated"),
    [
        ("Use pnpm, never npm or yarn", {("pnpm", "supersedes", "npm"), ("pnpm", "supersedes", "yarn")}),
        ("Don't use pip; use uv instead.", {("uv", "supersedes", "pip")}),
        ("This repo uses uv rather than poetry", {("uv", "supersedes", "poetry")}),
        ("When you add a package, install it with pnpm, not npm", {("pnpm", "supersedes", "npm")}),
        ("Run alembic before pytest", {("pytest", "requires", "alembic")}),
        ("charge_card raises TimeoutError under load", {("charge_card", "causes", "TimeoutError")}),
        ("Call reset_pool() to fix PoolError", {("reset_pool()", "solves", "PoolError")}),
        ("Run ruff and mypy", set()),
        ("Don't use pnpm instead of npm", set()),
        ("Never run pytest before alembic", set()),
        ("Do not assume that pytest needs docker", set()),
        ("Check whether pytest needs docker", set()),
        ("If redis fails with TimeoutError, retry", set()),
        ("The slow part is docker, not pytest", set()),
        ("People keep using npm instead of pnpm", set()),
        ("You ran npm instead of pnpm", set()),
    ],
)
def test_two_entities_are_joined_only_as_the_words_say(rule, stated):
    assert {edge for edge in triples(sidecar(rule)) if ID not in edge} == stated


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("Never use npm.", "prevents"),
        ("No npm in this repository", "prevents"),
        ("The build does not use npm.", "relates_to"),
        ("Always use npm.", "uses"),
        ("Never run npm without a lock file", "relates_to"),
        ("Don't forget to run npm", "relates_to"),
        ("You keep using npm", "relates_to"),
    ],
)
def test_a_learning_rules_out_only_what_it_bans_outright(rule, kind):
    assert triples(sidecar(rule)) == {(ID, kind, "npm")}


words = st.sampled_from(["use", "npm", "NPM", "pnpm,", "not", "never", "`a b`", "`", "no", "a_b", "a-b", "1.10", "---"])
texts = st.text() | st.lists(words).map(" ".join)


@given(rule=texts, scoped=st.lists(texts, max_size=3), project=st.none() | texts)
def test_every_sidecar_is_one_that_reflect_and_ainb_accept(rule, scoped, project):
    document = sidecar(rule, applies_to=Scope(*[tuple(scoped)] * 3), project=project, supersedes="L-000000000000")

    names = [entity["name"] for entity in document["entities"]]
    assert len(names) == len(set(names))
    for entity in document["entities"]:
        assert entity["type"] in TYPES_THAT_REFLECT_CHECKS
        assert all(isinstance(value, str) and value.strip() for value in entity.values())
    for edge in document["relationships"]:
        assert edge["source"] in names and edge["target"] in names and edge["source"] != edge["target"]
        assert edge["description"] and edge["strength"] in range(1, 11)


def reworded_by_hand(chain, change_sidecar):
    """Learn a rule about pnpm, make it one about bun in its note, and return the graph's entities."""
    chain.learn("Use pnpm, never npm")
    note = Path(chain.json("learnings")[0]["file"])
    beside = note.with_suffix(".entities.yaml")
    beside.write_text(change_sidecar(beside.read_text()))
    chain.run("graph")
    note.write_text(note.read_text().replace("pnpm", "bun"))
    return {row["name"] for row in chain.json("graph")}


@pytest.mark.parametrize(
    "reformat",
    [str, lambda text: text.replace("\n", "\r\n"), lambda text: yaml.safe_dump(yaml.safe_load(text))],
    ids=["as written", "with CRLF", "without its comment"],
)
def test_a_sidecar_that_nobody_edited_follows_its_note(chain, reformat):
    assert reworded_by_hand(chain, reformat) & {"bun", "pnpm"} == {"bun"}


def test_a_sidecar_that_was_edited_keeps_its_word(chain):
    names = reworded_by_hand(chain, lambda text: text.replace("pnpm", "corepack"))

    assert names & {"bun", "corepack"} == {"corepack"}
