import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from hub.doctor.knowledge import knowledge_diagnoses
from hub.home.projects import locate
from hub.knowledge.index import open_index
from tests.support.chain import git, make_repo
from tests.support.notes import found, listed, write_note


def numbers(index):
    return dict(index.query("SELECT id, number FROM notes"))


def test_the_index_follows_additions_edits_renames_and_deletions(chain):
    file = write_note(chain.home.notes, "animal", "walrus")
    assert found(chain, "walrus") == ["animal"]

    before = file.stat()
    file.write_text("badger")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and time, as `rsync -t` may leave it
    assert (found(chain, "walrus"), found(chain, "badger")) == ([], ["animal"])

    file = file.rename(file.with_name("beast.md"))
    assert found(chain, "badger") == ["beast"]

    file.unlink()
    assert (found(chain, "badger"), listed(chain, "--status", "all")) == ([], [])


def test_only_what_changed_is_read_again(chain):
    for stem in ("edited", "graphed", "untouched"):
        folder = write_note(chain.home.notes, stem, "text").parent
        (folder / f"{stem}.entities.yaml").write_text("entities: []")
    with open_index(chain.home, sidecars=False) as index:
        before, version = numbers(index), index.version
        index.refresh()
        assert index.version == version

        write_note(folder, "edited", "other text")
        (folder / "graphed.entities.yaml").write_text("entities: [{name: git}]")
        index.refresh()

        assert {id for id, number in numbers(index).items() if number != before[id]} == {"edited", "graphed"}
        assert set(index.query("SELECT number FROM removals")) == {(before["edited"],), (before["graphed"],)}
        assert index.version != version


def test_update_takes_in_just_the_named_files(chain):
    gone = write_note(chain.home.notes, "gone", "text")
    with open_index(chain.home) as index:
        gone.unlink()
        named = write_note(chain.home.notes, "named", lesson_key="9c1f", status="retired")
        write_note(chain.home.notes, "unnamed", "text")

        index.update([gone, named, chain.root / "AGENTS.md"])

        assert [each.id for each in index.learnings()] == [each.id for each in index.by_keys(["9c1f"])] == ["named"]


def test_captures_are_cited_by_notes_and_by_their_events(chain):
    note = write_note(chain.home.notes, "rule", evidence=[{"capture": "C-1"}])
    events = note.with_suffix(".events.jsonl")
    events.write_text('{"type": "reinforce", "capture": "C-2"}\r\n{"torn\n[]\n{"type": "vote"}\n')
    with open_index(chain.home) as index:
        assert index.cited(["C-1", "C-2", "C-3"]) == {"C-1", "C-2"}
        events.unlink()
        index.update([events])
        assert index.cited(["C-1", "C-2"]) == {"C-1"}


def test_repo_notes_travel_with_their_checkout(chain, project, user_home):
    worktree = user_home / "shop-fix"
    git(project, "worktree", "add", worktree, "-b", "fix")
    write_note(project / ".chain-hub/learnings", "on-main", "walrus")
    write_note(project / ".chain-hub/learnings", "README", "What this folder is.")
    write_note(worktree / ".chain-hub/learnings", "on-branch", "walrus")
    write_note(make_repo(user_home / "stranger") / ".chain-hub/learnings", "unlinked", "walrus")

    assert found(chain, "walrus", cwd=worktree) == listed(chain, cwd=worktree) == ["on-branch"]
    assert found(chain, "walrus") == listed(chain, "--project", "SHOP", cwd=user_home / "stranger") == ["on-main"]
    shutil.rmtree(worktree)
    with open_index(chain.home) as index:
        assert list(numbers(index)) == ["on-main"]


def test_a_repository_cannot_link_files_from_outside_into_the_index(chain, project, user_home):
    diary = write_note(user_home / "private", "diary", "walrus")
    folder = project / ".chain-hub" / "learnings"
    folder.mkdir(parents=True)
    (folder / "leak.md").symlink_to(diary)
    assert listed(chain) == []

    shutil.rmtree(folder)
    folder.symlink_to(diary.parent)
    assert listed(chain) == []


