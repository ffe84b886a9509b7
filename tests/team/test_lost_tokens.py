import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import pytest

from hub.home import layout
from tests.support.server import api_client
from tests.support.team import bearer, make_token


@contextmanager
def restarted(chain):
    """A hub that knows nothing of what earlier ones in this process have seen."""
    with mock.patch("hub.team.tokens._SEEN_CLOSED", set()), api_client(chain) as hub:
        yield hub


def status(hub, token=None):
    return hub.get("/api/tokens", headers=bearer(token) if token else {}).status_code


def delete(chain):
    for file in Path(chain.home.database).parent.glob("hub.db*"):
        file.unlink()


def empty(chain):
    delete(chain)
    Path(chain.home.database).touch()


def damage(chain):
    delete(chain)
    Path(chain.home.database).write_bytes(b"not a database" * 500)


def make_unreachable(chain):
    delete(chain)
    os.mkdir(chain.home.database)


def drop_rows(chain):
    with closing(sqlite3.connect(chain.home.database)) as database, database:
        database.execute("DELETE FROM token")


def delete_with_the_mark(chain):
    shutil.rmtree(layout.HUB.path(chain.home))


def revoke(chain):
    chain.run("token", "revoke", "ops")


@pytest.mark.parametrize("lose", [delete, empty, damage, make_unreachable, drop_rows, delete_with_the_mark, revoke])
def test_a_running_hub_that_loses_its_tokens_lets_nobody_in(chain, lose):
    token = make_token(chain, "ops", "admin")
    with restarted(chain) as hub:
        assert status(hub, token) == 200
        lose(chain)
        assert {status(hub), status(hub, "chain_made_up")} <= {401, 503}


@pytest.mark.parametrize("lose", [delete, empty, damage])
def test_it_stays_closed_after_a_restart_and_the_owner_has_two_ways_back(chain, lose):
    make_token(chain, "ops", "admin")
    lose(chain)
    assert "chain token create" in chain.run("doctor", "--fix", status=1).stdout

    with restarted(chain) as hub:
        assert status(hub) == 401
        assert "had tokens" in hub.get("/api/tokens").text
        token = make_token(chain, "ops", "admin")
        assert (status(hub), status(hub, token)) == (401, 200)
        chain.run("token", "clear", "--confirm")
        assert status(hub) == 200


@pytest.mark.postgres
@pytest.mark.slow
@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_hub_on_postgresql_stays_closed_without_its_rows_its_database_or_its_address(chain, postgres, monkeypatch):
    token = make_token(chain, "ops", "admin")
    with restarted(chain) as hub:
        assert status(hub, token) == 200
        postgres.sql("DELETE FROM token", os.environ["CHAIN_DATABASE_URL"])
        assert status(hub) == 401
    with postgres.database() as another:
        for url in (another, ""):
            monkeypatch.setenv("CHAIN_DATABASE_URL", url)
            with restarted(chain) as hub:
                assert status(hub) == 401
                assert "had tokens" in hub.get("/api/tokens").text


def test_tokens_from_before_the_mark_count_once_the_hub_has_seen_them(chain):
    make_token(chain, "ops", "admin")
    os.remove(layout.TOKENS_MARK.path(chain.home))
    with restarted(chain) as hub:
        assert status(hub) == 401
    delete(chain)
    with restarted(chain) as hub:
        assert status(hub) == 401


def test_a_backup_from_before_the_tokens_does_not_open_the_hub(chain, tmp_path):
    file = chain.json("backup", tmp_path)["file"]
    make_token(chain, "ops", "admin")
    chain.run("restore", file, "--replace")
    with restarted(chain) as hub:
        assert status(hub) == 401
