import gzip
import io
import os
import tarfile
import threading
from pathlib import Path
from unittest import mock

import pytest

from hub.inbox.capture import capture
from hub.team.restore import restore
from tests.support.chain import Chain, snapshot
from tests.support.team import make_token

DERIVED = (".chain-hub/cache", ".chain-hub/state", ".chain-hub/hub.db", ".chain-re", "learnings/queue/")


@pytest.fixture
def saved(chain, tmp_path):
    chain.learn("Use pnpm, never npm", "--skill", "node")
    chain.propose("Freeze the clock in tests")
    chain.capture("Still in the inbox")
    return Path(chain.json("backup", tmp_path)["file"])


def state_of(chain):
    proposals = [(row["id"], row["status"]) for row in chain.json("proposals", "--status", "all")]
    return proposals, chain.json("inbox"), chain.json("token", "list"), snapshot(chain.root, DERIVED)


def repacked(saved, label=None, member=None):
    with tarfile.open(saved) as old, tarfile.open(changed := saved.with_name("changed.tar.gz"), "w:gz") as new:
        for info in old:
            data = old.extractfile(info).read() if info.isfile() else b""
            data = label if label and info.name == "chain-backup.json" else data
            info.size = len(data)
            new.addfile(info, io.BytesIO(data))
        if member:
            new.addfile(tarfile.TarInfo(member))
    return changed


def test_a_restored_hub_is_the_hub_that_was_saved(chain, saved, tmp_path):
    make_token(chain, "ops", "admin")
    (chain.root / "rules" / "link.md").symlink_to(tmp_path / "elsewhere.md")
    (chain.root / "rules" / "café 仕事.md").write_bytes(b"\xef\xbb\xbf# Rule\r\n")
    Path(chain.home.state, "remote-token").write_text("chain_secret")
    file = chain.json("backup", tmp_path / "hub.tar.gz")["file"]
    other = Chain(chain.user_home, tmp_path / "other")

    other.run("restore", file)

    assert state_of(other) == state_of(chain)
    assert os.readlink(other.root / "rules" / "link.md") == str(tmp_path / "elsewhere.md")
    assert other.json("search", "pnpm")[0]["file"].startswith(str(other.root))
    assert os.stat(file).st_mode & 0o777 == 0o600
    assert b"chain_secret" not in gzip.decompress(Path(file).read_bytes())
    other.run("approve", other.json("proposals")[0]["id"], "--confirm", "--apply")


def test_restore_replaces_only_when_told_and_deletes_nothing(chain, saved):
    before = state_of(chain)
    chain.learn("Learned after the backup")
    assert "--replace" in chain.run("restore", saved, status=1).stderr

    aside = chain.json("restore", saved, "--replace")["replaced"]

    assert state_of(chain) == before
    assert len(Chain(chain.user_home, aside).json("learnings")) == 2


@pytest.mark.slow
def test_a_backup_during_captures_and_runs_holds_each_earlier_capture(chain, tmp_path):
    made, stop = [], threading.Event()

    def keep_capturing():
        while not stop.wait(0.002):
            made.append(capture(chain.home, {"summary": "Use pnpm"})["id"])

    (thread := threading.Thread(target=keep_capturing)).start()
    runs = [chain.start("reflect", "--improve") for _ in range(2)]
    try:
        while not os.path.isdir(chain.home.archive):
            stop.wait(0.01)
        earlier = set(made)
        file = chain.json("backup", tmp_path)["file"]
    finally:
        stop.set()
        thread.join()
        for run in runs:
            run.communicate()
    other = Chain(chain.user_home, tmp_path / "other")
    other.run("restore", file)
    other.run("reflect", "--improve")
    assert earlier <= {row["id"] for row in other.json("proposals")[0]["evidence"]}


def test_a_backup_that_is_damaged_foreign_or_newer_leaves_the_home_alone(chain, saved):
    before, data = state_of(chain), saved.read_bytes()
    bad = saved.with_name("bad.tar.gz")
    flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in (len(data) // 2, len(data) - 6)]
    for content in (b"", b"notes", gzip.compress(b"notes"), data[: len(data) // 2], data[:-4], *flipped):
        bad.write_bytes(content)
        assert "is damaged" in chain.run("restore", bad, "--replace", status=1).stderr
    assert "outside" in chain.run("restore", repacked(saved, member="home/../../out"), "--replace", status=1).stderr
    newer = repacked(saved, label=b'{"format": 1, "schema": "9999"}')
    assert "newer release" in chain.run("restore", newer, "--replace", status=1).stderr
    assert state_of(chain) == before
    assert not list(chain.root.glob(".chain-re*"))


def test_backup_overwrites_nothing_and_is_for_sqlite(chain, saved):
    assert "exists already" in chain.run("backup", saved, status=1).stderr
    assert "inside the home" in chain.run("backup", chain.root, status=1).stderr
    assert "pg_dump" in chain.run("backup", env={"CHAIN_DATABASE_URL": "postgresql:///unused"}, status=1).stderr


class Killed(BaseException):
    pass


@pytest.mark.parametrize(("moves", "again"), [(1, True), (4, False), (10, True), (13, False)])
def test_a_restore_that_is_stopped_midway_is_named_and_can_be_finished(chain, saved, moves, again):
    before = state_of(chain)
    chain.learn("Learned after the backup")
    rename = os.rename
    done = []

    def rename_then_die(source, target):
        rename(source, target)
        done.append(target)
        if len(done) == moves:
            raise Killed

    with mock.patch("os.rename", rename_then_die), pytest.raises(Killed):
        restore(chain.home, str(saved), replace=True)
    assert "stopped midway" in chain.run("doctor", status=1).stdout
    assert "stopped midway" in chain.run("hub", "--port", "0", status=1).stderr

    chain.run(*(("restore", saved, "--replace") if again else ("doctor", "--fix")), status=None)

    assert state_of(chain) == before
    (aside,) = chain.root.glob(".chain-re*")
    assert len(Chain(chain.user_home, aside / "home").json("learnings")) == 2


@pytest.mark.parametrize("name", ["scan.db", "team/outbox.db"])
def test_damaged_state_stops_no_backup_and_doctor_names_it(chain, tmp_path, name):
    chain.capture("Use pnpm")
    file = Path(chain.home.state, name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"no database" * 500)

    saved = chain.json("backup", tmp_path)

    assert saved["left_out"] == [f".chain-hub/state/{name}"]
    assert f"{name} is damaged" in chain.run("doctor", status=None).stdout
    other = Chain(chain.user_home, tmp_path / "other")
    other.run("restore", saved["file"])
    assert other.json("inbox") == chain.json("inbox")
