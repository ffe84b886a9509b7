"""`chain` alone, and the help."""

import argparse
import json
import re
import shutil
from pathlib import Path

import pytest

from hub.cli.catalogue import COMMANDS, command_parser
from tests.support.chain import Chain, git, make_repo, snapshot
from tests.support.delivery import refresh


@pytest.fixture(autouse=True)
def no_client_on_the_path(monkeypatch, tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tools))


@pytest.fixture
def connected(chain, project, user_home):
    (user_home / ".claude").mkdir()
    chain.run("setup", "claude")
    return project


def alone(chain, cwd=None, **options):
    """Return what it says and the commands that it advises, having seen that it changes no file."""
    before = snapshot(chain.user_home), set(chain.user_home.rglob("*"))
    said = chain.run(cwd=cwd, **options).stdout
    commands = [step["command"] for step in chain.json(cwd=cwd, **options)["next"]]
    assert (snapshot(chain.user_home), set(chain.user_home.rglob("*"))) == before
    assert re.findall(r"(?m)^  (\S.*?)  ", said.partition("Next:")[2]) == commands
    return " ".join(said.split()), commands


def test_a_newcomer_is_led_to_start(user_home):
    chain = Chain(user_home)
    (user_home / "Downloads").mkdir()
    for folder in (user_home, user_home / "Downloads"):
        said, commands = alone(chain, folder)
        assert commands == ["chain start"]
        assert "(not set up)" in said
        assert "in one of your repositories" in said

    said, commands = alone(chain, make_repo(user_home / "shop"))
    assert commands == ["chain start"]
    assert "shop (not linked)" in said


def test_a_linked_project_wants_an_agent(chain, project, user_home):
    said, commands = alone(chain, project)
    assert ("Agents none found" in said, commands) == (True, ["chain setup"])

    (user_home / ".claude").mkdir()
    said, commands = alone(chain, project)
    assert ("not connected: Claude Code" in said, commands) == (True, ["chain setup"])


def test_it_follows_a_lesson_from_capture_to_commit(chain, connected, user_home):
    def advice(waiting):
        said, commands = alone(chain, connected)
        assert f"Waiting {waiting} Next:" in said
        return commands

    chain.run("memory", "init", "--destination", "repo", cwd=connected)
    chain.capture("Freeze the clock in tests", cwd=connected)
    assert advice("1 new capture") == ["chain review"]
    chain.run("reflect", cwd=connected)
    assert advice("1 reflection not yet proposed") == ["chain review"]
    chain.run("reflect", "--improve", cwd=connected)
    assert advice("1 proposal to review") == ["chain review"]
    assert "chain review" in chain.run("status", cwd=connected).stdout
    chain.run("approve", chain.json("proposals")[0]["id"], "--confirm", cwd=connected)
    assert advice("1 approved proposal to apply") == ["chain apply"]
    chain.run("apply", cwd=connected)
    assert advice("nothing") == ["git status"]
    git(connected, "add", "-A")
    git(connected, "commit", "-m", "Add a rule")
    assert advice("nothing") == ["chain note TEXT"]

    assert alone(chain, user_home)[1] == ["chain note TEXT"]
    assert alone(chain, make_repo(user_home / "other", {"a.py": "1"}))[1] == ["chain start"]
    git(connected, "remote", "add", "origin", "git@example.com:team/shop.git")  # any other command would record it
    assert advice("nothing") == ["chain note TEXT"]


def test_a_lapse_comes_first(chain, connected):
    learned = chain.learn("Freeze the clock in tests", cwd=connected)
    refresh(chain, connected)
    next(chain.root.rglob(f"{learned['learning_id']}.md")).unlink()
    refresh(chain, connected)
    chain.capture("Name each fixture after its state", cwd=connected)

    said, commands = alone(chain, connected)

    assert f"Not in force as before: {learned['learning_id']} “Freeze the clock in tests”" in said
    assert commands == ["chain doctor", "chain review"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda settings: "{}", "have been removed"),
        (lambda settings: json.dumps(json.loads(settings) | {"disableAllHooks": True}), "stops all hooks"),
        (lambda settings: "{", "settings.json"),
    ],
)
def test_hooks_that_no_longer_run_are_named(chain, connected, user_home, change, cause):
    file = user_home / ".claude/settings.json"
    file.write_text(change(file.read_text()))
    said, commands = alone(chain, connected)
    assert (cause in said, commands[0]) == (True, "chain doctor")


def test_a_moved_home_is_not_taken_for_a_new_machine(chain, connected, user_home):
    chain.root.rename(user_home / "elsewhere")
    said, commands = alone(chain, connected)
    assert ("chain setup --chain-home NEW_PATH" in said, commands) == (True, ["chain doctor"])


def test_a_damaged_database_leads_to_doctor(chain, connected):
    Path(chain.home.database).write_bytes(b"damaged" * 1000)
    said, commands = alone(chain, connected)
    assert "The database cannot be read" in said
    assert ("Waiting unknown" in said, commands) == (True, ["chain doctor"])


def test_a_database_server_is_not_asked(chain, connected):
    chain.propose("Freeze the clock in tests", cwd=connected)
    said, _ = alone(chain, connected, env={"CHAIN_DATABASE_URL": f"postgresql:///hub?host={connected}"})
    assert "1 proposal to review" in said


def test_it_loads_no_database_library(chain, connected):
    loaded = chain.spawn(cwd=connected, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "hub.doctor.glance" in loaded
    assert not re.search("sqlalchemy|numpy|litestar|rich", loaded)


def test_the_help_fits_a_screen_and_leads_to_every_command(user_home):
    chain = Chain(user_home)
    short, whole = chain.run("--help").stdout, chain.run("help", "--all").stdout

    assert len(short.splitlines()) <= 30
    assert max(map(len, (short + whole).splitlines())) <= 80
    assert chain.run("help").stdout == chain.run("-h").stdout == short
    assert {"start", "note", "review", "check", "doctor"} <= set(re.findall(r"(?m)^  (\w+)  ", short))
    assert "chain help --all" in short
    assert re.findall(r"(?m)^  (\w+)  ", whole) == list(COMMANDS)
    assert [row["command"] for row in chain.json("help", "--all")] == list(COMMANDS)
    assert list(user_home.iterdir()) == []


@pytest.mark.parametrize("words", ["approve", "import", "hook", "memory init"])
def test_help_explains_one_command(user_home, words):
    chain = Chain(user_home)
    said = chain.run("help", *words.split()).stdout
    assert said.startswith(f"usage: chain {words}")
    assert said == chain.run(*words.split(), "--help").stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_80_columns(name):
    parser = command_parser(name)
    actions = [
        each for action in parser._actions if action.nargs == argparse.PARSER for each in action.choices.values()
    ]
    said = "".join(each.format_help() for each in [parser, *actions])
    assert [line for line in said.splitlines() if len(line) > 80] == []


def test_help_on_a_slip_names_the_command(user_home):
    assert "Did you mean `chain approve`?" in Chain(user_home).run("help", "aprove", status=2).stderr
