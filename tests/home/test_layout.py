"""The layout is true: it lists all that Chain puts in a home, and the order in which Chain takes locks."""

import fnmatch
import json
import sys
import threading
from collections import defaultdict
from pathlib import Path

import pytest

from hub.delivery import refresh
from hub.home import layout
from hub.home.files import Lock
from hub.home.projects import locate
from hub.server.jobs import JOBS
from hub.store.database import open_store
from tests.support.chain import snapshot
from tests.support.delivery import Agent, write_note
from tests.support.no_clients import programs  # noqa: F401
from tests.support.server import serving
from tests.support.team import make_laptop, make_token
from tests.support.transcripts import Session

LOCKS = [entry for entry in layout.ENTRIES if isinstance(entry, layout.LockFile)]


def is_listed(file):
    for entry in layout.ENTRIES:
        if isinstance(entry, layout.Folder):
            endings = ["/*"]
        elif isinstance(entry, layout.Database):
            endings = ["", "-wal", "-shm"]
        else:
            endings = [""]
        if any(fnmatch.fnmatchcase(file, entry.pattern + ending) for ending in endings):
            return True
    return False


def rank_of(path):
    """Return a lock's place in the order. The more exact pattern wins over a wider one that also fits."""
    fitting = [lock for lock in LOCKS if fnmatch.fnmatchcase(path, f"*/{lock.pattern}")]
    assert fitting, f"{path} is not in the layout"
    return LOCKS.index(max(fitting, key=lambda lock: len(lock.pattern)))


@pytest.fixture
def nested_locks(monkeypatch):
    """Collect each pair of locks of which a thread took the second while it held the first."""
    pairs = set()
    held = defaultdict(list)
    take = Lock.__enter__
    release = Lock.__exit__

    def taking(lock):
        take(lock)
        own = held[threading.get_ident()]
        pairs.update((outer, lock.path) for outer in own)
        own.append(lock.path)

    def releasing(lock, *error):
        held[threading.get_ident()].remove(lock.path)
        release(lock, *error)

    monkeypatch.setattr(Lock, "__enter__", taking)
    monkeypatch.setattr(Lock, "__exit__", releasing)
    return pairs


def capture_and_review(chain, repo):
    chain.queue("not JSON", {"summary": "ok"})
    applied = chain.learn("Never edit the generated files in `src/gen/`.", "--path", "src/gen/**", cwd=repo)
    chain.learn("Say which tests were run in every summary.", "--skill", "reporting")
    chain.run("undo", applied["id"], cwd=repo)
    chain.capture("Use `uv run pytest`, not bare `pytest`.", cwd=repo)
    chain.run("reflect")


def scan(chain, repo):
    session = Session("claude", chain.user_home, repo)
    session.add(("agent", "I used pip."), ("user", "No, always use uv instead of pip in this repo."))
    chain.run("scan", cwd=repo)
    chain.run("reflect", "--improve", cwd=repo)


def deliver(chain, repo):
    guard = write_note(
        chain.home.notes, "Never run `git push --force`.", commands=["git push --force"], enforce="block"
    )
    chain.run("reindex", "--bm25")
    agent = Agent(chain, repo)
    agent.start()
    agent.prompt("push the branch")
    assert agent.attempt("git push --force")
    agent.shell("ls")
    refresh.refresh(chain.home, str(repo), mend=True)
    chain.run("mute", guard)
    chain.run("recall", "--prompt", "push", cwd=repo)


def maintain(chain, repo):
    source = chain.user_home / "handbook"
    write_note(source, "Write dates as ISO 8601.")
    chain.run("source", "add", source)
    chain.run("config", "set", "delivery.maxPerCall", "4")
    chain.run("setup", "claude")
    for command in ("audit", "stats", "validate"):
        chain.run(command, cwd=repo, status=None)
    with open_store(chain.home) as store:
        for job in JOBS:
            with layout.JOB_LOCK.lock(chain.home, job.name):
                job.run(store, locate(chain.home, str(repo)))


def back_up_and_restore(chain, file):
    chain.run("backup", file)
    chain.run("restore", file, "--replace")


@pytest.fixture
def worked_homes(nested_locks, chain, tmp_path, monkeypatch):
    """Return the homes of a team hub and of a laptop that has been through every kind of work."""
    monkeypatch.setattr(refresh, "_give_up_ticket", lambda: None)  # it would close this process's stdin
    with serving(chain) as url:
        laptop = make_laptop(tmp_path / "laptop", url, make_token(chain, "laptop", "agent"))
        laptop.run("init", "--no-model")
        for work in (capture_and_review, scan, deliver, maintain):
            work(laptop, laptop.repo)
        laptop.run("remote", "share", "shop")
        laptop.capture("Keep prices in whole cents.", cwd=laptop.repo)
        chain.learn("Name the ticket in each commit message.")
        assert laptop.json("sync")["sent"]
        laptop.capture("Round only when a price is shown.", cwd=laptop.repo)
        laptop.run("remote", "unshare", "shop")
    back_up_and_restore(chain, tmp_path / "hub.tar.gz")
    return chain.root, laptop.root


def test_every_file_is_listed_and_locks_are_taken_in_order(worked_homes, nested_locks):
    hub_files, laptop_files = map(snapshot, worked_homes)
    assert [file for file in {*hub_files, *laptop_files} if not is_listed(file)] == []
    for entry in (layout.SCAN_LEDGER, layout.OUTBOX, layout.GUARDS, layout.MUTED, layout.SETUP_RECEIPTS):
        assert entry.relative() in laptop_files

    assert [(outer, inner) for outer, inner in nested_locks if rank_of(outer) >= rank_of(inner)] == []
    names = {(Path(outer).name, Path(inner).name) for outer, inner in nested_locks}
    assert {("run.lock", "pipeline.lock"), ("sync.lock", "pipeline.lock"), ("reflect.lock", "inbox.lock")} <= names


def test_a_stray_file_in_a_folder_of_chains_own_is_not_taken_for_listed():
    assert not is_listed(".chain-hub/state/stray.json")
    assert not is_listed(".chain-hub/cache/stray.db")


def test_a_new_home_keeps_out_of_git_what_the_release_did(chain):
    released = Path(__file__).parents[1] / "releases" / "0.1.0" / "chain-hub" / "gitignore"
    assert (chain.root / ".gitignore").read_text() == released.read_text()


@pytest.mark.parametrize("content", [b"{torn", b"[1]", b"\xff\xfe"])
def test_broken_disposable_state_is_written_again(chain, project, content):
    file = Path(layout.CHECKOUTS.path(chain.home))
    file.write_bytes(content)
    chain.run("memory", "init", cwd=project)
    assert list(json.loads(file.read_text()).values()) == [str(project)]


def test_a_folder_has_the_same_key_on_a_python_without_the_private_hash_module(chain, project, monkeypatch):
    key = chain.capture("Keep prices in whole cents.", cwd=project)["project_key"]
    monkeypatch.setitem(sys.modules, "_blake2", None)
    assert chain.capture("Round only when shown.", cwd=project)["project_key"] == key
