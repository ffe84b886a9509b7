import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.chain import Chain, git, make_repo, snapshot


def test_capture_works_before_init_and_says_which_project(user_home):
    chain, root = Chain(user_home), make_repo(user_home / "shop")
    (root / "src").mkdir()

    said = chain.spawn("capture", "--event", "note", "--summary", "Ship on Fridays", cwd=root / "src").stdout

    (record,) = map(json.loads, Path(chain.home.inbox).read_text().splitlines())
    assert "in project shop" in said
    assert (record["repo_hint"], record["summary"], len(record["id"])) == ("shop", "Ship on Fridays", 14)


def test_there_is_no_project_in_the_home_folders_or_with_hub_wide(chain, project, user_home):
    git(user_home, "init")
    for folder, flags in ((user_home, ()), (chain.root / "skills", ()), ("/", ()), (project, ("--hub-wide",))):
        assert "repo_hint" not in chain.capture("Be brief", *flags, cwd=folder)


@pytest.mark.parametrize(
    "remote",
    [
        "git@Example.com:Team/Shop.git",
        "https://bot:s3cr3tvalue@example.com/team/shop",
        "ssh://git@example.com:2222/team/shop.git/",
    ],
)
def test_every_spelling_of_a_remote_is_one_key(chain, user_home, remote):
    root = make_repo(user_home / "anything", remote=remote)
    assert chain.capture("Be brief", cwd=root)["project_key"] == "example.com/team/shop"


def test_a_worktree_a_clone_and_a_later_remote_stay_one_project(chain, project, user_home):
    git(project, "worktree", "add", user_home / "feature")
    git(user_home, "clone", project, "second")
    proposals = [chain.propose("Prices are in cents", cwd=user_home / name) for name in ("feature", "second")]
    git(project, "worktree", "remove", user_home / "feature")
    git(project, "remote", "add", "origin", "https://example.com/team/shop.git")
    proposals.append(chain.propose("Prices are in cents", cwd=project))

    assert {(row["id"], row["project"], row["blocked"]) for row in proposals} == {(proposals[0]["id"], "shop", None)}
    assert "example.com/team/shop" in chain.json("memory", "list")[0]["keys"]


@pytest.mark.parametrize(("one", "other"), [("a/app", "b/app"), ("x-y", "x/y"), ("仕事/app", "趣味/app")])
def test_folders_that_look_alike_are_separate_projects(chain, user_home, one, other):
    for name in (one, other):
        (user_home / name).mkdir(parents=True)
        chain.run("memory", "init", cwd=user_home / name)

    first, second = (chain.propose("Deploy with the script", cwd=user_home / name) for name in (one, other))

    assert first["id"] != second["id"]
    assert first["project_id"] != second["project_id"]


def test_a_bare_tag_that_fits_two_projects_blocks_the_proposal(chain, user_home):
    ids = [chain.json("memory", "init", cwd=make_repo(user_home / parent / "api"))["id"] for parent in "ab"]
    proposal = chain.propose("Version every route", "--repo", "API")

    assert "fits several projects" in proposal["blocked"]
    assert chain.json("edit", proposal["id"], "--repo", ids[1])["blocked"] is None


def test_a_subfolder_of_a_linked_folder_without_git_is_that_project(chain, user_home):
    (user_home / "notes/deep").mkdir(parents=True)
    chain.run("memory", "init", "--name", "GroceryPal", cwd=user_home / "notes")

    assert chain.capture("Be brief", cwd=user_home / "notes/deep")["repo_hint"] == "GroceryPal"
    assert chain.propose("Use develop for staging", "--repo", "grocery-pal")["project"] == "GroceryPal"


def test_linking_writes_only_in_the_home(chain, user_home):
    root = make_repo(user_home / "shop")
    before = snapshot(root)
    chain.run("memory", "init", "--destination", "repo", cwd=root)
    assert snapshot(root) == before


def test_the_session_comes_from_the_clients_environment(chain):
    assert chain.capture("Be brief", env={"CODEX_THREAD_ID": "t-1"})["session_id"] == "t-1"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--summary", "x" * 2001], "2,000"),
        (["--summary", "  "], "empty"),
        (["--summary", "Be brief", "--details", "x" * 65537], "64 KiB"),
    ],
)
def test_input_past_a_limit_is_refused_and_nothing_is_written(chain, flags, message):
    assert message in chain.run("capture", "--event", "note", *flags, status=1).stderr
    assert chain.json("inbox") == []


def test_a_summary_at_the_limit_is_kept_whole(chain):
    summary = "é" * 2000
    assert chain.learn(summary)["summary"] == summary


def test_a_terminal_that_is_not_utf8_loses_nothing(chain):
    ascii_only = {"PYTHONIOENCODING": "ascii", "LC_ALL": "C"}
    chain.spawn("capture", "--event", "note", "--summary", "Write café, not 咖啡", env=ascii_only)
    assert "caf" in chain.spawn("inbox", env=ascii_only).stdout
    assert chain.json("inbox")[0]["summary"] == "Write café, not 咖啡"


@pytest.mark.parametrize(
    ("args", "heavy"),
    [
        (
            ["capture", "--event", "note", "--summary", "Be brief"],
            {"pathlib", "dataclasses", "yaml", "rich", "sqlite3"},
        ),
        (["reflect"], {"sqlmodel", "litestar", "yaml", "rich", "numpy"}),
    ],
)
def test_quick_commands_import_nothing_heavy(chain, args, heavy):
    program = (
        "import sys; before = set(sys.modules); from hub.cli.main import main; main(sys.argv[1:]);"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, *args], text=True).split()
    assert "hub.inbox.capture" in loaded
    assert heavy.isdisjoint(loaded)
