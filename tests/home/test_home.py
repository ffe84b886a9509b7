import json
import resource
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from hub import __version__
from hub.cli.catalogue import COMMANDS
from hub.store.database import open_store
from tests.support.chain import Chain, git, snapshot
from tests.support.loop import SKILL, bullets


def test_init_overwrites_nothing_and_gives_a_valid_home(chain):
    assert chain.json("validate") == []
    (chain.root / "workflows/hub-gardener.md").write_text("Mine")
    (chain.root / ".gitignore").unlink()
    assert chain.json("init", "--no-model")["created"] == [".gitignore"]
    assert (chain.root / "workflows/hub-gardener.md").read_text() == "Mine"


def test_init_without_the_network_only_warns(user_home):
    assert "words alone" in Chain(user_home).spawn("init").stderr


def test_the_home_is_found_by_flag_then_variable_then_config(chain, user_home):
    unset = {"CHAIN_HOME": ""}
    chain.run("config", "set", "chain_home", "~/configured")
    found = [
        chain.json("--chain-home", "~/flag", "config", "get", "chain_home"),
        chain.json("config", "get", "--chain-home=~/flag", "chain_home"),
        chain.json("config", "get", "chain_home", env={"CHAIN_HOME": "~/variable"}),
        chain.json("config", "get", "chain_home", env=unset),
    ]
    assert found == [str(user_home / name) for name in ("flag", "flag", "variable", "configured")]


def test_settings_are_checked_and_unknown_keys_are_kept(chain):
    file = Path(chain.home.settings)
    file.write_bytes(b'\xef\xbb\xbf{"mine": {"a": 1},\r\n"brainPipeline": {"autoTriage": "True"}}')

    chain.run("config", "set", "brainPipeline.reflectEveryMinutes", "0.5")

    assert chain.json("config", "get", "brainPipeline")["autoTriage"] is True
    assert json.loads(file.read_text())["mine"] == {"a": 1}
    assert chain.run("config", "get", "brainPipeline.reflectEveryMinutes").stdout == "0.5\n"
    assert "whole number" in chain.run("config", "set", "delivery.maxPerCall", "-1", status=1).stderr
    assert "delivery.maxPerCall" in chain.run("config", "set", "delivery.maxpercall", "1", status=1).stderr


def test_a_broken_settings_file_is_reported_with_its_line_and_kept(chain):
    Path(chain.home.settings).write_text(broken := '{\n"prompt": "x",\n}')
    for args in (("config", "set", "prompt", "y"), ("doctor",), ("validate",)):
        result = chain.run(*args, status=1)
        assert "line 3" in result.stdout + result.stderr
    chain.learn("Freeze the clock")
    assert Path(chain.home.settings).read_text() == broken


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_an_example(user_home, name):
    said = Chain(user_home).run(name, "--help").stdout
    assert f"chain {name}" in said.partition("Example")[2]


def test_version_and_wrong_usage(user_home):
    chain = Chain(user_home)
    assert chain.run("--version").stdout == f"chain {__version__}\n"
    assert "chain approve" in chain.run("aprove", status=2).stderr
    chain.run("capture", "--event", "other", "--summary", "x", status=2)


@pytest.mark.both_databases
def test_the_migrations_give_the_schema_of_the_tables(chain):
    with open_store(chain.home) as store, store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_a_database_from_a_newer_release_is_refused_untouched(chain):
    chain.propose("Freeze the clock")
    with closing(sqlite3.connect(chain.home.database)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = Path(chain.home.database).read_bytes()
    assert "newer release" in chain.run("proposals", status=1).stderr
    chain.run("doctor", "--fix", status=1)
    assert Path(chain.home.database).read_bytes() == before


@pytest.mark.parametrize("damage", ["deleted", "corrupt"])
def test_losing_the_database_loses_no_learning_and_doctor_leads_back(chain, skill, damage):
    learned = chain.learn("Freeze the clock", "--skill", "testing")
    chain.propose("Name each fixture after its state")
    Path(chain.home.database).unlink()
    shutil.rmtree(chain.home.cache)
    if damage == "corrupt":
        Path(chain.home.database).write_bytes(b"damaged" * 1000)
        assert "chain doctor" in chain.run("proposals", status=1).stderr
        assert "doctor --fix" in chain.run("doctor", status=1).stdout

    assert [row["id"] for row in chain.json("learnings")] == [learned["learning_id"]]
    if damage == "deleted":
        assert "reflect --improve" in chain.run("doctor").stdout
    chain.run(*(("doctor", "--fix") if damage == "corrupt" else ("reflect", "--improve")))

    assert [row["summary"] for row in chain.json("proposals")] == ["Name each fixture after its state"]
    assert chain.propose("Freeze the clock")["action"] == "reinforce"
    chain.run("retire", learned["learning_id"])
    assert bullets(skill) == []


@pytest.mark.slow
def test_a_write_error_leaves_the_file_whole_and_can_be_retried(chain, skill):
    skill.write_text(original := SKILL + "Long.\n" * 400_000)
    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    chain.run("approve", proposal["id"], "--confirm")

    full = chain.start("apply", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 21, 1 << 21)))

    assert (str(skill) in full.communicate()[1], full.returncode) == (True, 1)
    assert (skill.read_text(), chain.json("show", proposal["id"])["status"]) == (original, "failed")
    assert [path.name for path in skill.parent.iterdir()] == ["SKILL.md"]
    assert chain.json("apply")["applied"] == 1


def test_a_capture_that_cannot_be_stored_says_so_and_spoils_no_other(chain):
    chain.capture("Freeze the clock")
    flags = ("capture", "--event", "note", "--summary", "Long " * 100)
    no_bytecode = {"PYTHONDONTWRITEBYTECODE": "1"}  # the limit would cut off a .pyc, and break later commands
    full = chain.start(
        *flags, env=no_bytecode, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
    )

    out, err = full.communicate()

    assert (out, full.returncode, "inbox.jsonl" in err, "Traceback" in err) == ("", 1, True, False)
    chain.capture("Shuffle the order")
    assert len(chain.json("inbox")) == 2


def test_a_home_kept_in_git_works_on_a_second_machine(chain, project, skill, tmp_path):
    chain.learn("Prices are in cents", cwd=project)
    chain.learn("Freeze the clock", "--skill", "testing")
    git(chain.root, "init")
    git(chain.root, "add", "-A")
    git(chain.root, "commit", "-m", "Home")
    git(tmp_path, "clone", chain.root, "second")
    second = Chain(chain.user_home, tmp_path / "second")

    assert not any(b"/user/" in data for data in snapshot(second.root, (".git/",)).values())
    second.run("reflect", "--improve")
    assert (len(second.json("learnings")), second.json("proposals")) == (2, [])


def test_undo_in_a_copied_home_leaves_the_original_alone(chain, skill, tmp_path):
    learned = chain.learn("Freeze the clock", "--skill", "testing")
    copy = Chain(chain.user_home, shutil.copytree(chain.root, tmp_path / "copy"))
    copy.run("undo", learned["id"])
    assert (len(bullets(skill)), (copy.root / "skills/testing/SKILL.md").read_text()) == (1, SKILL)