def test_stale_is_per_checkout_and_still_active(chain, project, user_home):
    (memory,) = Path(chain.home.workspaces).iterdir()
    write_note(memory, "rotten", "walrus", applies_to={"paths": ["old.py"]})
    write_note(memory, "fresh", "badger")
    git(project, "worktree", "add", user_home / "other")
    (user_home / "other/old.py").touch()

    (row,) = chain.json("learnings", "--status", "stale")

    assert (row["id"], row["status"], row["stale_reason"]) == ("rotten", "stale", "No file matches `old.py`.")
    assert (row["project"], row["scope"]) == ("shop", "project")
    assert (listed(chain), found(chain, "walrus")) == (["fresh", "rotten"], ["rotten"])
    assert listed(chain, "--status", "stale", cwd=user_home / "other") == []
    with open_index(chain.home, place=locate(chain.home, str(project))) as index:
        assert index.get("rotten").status == "active"


def overwrite_pages(file, seed):
    data, dice = bytearray(file.read_bytes()), random.Random(seed)
    for page in dice.sample(range(len(data) // 4096), 12):
        data[page * 4096 : (page + 1) * 4096] = dice.randbytes(4096)
    file.write_bytes(data)


def run_sql(file, sql):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute(sql)


DAMAGE = {
    "folder deleted": lambda file: shutil.rmtree(file.parent),
    "emptied": lambda file: file.write_bytes(b""),
    "not a database": lambda file: file.write_bytes(b"garbage" * 1000),
    "cut short": lambda file: os.truncate(file, 20_000),
    "another version": lambda file: run_sql(file, "PRAGMA user_version = 999"),
    "table lost": lambda file: run_sql(file, "DROP TABLE words"),
    "record spoilt": lambda file: run_sql(file, "UPDATE records SET learning = '{}'"),
    **{f"pages overwritten {seed}": lambda file, seed=seed: overwrite_pages(file, seed) for seed in range(4)},
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_rebuilt_within_the_same_command(chain, damage):
    write_note(chain.home.notes, "animal", "walrus")
    chain.run("reindex")

    DAMAGE[damage](Path(chain.home.cache, "index.db"))

    assert found(chain, "walrus") == listed(chain) == ["animal"]


def test_a_cache_that_cannot_be_written_still_gives_results_and_says_so(chain, user_home, monkeypatch):
    write_note(chain.home.notes, "animal", "walrus")
    (user_home / "a-file").touch()
    monkeypatch.setenv("CHAIN_CACHE_DIR", str(user_home / "a-file" / "cache"))

    result = chain.run("search", "--bm25", "walrus")

    assert "animal" in result.stdout
    assert "cannot be written" in result.stderr
    assert "CHAIN_CACHE_DIR" in chain.run("reindex", status=1).stderr
    assert "CHAIN_CACHE_DIR" in knowledge_diagnoses(type(chain.home)(chain.root))[1].remedy


def test_many_processes_build_and_rebuild_one_index_at_once(chain):
    for number in range(200):
        write_note(chain.home.notes, f"note-{number}", "walrus")

    searches = [chain.start("search", "--bm25", "walrus", "-k", "500", "--json") for _ in range(3)]
    rebuild = chain.start("reindex")
    searches += [chain.start("learnings", "--json") for _ in range(3)]

    assert [len(json.loads(process.communicate()[0])) for process in searches] == [200] * 6
    assert "200 notes" in rebuild.communicate()[0]


def test_an_interrupted_build_is_finished_by_the_next_use(chain, monkeypatch):
    monkeypatch.setattr("hub.knowledge.following._FILES_A_TRANSACTION", 2)
    for stem in "abcde":
        write_note(chain.home.notes, stem, "walrus")

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), open_index(chain.home, progress=interrupt):
        pass

    with open_index(chain.home, refresh=False) as index:
        assert index.sizes() == {"chain": 5}


def test_a_file_name_need_not_be_utf8(chain):
    try:
        write_note(chain.home.notes, os.fsdecode(b"caf\xe9"), "walrus")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")

    assert found(chain, "walrus") == ["caf\ufffd"]


@pytest.mark.parametrize("workers_die", [False, True])
def test_a_large_build_is_whole_whatever_becomes_of_its_workers(chain, workers_die):
    for number in range(40):
        write_note(chain.home.notes, f"note-{number}", "walrus")
    script = f"""
import os
from hub.cli.main import main
from hub.knowledge import following, indexing
following._FILES_A_TRANSACTION, parent, load = 4, os.getpid(), indexing.load_note
def load_or_die(path, *args, **options):
    if {workers_die} and os.getpid() != parent and path.endswith("note-20.md"):
        os._exit(1)
    return load(path, *args, **options)
indexing.load_note = load_or_die
main(["learnings", "--json"])
"""

    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)

    assert (len(json.loads(done.stdout)), done.stderr) == (40, "")
