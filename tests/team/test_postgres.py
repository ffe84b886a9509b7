from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import SQLModel

from hub.doctor.team import team_diagnoses
from hub.home import layout
from hub.home.paths import Home
from hub.store.database import open_store
from hub.team.tokens import allow_captures
from tests.support.server import api_client, serving
from tests.support.team import bearer, make_token


def everything(chain):
    with api_client(chain) as api:
        api.headers.update(bearer(chain.admin))
        activity = api.get("/api/pipeline/activity").json()["activity"]
    return chain.json("proposals", "--status", "all"), activity, chain.json("database")["rows"]


@pytest.mark.both_databases
def test_the_migrations_make_the_models(chain):
    with open_store(chain.home) as store, store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


@pytest.mark.both_databases
def test_two_reviewers_deciding_at_once_get_one_success_and_one_409(chain):
    reviewers = [bearer(make_token(chain, name, "reviewer")) for name in ("one", "two")]
    together = Barrier(2)

    def decide(url, headers, proposal, verb):
        together.wait()
        return http.post(f"{url}/api/improve/proposals/{proposal['id']}/{verb}", headers=headers).status_code

    with serving(chain) as a, serving(chain) as b, ThreadPoolExecutor(2) as pool, httpx.Client(verify=False) as http:
        for lesson, verbs in (
            ("Use pnpm", ("approve", "approve")),
            ("Freeze the clock", ("approve", "reject")),
            ("Squash before merging", ("reject", "reject")),
        ):
            proposal = chain.propose(lesson)
            assert sorted(pool.map(decide, (a, b), reviewers, [proposal] * 2, verbs)) == [200, 409]


@pytest.mark.both_databases
def test_counting_captures_leaves_other_writes_durable_and_atomic(chain, database):
    token = chain.json("token", "create", "ci", "--role", "agent")
    with open_store(chain.home) as store:
        assert allow_captures(store, token["id"], 1, 10) == (1, 0)
        with pytest.raises(KeyboardInterrupt), store.writing() as session:
            asked = "PRAGMA synchronous" if database == "sqlite" else "SHOW synchronous_commit"
            assert session.scalar(text(asked)) in (2, "on")
            session.execute(text("DELETE FROM token"))
            raise KeyboardInterrupt
    assert len(chain.json("token", "list")) == 1


@pytest.mark.postgres
def test_a_sqlite_hub_moves_whole_and_works_on(chain, project, postgres_url, monkeypatch):
    chain.admin = make_token(chain, "ops", "admin")
    applied = chain.learn("Use pnpm, never npm: café 仕事")
    waiting = chain.propose("Freeze the clock", "--path", "tests/**", cwd=project)
    chain.run("edit", waiting["id"], "--check", '[{"kind": "content", "text": ["now\\\\(é"]}]')
    chain.run("reject", chain.propose("Squash commits")["id"], "No")
    before = everything(chain)

    moved = chain.json("database", "move", postgres_url)

    assert "CHAIN_DATABASE_URL" in chain.run("proposals", status=1).stderr
    assert not Path(chain.home.database).exists()
    monkeypatch.setenv("CHAIN_DATABASE_URL", postgres_url)
    assert (moved["rows"], everything(chain)) == (before[2], before)
    chain.run("approve", waiting["id"], "--confirm", "--apply")
    chain.run("undo", applied["id"])
    assert [row["summary"] for row in chain.json("learnings")] == ["Freeze the clock"]
    assert "moved already" in chain.run("database", "move", status=1).stderr
    assert "error" not in {check.level for check in team_diagnoses(chain.home)}


@pytest.mark.postgres
def test_a_move_that_cannot_be_whole_changes_nothing(chain, postgres, postgres_url):
    chain.propose("Use pnpm")
    there = {"CHAIN_DATABASE_URL": postgres_url}
    chain.run("database", env=there)
    postgres.sql("CREATE RULE lose AS ON INSERT TO evidence DO INSTEAD NOTHING", postgres_url)
    assert "evidence has 0 of 1" in chain.run("database", "move", env=there, status=1).stderr
    assert set(chain.json("database", env=there)["rows"].values()) == {0}

    chain.run("token", "create", "ops", "--role", "admin", env=there)
    assert "already holds rows" in chain.run("database", "move", env=there, status=1).stderr
    assert len(chain.json("proposals")) == 1


@pytest.mark.postgres
def test_a_team_hub_refuses_the_repo_and_global_destinations(chain, project, postgres_url):
    chain.env["CHAIN_DATABASE_URL"] = postgres_url
    proposal = chain.propose("Use pnpm", cwd=project)
    for flags in (("--destination", "repo"), ("--destination", "global", "--global-file", "~/.codex/AGENTS.md")):
        assert "A team hub has no" in chain.run("edit", proposal["id"], *flags, status=1).stderr
    assert chain.json("note", "Edited the generated client", cwd=project)["destination"] == "memory"


@pytest.mark.postgres
def test_a_lock_holds_through_the_database_alone_and_is_given_back(tmp_path, postgres_url):
    with open_store(Home(tmp_path / "a"), postgres_url) as one, open_store(Home(tmp_path / "b"), postgres_url) as two:
        with one.lock(layout.RUN_LOCK), two.lock(layout.TOKENS_LOCK, wait=False), pytest.raises(BlockingIOError):
            two.lock(layout.RUN_LOCK, wait=False).__enter__()
        with two.lock(layout.RUN_LOCK, wait=False):
            pass


@pytest.mark.postgres
@pytest.mark.slow
def test_commands_that_start_together_migrate_once(chain, postgres, postgres_url):
    started = [chain.start("database", env={"CHAIN_DATABASE_URL": postgres_url}) for _ in range(3)]
    assert [(process.communicate()[1], process.returncode) for process in started] == [("", 0)] * 3
    assert len(postgres.sql("SELECT * FROM alembic_version", postgres_url)) == 1


@pytest.mark.postgres
def test_an_old_replica_is_not_ready_once_the_schema_is_newer(chain, postgres, postgres_url, monkeypatch):
    monkeypatch.setenv("CHAIN_DATABASE_URL", postgres_url)
    with api_client(chain) as api:
        assert api.get("/api/ready").status_code == 200
        postgres.sql("UPDATE alembic_version SET version_num = '9999'", postgres_url)
        assert api.get("/api/ready").status_code == 503
    assert "newer release" in chain.run("proposals", status=1).stderr


def test_a_database_that_cannot_be_reached_is_a_message_without_its_password(chain, tmp_path):
    for url in (f"postgres://chain:hunter2222@/hub?host={tmp_path}", "mysql://chain:hunter2222@/hub", "hunter2222"):
        error = chain.run("token", "list", env={"CHAIN_DATABASE_URL": url}, status=1).stderr
        assert "database" in error and "hunter2222" not in error
