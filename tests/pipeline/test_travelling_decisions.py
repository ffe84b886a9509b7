import shutil

import pytest

from hub.home import layout
from tests.support.chain import Chain, git, snapshot
from tests.support.loop import repo  # noqa: F401


def commit(chain):
    git(chain.root, "init")
    git(chain.root, "add", "-A")
    git(chain.root, "commit", "-m", "Save")


@pytest.fixture
def clone(chain, tmp_path):
    def make(name="clone"):
        commit(chain)
        git(tmp_path, "clone", chain.root, name)
        other = Chain(chain.user_home, tmp_path / name)
        other.run("reflect", "--improve")
        return other

    return make


def pending(chain):
    return sorted(row["summary"] for row in chain.json("proposals"))


def test_a_clone_asks_only_for_what_was_left_open(chain, clone, repo):  # noqa: F811
    chain.run("reject", chain.propose("Indent with tabs")["id"], "a private reason")
    chain.run("undo", chain.learn("Squash every branch")["id"])
    chain.learn("Name migrations by date", cwd=repo)
    reopened = chain.propose("Freeze the clock in tests")["id"]
    chain.run("reject", reopened)
    chain.run("reopen", reopened)

    other = clone()
    other.propose("indent with TABS")

    assert pending(other) == ["Freeze the clock in tests"]
    assert list(snapshot(layout.DECISIONS.path(other.home)).values()) == [b""] * 3


def test_two_copies_that_decide_merge_and_a_reopening_travels_too(chain, clone):
    first = chain.propose("Indent with tabs")["id"]
    chain.propose("Squash every branch")
    chain.run("reject", chain.propose("Freeze the clock in tests")["id"])
    other = clone()
    chain.run("reject", first)
    for row in other.json("proposals", "--status", "all"):
        other.run("reopen" if row["status"] == "rejected" else "reject", row["id"])
    commit(other)
    commit(chain)

    git(chain.root, "pull", "--no-rebase", "--no-edit", other.root)
    chain.capture("Anything, so that there is more to commit")
    chain.run("reflect")

    assert pending(clone("third")) == ["Anything, so that there is more to commit", "Freeze the clock in tests"]


def test_rejections_from_before_an_upgrade_travel(chain, clone):
    chain.run("reject", chain.propose("Indent with tabs")["id"])
    shutil.rmtree(layout.DECISIONS.path(chain.home))
    chain.run("reflect", "--improve")
    assert pending(clone()) == []
