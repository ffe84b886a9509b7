"""What a newcomer meets in an untidy repository, or after a wrong turn."""

import os

import pexpect
import pytest

from hub.cli.review.legend import MEANINGS
from hub.pipeline.review import keys
from tests.support.chain import EXECUTABLE, git, make_repo, write_files
from tests.support.endpoint import endpoint, programs  # noqa: F401
from tests.support.server import api  # noqa: F401
from tests.support.terminal import answer, finish

PNPM = "Use pnpm, never npm"


def test_start_names_the_file_that_rules_would_go_to(chain, user_home, terminal):
    root = make_repo(user_home / "web shop", {"CLAUDE.md": "# Shop\n", "api/main.py": ""})
    child = terminal("start", cwd=root / "api")

    answer(child, ("through this repository (CLAUDE.md)", ""), ("[y/N]", "y\r"))

    assert finish(child) == 0
    assert chain.json("note", PNPM, cwd=root)["target_path"] == "CLAUDE.md"


@pytest.mark.parametrize(("typed", "status", "linked"), [("\r", 1, []), ("y\r", 0, ["Documents"])])
def test_start_asks_before_it_takes_a_folder_without_git(chain, user_home, terminal, typed, status, linked):
    (user_home / "Documents").mkdir()
    child = terminal("start", cwd=user_home / "Documents")

    answer(child, ("is not a git repository", ""), ("[y/N]", typed))

    assert finish(child) == status
    assert "Share" not in child.logfile_read.getvalue()
    assert [row["name"] for row in chain.json("memory", "list")] == linked


@pytest.mark.parametrize(
    ("patterns", "ignored"),
    [(".*\n!.gitignore\n", ".chain-hub/learnings"), ("AGENTS.md\n", "AGENTS.md"), ("*.md\n!*.md\n", None)],
)
def test_rules_that_git_ignores_are_not_taken_for_shared(chain, user_home, patterns, ignored):
    root = make_repo(user_home / "web shop", {".gitignore": patterns})
    chain.run("memory", "init", "--destination", "repo", cwd=root)

    card = " ".join(chain.json("note", PNPM, cwd=root)["warnings"])
    doctor = chain.run("doctor", cwd=root, status=None).stdout
    start = chain.run("start", cwd=root).stdout

    for said in (card, doctor, start):
        assert ("Git ignores" in said) == bool(ignored)
        assert not ignored or (f"Git ignores {ignored}," in said and ".gitignore, line 1" in said)


def test_a_review_starts_with_the_project_that_it_is_run_in(chain, project, user_home, terminal):
    chain.run("memory", "init", cwd=make_repo(user_home / "api"))
    chain.capture("Answer in English", "--hub-wide")
    chain.capture("Freeze the clock", cwd=user_home / "api")
    chain.capture(PNPM, cwd=project)
    child = terminal("review", cwd=project)

    answer(child, ("shop · 3 to review", ""), ("quit", "s"), ("Hub-wide · 2", ""), ("quit", "s"), ("api · 1", ""))
    answer(child, ("quit", "q"))

    assert finish(child) == 0


def test_a_note_says_when_it_would_stop_nothing(chain, project):
    assert "stops nothing" in chain.run("note", "Keep functions small", cwd=project).stdout
    assert "stops nothing" not in chain.run("note", PNPM, cwd=project).stdout


def test_a_note_stays_private_where_that_was_chosen(chain, project):
    chain.run("memory", "init", "--destination", "memory", cwd=project)
    assert ".md in Chain's home" in chain.run("note", PNPM, cwd=project).stdout


@pytest.mark.parametrize(
    ("words", "is_raw"), [("From now on run `make lint` before committing.", False), ("Next time it failed", True)]
)
def test_an_order_for_the_future_needs_no_comma(chain, words, is_raw):
    assert chain.json("note", words)["needs_rewording"] == is_raw


def test_a_review_explains_its_keys(chain, project, terminal):
    chain.run("note", PNPM, cwd=project)
    child = terminal("review", cwd=project)

    answer(child, ("quit", "?"), (MEANINGS["c"], ""), (MEANINGS["w"], ""), ("quit", "q"))

    assert finish(child) == 0
    every_key = {key for name, key in vars(keys).items() if name.isupper()}
    assert every_key - set(MEANINGS) == {keys.CONFIRM, keys.HELP}


