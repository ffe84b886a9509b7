"""What each release stored opens whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.releases.make import LISTINGS, PLACEHOLDER
from tests.support.chain import Chain, git, snapshot

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
KEPT = (
    *("id", "status", "action", "summary", "project", "destination", "digest", "learning_id", "evidence"),
    *("title", "file", "tags", "confidence", "event", "ts", "name", "role"),
)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, user_home):
    for file in filter(Path.is_file, request.param.rglob("*")):
        target = user_home / file.relative_to(request.param)
        target.parent.mkdir(parents=True, exist_ok=True)
        text = file.read_text("utf-8").replace(PLACEHOLDER, str(user_home))
        if file.suffix == ".sql":
            with closing(sqlite3.connect(target.with_suffix(""))) as database:
                database.executescript(text)
        else:
            target.write_text(text, "utf-8")
    git(user_home / "shop", "init")
    git(user_home / "shop", "remote", "add", "origin", "https://example.com/team/shop.git")
    return Chain(user_home)


def test_every_row_reads_as_it_was_written(stored):
    def kept(rows):
        return sorted(({key: row[key] for key in KEPT if key in row} for row in rows), key=json.dumps)

    expected = json.loads((stored.user_home / "expected.json").read_text())
    for name, flags in LISTINGS.items():
        assert kept(stored.json(name, *flags)) == kept(expected[name]) != []
    assert stored.json("config", "get", "delivery.maxPerCall") == 4
    assert stored.json("validate") == []


def test_chain_alone_counts_what_waits_and_migrates_nothing(stored):
    before = snapshot(stored.user_home)
    waiting = stored.json()["waiting"]
    assert snapshot(stored.user_home) == before
    assert waiting["pending"] == stored.json("status")["pending"] > 0


def test_work_goes_on_where_it_stopped(stored):
    shop = stored.user_home / "shop"
    assert stored.json("recall", "--command", "npm install", cwd=shop)[0]["guard"] is True
    assert stored.json("inbox", "--restore")["restored"] == 1
    assert stored.propose("Squash every commit")["status"] == "rejected"
    stored.run("memory", "link", "docs-site")
    assert stored.json("apply")["applied"] == 1

    for proposal in stored.json("proposals", "--status", "applied"):  # the newest decision first
        stored.run("undo", proposal["id"])

    assert stored.json("learnings", "--status", "all") == []
    assert not (shop / "AGENTS.md").exists()
