import shutil

import pytest

from tests.conftest import SAMPLES
from tests.support.chain import git, snapshot
from tests.support.loop import bullets


@pytest.fixture
def pi_repo(user_home):
    root = shutil.copytree(SAMPLES / "pi-repo", user_home / "billing-api")
    (root / "AGENTS.md.sample").rename(root / "AGENTS.md")
    git(root, "init")
    return root


def test_records_are_taken_over_once_and_no_line_is_added(chain, pi_repo):
    theirs = snapshot(pi_repo, (".git/",))

    first = chain.json("import", "pi", cwd=pi_repo)
    after = snapshot(pi_repo), chain.json("proposals", "--status", "all")
    second = chain.json("import", "pi", pi_repo)

    assert [first[key] for key in ("applied", "rejected", "pending")] == [2, 1, 4]
    assert (second["unchanged"], (snapshot(pi_repo), chain.json("proposals", "--status", "all"))) == (7, after)
    assert snapshot(pi_repo, (".git/", ".chain-hub/")) == theirs
    assert len(chain.json("learnings")) == 2
    assert [row["needs_choice"] for row in chain.json("proposals")].count(True) == 1
    assert chain.json("note", "Used yarn in a pnpm project", cwd=pi_repo)["reason"].startswith("The intro already")
    assert chain.json("validate") == []


def test_an_imported_learning_can_be_retired(chain, pi_repo):
    chain.run("import", "pi", pi_repo)
    learning = chain.json("learnings")[0]
    chain.run("retire", learning["id"])
    assert len(bullets(pi_repo / "AGENTS.md")) == 2
    assert learning["summary"] not in (pi_repo / "AGENTS.md").read_text()


def test_a_rule_that_was_removed_since_is_not_written_again(chain, pi_repo):
    (pi_repo / "AGENTS.md").write_text("# Mine\n")
    assert chain.json("import", "pi", pi_repo)["rejected"] == 3
    assert (pi_repo / "AGENTS.md").read_text() == "# Mine\n"


def test_a_broken_record_is_named_and_the_others_come_in(chain, pi_repo):
    for record in (pi_repo / ".pi/learnings").glob("*/*.json"):
        record.write_bytes(b"\xef\xbb\xbf" + record.read_bytes().replace(b"\n", b"\r\n"))
    (pi_repo / ".pi/learnings/pending/torn.json").write_text('{"id":')
    assert "torn.json" in chain.run("import", "pi", pi_repo, status=1).stderr
    assert len(chain.json("proposals", "--status", "all")) == 7
