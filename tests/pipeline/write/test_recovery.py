"""Whatever happens to the files between a kill and the next command."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from hub.pipeline.write import journal
from tests.support.chain import make_repo, snapshot


class Killed(BaseException):
    pass


@pytest.fixture
def killed(chain, repo, monkeypatch):
    """Runs a command, and stops it dead once it has written so many files."""

    def run(writes, *args):
        def put(*details, real=journal._put):
            if len(done) == writes:
                raise Killed
            done.append(real(*details))

        done = []
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(journal, "_put", put)
            chain.run(*args, cwd=repo)

    return run


def status_after_recovery(chain, proposal):
    chain.run("status")
    return chain.json("show", proposal["id"])["status"]


def without_new_fields(chain):
    """Make the journal's entry one that the first release could have left."""
    with closing(sqlite3.connect(chain.root / ".chain-hub/hub.db")) as database, database:
        fields = "'$.was', '$.below', '$.before_id'"
        steps = f"select json_group_array(json_remove(value, {fields})) from json_each(steps)"
        assert database.execute(f"update journal set steps = ({steps})").rowcount == 1


@pytest.mark.parametrize(("writes", "edited"), [(0, "L-*.md"), (1, "L-*.md"), (0, "*.yaml"), (2, "AGENTS.md")])
def test_an_undo_that_would_now_lose_an_edit_is_taken_back(chain, repo, killed, writes, edited):
    learned = chain.learn("Version every route", cwd=repo)
    [file] = repo.rglob(edited)
    expected = snapshot(repo) | {str(file.relative_to(repo)): file.read_bytes() + b"  - But not /health\n"}
    killed(writes, "undo", learned["id"])
    without_new_fields(chain)
    file.write_text(file.read_text() + "  - But not /health\n")

    assert status_after_recovery(chain, learned) == "applied"
    assert snapshot(repo) == expected
    assert "edited by hand" in chain.json("show", learned["id"])["reason"]


def test_a_forced_undo_covers_only_the_edit_that_was_seen(chain, repo, killed):
    learned = chain.learn("Version every route", cwd=repo)
    file = repo / "AGENTS.md"
    file.write_text(file.read_text() + "  - But not /health\n")
    killed(0, "undo", learned["id"], "--force")
    file.write_text(file.read_text() + "  - Nor /metrics\n")
    assert (status_after_recovery(chain, learned), "/metrics" in file.read_text()) == ("applied", True)

    killed(1, "undo", learned["id"], "--force")
    assert (status_after_recovery(chain, learned), file.read_text()) == ("undone", "# API\n\nBe brief.\n")


@pytest.mark.parametrize("added", ["  - But not /health\n", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"])
def test_a_replacement_checks_the_line_again(chain, repo, killed, added):
    learned = chain.learn("Version every route", cwd=repo)
    update = chain.json("edit", learned["learning_id"], "--summary", "Version public routes", cwd=repo)
    killed(0, "approve", update["id"], "--confirm", "--apply")
    without_new_fields(chain)
    file = repo / "AGENTS.md"
    file.write_text(file.read_text() + added)
    before = snapshot(repo)

    assert (status_after_recovery(chain, update), snapshot(repo)) == ("failed", before)


def test_a_hand_written_rule_that_was_changed_meanwhile_is_not_replaced(chain, repo, killed):
    file = repo / "AGENTS.md"
    file.write_text("# API\n\n- Always serve the API on port 8080\n")
    proposal = chain.propose("Always serve the API on port 9090", cwd=repo)
    killed(0, "approve", proposal["id"], "--confirm", "--apply", "--update")
    file.write_text("# API\n\n- Always serve the API on port 7070\n")
    before = snapshot(repo)
    assert (status_after_recovery(chain, proposal), snapshot(repo)) == ("failed", before)


def test_recovery_follows_no_link_out_of_the_repository(chain, repo, killed, user_home):
    proposal = chain.propose("Version every route", cwd=repo)
    killed(1, "approve", proposal["id"], "--confirm", "--apply")
    (user_home / "elsewhere").mkdir()
    os.symlink(user_home / "elsewhere", repo / ".chain-hub")

    assert status_after_recovery(chain, proposal) == "failed"
    assert (os.listdir(user_home / "elsewhere"), (repo / "AGENTS.md").read_text()) == ([], "# API\n\nBe brief.\n")


def test_recovery_does_not_make_a_deleted_checkout_again(chain, repo, killed):
    proposal = chain.propose("Version every route", cwd=repo)
    killed(1, "approve", proposal["id"], "--confirm", "--apply")
    shutil.rmtree(repo)
    assert (status_after_recovery(chain, proposal), repo.exists()) == ("failed", False)


def test_recovery_and_undo_follow_a_checkout_that_has_moved(chain, repo, killed, user_home):
    before = snapshot(repo, [".git/"])
    proposal = chain.propose("Version every route", cwd=repo)
    killed(1, "approve", proposal["id"], "--confirm", "--apply")
    moved = repo.rename(user_home / "moved")
    stranger = snapshot(make_repo(repo, {"AGENTS.md": "# Another\n"}))

    chain.run("status", cwd=moved)
    assert [row["summary"] for row in chain.json("learnings", cwd=moved)] == ["Version every route"]
    chain.run("undo", proposal["id"], cwd=moved)

    assert (snapshot(moved, [".git/"]), snapshot(repo)) == (before, stranger)


def test_undo_writes_nothing_into_another_repository_at_the_same_path(chain, repo):
    learned = chain.learn("Version every route", cwd=repo)
    retired = chain.json("retire", learned["learning_id"], cwd=repo)
    shutil.rmtree(repo)
    stranger = snapshot(make_repo(repo, {"AGENTS.md": "# Another\n"}))
    assert "is gone" in chain.run("undo", retired["id"], status=1).stderr
    assert snapshot(repo) == stranger