def test_giving_up_on_a_scope_leaves_it_as_it_was(chain, project, terminal):
    chain.run("note", "Freeze the clock", "--command", "pytest", cwd=project)
    child = terminal("review", cwd=project)

    answer(child, ("quit", "w"), ("Paths", "\x04"), ("quit", "q"))

    assert finish(child) == 0
    assert chain.json("proposals")[0]["applies_to"]["commands"] == ["pytest"]


def test_a_key_has_the_model_reword_a_proposal(chain, project, terminal, endpoint):  # noqa: F811
    chain.propose("Said that the tests passed without running them", cwd=project)
    chain.run("config", "set", "modelOverrides.draftRule.model", "tiny")
    chain.run("config", "set", "modelOverrides.draftRule.baseUrl", endpoint.url)
    rule = "Run the tests before saying that they pass."
    endpoint.replies = [(401, "who?")]
    child = terminal("review", cwd=project)

    answer(child, ("reword with model", ""), ("quit", "d"), ("wants a login", ""), ("quit", ""))
    endpoint.replies = [{"proposedText": rule, "rationale": "A claim needs a run."}]
    answer(child, ("", "d"), (rule, ""), ("quit", "a"), ("Applied", ""), ("quit", "q"))

    assert finish(child) == 0
    assert [row["summary"] for row in chain.json("learnings")] == [rule]


def test_a_card_fits_a_narrow_terminal_and_keeps_its_commands_whole(chain, project):
    rule = "Use pnpm, never npm, because the lock file of the workspace is the only one that the build reads"
    noted = chain.json("note", rule, cwd=project)
    environment = os.environ | chain.env | {"NO_COLOR": "1", "COLUMNS": "72"}

    shown = pexpect.run(f"{EXECUTABLE} show {noted['id']}", cwd=project, env=environment, encoding="utf-8", timeout=90)

    card = shown.partition("--- /dev/null")[0].partition("--- a/")[0]
    assert max(map(len, card.splitlines())) <= 72
    assert rule in " ".join(card.split())
    assert f"chain edit {noted['id']} --accept-reach" in card
    assert f"  {rule}\n" in chain.run("show", noted["id"], cwd=project).stdout


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("list", "learnings"), ("remove", "undo ID"), ("uninstall", "setup --remove"), (PNPM, "note TEXT")],
)
def test_another_word_for_a_command_leads_to_it(chain, typed, meant):
    assert f"Did you mean `chain {meant}`?" in chain.run(typed, status=2).stderr


def test_the_change_that_adds_a_rule_does_not_break_it(chain, project):
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    chain.run("export", "cursor", cwd=project)
    check = r"""[{"kind": "content", "text": ["console\\.log\\(", "debugger;"]}]"""
    chain.learn("Never call `console.log()`", edit=("--check", check, "--enforce", "pause"), cwd=project)
    chain.learn("Leave no `debugger;` behind", "--path", "src/**", cwd=project)
    assert len(list(project.glob(".cursor/rules/*"))) == 1
    assert "0 breaches" in chain.run("check", cwd=project).stdout

    write_files(project, {"cart.js": "console.log(1) <!-- L-a -->\n", "guide.md": "console.log(2)\n"})

    assert [row["file"] for row in chain.json("check", cwd=project, status=1)] == ["cart.js", "guide.md"]


def test_a_clean_working_tree_is_not_taken_for_a_checked_branch(chain, project):
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    noted = chain.json("note", "Never call `console.log()`; use the logger", cwd=project)
    chain.run("approve", noted["id"], "--with-check", "--confirm", "--apply", cwd=project)
    assert "--base" not in chain.run("check", cwd=project).stdout

    git(project, "add", ".")
    git(project, "commit", "-m", "Add a rule")

    assert "chain check --base" in chain.run("check", cwd=project).stdout
    assert "--base" not in chain.run("check", "--staged", cwd=project).stdout


def test_one_rule_is_searched_and_counted_without_filler(chain, project, terminal):
    chain.learn(PNPM, cwd=project)
    child = terminal("search", "--bm25", "npm")

    assert finish(child) == 0
    assert child.logfile_read.getvalue().count(PNPM) == 1
    assert len(chain.run("stats").stdout.partition("Week of")[2].strip().splitlines()) == 2


def test_the_pages_of_a_new_home_lead_to_linking(api):  # noqa: F811
    assert "chain start" in api.get("/").text
    for address in ("/", "/pipeline/files"):
        assert 'href="/settings#projects"' in api.get(address).text
