"""A rule that was in force keeps working, or the user is told: once in their session, and by `doctor`."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hub.delivery.lookup import VERSION, spare_file
from hub.home import layout
from hub.home.clock import DAY, iso, now
from hub.team.restore import restore
from tests.support.chain import Chain, git, make_repo
from tests.support.delivery import CLIENTS, Agent, memory_of, notice_of, refresh, told, write_note

RULE = "Never install with npm"
GUARD = {"commands": ["npm install"], "paths": ["web/**"], "enforce": "block"}


@pytest.fixture(autouse=True)
def temporary_files(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def errors(chain, folder, *flags):
    result = chain.run("doctor", "--json", *flags, cwd=folder, status=None)
    found = [f"{row['detail']} {row['remedy']}" for row in json.loads(result.stdout) if row["level"] == "error"]
    assert result.returncode == bool(found)
    return "\n".join(found)


def guard_in(chain, project, folder):
    note = Path(folder, f"{write_note(folder, RULE, **GUARD)}.md")
    assert "without your approval" in told(chain, project)
    return note


@pytest.fixture
def note(chain, project):
    return guard_in(chain, project, memory_of(chain))


@pytest.fixture
def repo_note(chain, project):
    file = guard_in(chain, project, project / ".chain-hub/learnings")
    commit(project)
    return file


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "Change")


def edit(old, new):
    def change(file):
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    return change


def assert_told_once(chain, folder, *words):
    notice = told(chain, folder)
    diagnosis = errors(chain, folder)
    assert all(word in notice and word in diagnosis for word in words), (notice, diagnosis)
    assert told(chain, folder) == ""


DAMAGE = {
    "deleted": (Path.unlink, "is not in"),
    "emptied": (lambda file: file.write_text(""), "is empty"),
    "cut short": (lambda file: file.write_text(file.read_text()[:120]), "no closing"),
    "too large": (lambda file: file.write_text(file.read_text() + "x" * 2**20), "1 MiB"),
    "UTF-16": (lambda file: file.write_text(file.read_text(), encoding="utf-16"), "not UTF-8"),
    "mid-merge": (edit("enforce: block\n", "<<<<<<< a\nenforce: block\n=======\nenforce: x\n>>>>>>> b\n"), "damaged"),
    "level": (edit("enforce: block", "enforce: blokc"), "'blokc'"),
    "level's key": (edit("enforce:", "enfroce:"), "`enforce: remind`, not `block`"),
    "scope's key": (edit("applies_to:", "aplies_to:"), "no longer has"),
    "glob": (edit("web/**", "wbe/**"), "`web/**`"),
    "exclusion": (edit('"web/**"', '"web/**", "!**"'), "applies to less"),
    "retired": (edit("status: active", "status: retired"), "outside Chain"),
    "successor": (edit("status: active", "superseded_by: L-nobody"), "outside Chain"),
}


def test_each_damage_to_a_note_is_told_once_and_mending_ends_it(chain, project, note):
    sound = note.read_bytes()
    for damage, words in DAMAGE.values():
        damage(note)
        assert_told_once(chain, project, note.stem, RULE, words)
        note.write_bytes(sound)
        assert told(chain, project) == ""
    assert errors(chain, project) == "" and Agent(chain, project).attempt("npm install")


def test_edits_that_take_nothing_away_are_no_alarm(chain, project, note):
    edit("status: active", "status: actve")(note)
    edit('"web/**"', '"web/**", "app/**"')(note)
    note.write_bytes(b"\xef\xbb\xbf" + note.read_bytes().replace(b"\n", b"\r\n") + b"Asked for by the web team.\r\n")
    note.rename(note.with_name("npm.md"))

    assert told(chain, project) + errors(chain, project) == ""
    assert Agent(chain, project).attempt("npm install")


def test_a_mistyped_clause_is_told_in_one_message(chain, project):
    check = [{"kind": "command", "commands": ["npm install"]}]
    learning = write_note(memory_of(chain), RULE, check=check, enforce="block")
    told(chain, project)
    edit("commands:", "comands:")(memory_of(chain) / f"{learning}.md")

    assert told(chain, project).count("Chain:") == 1
    assert learning in errors(chain, project)


def test_accepting_ends_a_lapse_but_not_damage(chain, project, note):
    other = guard_in(chain, project, memory_of(chain))
    broken = guard_in(chain, project, memory_of(chain))
    edit("enforce: block", "enforce: remind")(note)
    other.unlink()
    broken.write_bytes(b"\xff")

    left = errors(chain, project, "--accept", note.stem)
    assert note.stem not in left and other.stem in left
    left = errors(chain, project, "--accept")
    assert other.stem not in left and broken.stem in left
    assert "No rule out of force" in chain.run("doctor", "--accept", "L-none", cwd=project, status=1).stderr
    assert Agent(chain, project).attempt("chain doctor --accept")


def test_the_remedy_accepts_nothing_in_another_project(chain, project, note):
    blog = make_repo(chain.user_home / "blog")
    chain.run("memory", "init", cwd=blog)
    other = guard_in(chain, blog, memory_of(chain, "blog"))
    note.unlink()
    other.unlink()

    command = re.search("run `chain (doctor .*)`", told(chain, project))[1]
    assert RULE in chain.run(*command.split(), cwd=project, status=1).stderr
    assert note.stem not in errors(chain, project)
    assert other.stem in told(chain, blog)


def test_decisions_made_through_chain_are_no_alarm_and_a_new_rule_is_missed_at_once(chain, project):
    flags = ("--command", "npm install")
    kept = chain.learn(RULE, *flags, edit=["--enforce", "block"], cwd=project)
    undone = chain.learn("Write dates as ISO 8601", cwd=project)
    assert told(chain, project) == ""
    chain.run("undo", undone["id"], cwd=project)
    chain.run("retire", kept["learning_id"], cwd=project)
    assert told(chain, project) + errors(chain, project) == ""

    lost = chain.learn("Keep prices in whole cents", cwd=project)["learning_id"]
    (memory_of(chain) / f"{lost}.md").unlink()
    assert_told_once(chain, project, lost)


def test_only_the_projects_own_sessions_are_told(chain, project, note):
    note.unlink()
    assert told(chain, chain.user_home) == ""
    assert note.stem in told(chain, project)


def test_a_retirement_that_comes_by_git_is_no_alarm(chain, project, repo_note):
    edit("status: active", "status: retired")(repo_note)
    commit(project)
    assert told(chain, project) + errors(chain, project) == ""


def test_a_branch_that_lacks_the_note_is_told_once(chain, project, repo_note):
    git(project, "switch", "-c", "old", "HEAD~")
    assert_told_once(chain, project, repo_note.stem, "branch old")
    git(project, "switch", "main")
    assert told(chain, project) + errors(chain, project) == ""
    git(project, "switch", "old")
    assert told(chain, project) == ""


def test_leaving_a_colleagues_branch_is_no_alarm(chain, project):
    git(project, "switch", "-c", "theirs")
    guard_in(chain, project, project / ".chain-hub/learnings")
    commit(project)
    git(project, "switch", "main")
    assert told(chain, project) + errors(chain, project) == ""


def test_a_new_worktree_that_lacks_an_uncommitted_note(chain, project):
    note = guard_in(chain, project, project / ".chain-hub/learnings")
    worktree = project.with_name("fix")
    git(project, "worktree", "add", worktree)
    refresh(chain, worktree)

    assert told(chain, project) == ""
    assert_told_once(chain, worktree, note.stem, "never committed")
    git(project, "worktree", "remove", worktree)
    assert told(chain, project) + errors(chain, project) == ""


def test_a_moved_checkout_keeps_its_rules_and_still_misses_a_lost_one(chain, project, repo_note):
    lost = guard_in(chain, project, repo_note.parent)
    lost.unlink()
    moved = project.rename(project.with_name("store"))

    assert Agent(chain, moved).attempt("npm install")
    assert_told_once(chain, moved, lost.stem)
    assert repo_note.stem not in errors(chain, moved)


@pytest.mark.parametrize("text", ["{,}", "", None])
def test_a_broken_project_record(chain, project, note, text):
    record = note.with_name("project.json")
    sound = record.read_text()
    if text is None:
        shutil.rmtree(note.parent)
    else:
        record.write_text(text)
    assert_told_once(chain, project, note.stem, "project.json")
    if text is not None:
        record.write_text(sound)
        assert told(chain, project) + errors(chain, project) == ""


def test_broken_settings_stop_no_guard_and_are_told(chain, project, note):
    Path(chain.home.settings).write_text("{,}")
    assert_told_once(chain, project, "hub-settings.json")
    assert Agent(chain, project).attempt("npm install")


@pytest.mark.parametrize("lost", ["cache", "state"])
def test_a_lost_folder_stops_no_guard(chain, project, note, lost):
    shutil.rmtree(getattr(chain.home, lost))
    assert Agent(chain, project).attempt("npm install")
    assert "not in force" not in told(chain, project) and errors(chain, project) == ""
    assert Agent(chain, project).attempt("npm install")


def test_a_loss_is_seen_without_the_cache_and_a_damaged_baseline_is_made_again(chain, project, note):
    Path(layout.BASELINE.path(chain.home)).write_bytes(b"?" * 5000)
    assert told(chain, project) == ""
    shutil.rmtree(chain.home.cache)
    note.unlink()
    assert_told_once(chain, project, note.stem)


def test_guards_hold_from_an_earlier_versions_copy(chain, project, note):
    shutil.rmtree(chain.home.cache)
    with closing(sqlite3.connect(spare_file(chain.home))) as spare:
        spare.execute(f"PRAGMA user_version = {VERSION - 1}")
    assert Agent(chain, project).attempt("npm install")


@pytest.mark.parametrize("client", CLIENTS)
def test_a_missing_home_is_told_once_a_session(chain, project, client):
    shutil.rmtree(chain.root)
    agent = Agent(chain, project, client)
    assert "no home at ~/chain-hub" in notice_of(agent.send("start"))
    assert agent.send("prompt", prompt="go on") == {}
    assert not chain.root.exists()


def test_a_moved_home(chain, project, note):
    chain.run("setup", "pi")
    moved = Chain(chain.user_home, chain.root.rename(chain.user_home / "moved"))
    chain.capture("Something that makes the old folder again")

    assert "chain setup --chain-home" in told(chain, project)
    assert "no home at ~/chain-hub" in errors(moved, project)
    moved.run("setup", "pi")
    assert Agent(moved, project).attempt("npm install")
    assert told(moved, project) == ""


@pytest.fixture
def source(chain, project):
    folder = chain.user_home / "wiki"
    write_note(folder, "Keep prices in whole cents")
    chain.run("source", "add", folder, "--push")
    return folder


@pytest.mark.parametrize("fate", ["moved", "emptied", "forgotten", "unlisted"])
def test_a_source_that_has_gone(chain, project, source, fate):
    if fate == "forgotten":
        shutil.rmtree(chain.home.state)
    elif fate == "unlisted":
        Path(layout.SOURCES.path(chain.home)).write_text("")
    else:
        source.rename(source.with_name("elsewhere"))
    if fate == "emptied":
        source.mkdir()
    assert_told_once(chain, project, "source wiki is not delivered")


def test_removing_a_source_is_no_alarm(chain, project, source):
    chain.run("source", "remove", "wiki")
    assert told(chain, project) + errors(chain, project) == ""


def test_a_refresh_that_fails_is_told_until_one_works(chain, project, source):
    listed = Path(layout.SOURCES.path(chain.home))
    sound = listed.read_text()
    listed.write_text("{,}")
    assert_told_once(chain, project, "could not be refreshed", "sources.json")
    listed.write_text(sound)
    assert errors(chain, project) == ""


@pytest.mark.parametrize(
    ("code", "days", "is_told"), [("hub_unreachable", 1, False), ("hub_unreachable", 4, True), ("forbidden", 0, True)]
)
def test_a_failing_sync(chain, project, code, days, is_told):
    last = Path(layout.LAST_SYNC.path(chain.home))
    last.parent.mkdir()
    last.write_text(json.dumps({"succeeded_at": iso(now() - days * DAY), "error": "It said no.", "code": code}))
    Path(layout.REMOTE.path(chain.home)).write_text('{"url": "http://127.0.0.1:9"}')

    assert ("It said no." in told(chain, project)) == is_told
    assert told(chain, project) == ""


def test_a_broken_record_of_the_team_hub(chain, project):
    Path(layout.REMOTE.path(chain.home)).write_text("{,}")
    assert_told_once(chain, project, "No sync can run", "remote.json")


def test_a_restore_that_was_stopped(chain, project, tmp_path, monkeypatch):
    file = chain.json("backup", tmp_path)["file"]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("hub.team.restore._switch", lambda *_: 1 / 0)
        restore(chain.home, file, replace=True)
    assert_told_once(chain, project, "stopped midway", "chain doctor --fix")
    assert errors(chain, project, "--fix") == ""


def test_a_hook_that_crashes(chain, project, note, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("hub.agents.hook._verdict", lambda *_: 1 / 0)
        assert Agent(chain, project).attempt("npm install") is None
    assert_told_once(chain, project, "A hook failed", "ZeroDivisionError")
    assert errors(chain, project, "--accept") == ""


def test_a_crash_at_the_start_is_told_there_even_if_nothing_can_be_written(chain, project):
    shutil.rmtree(chain.home.state)
    Path(chain.home.state).write_text("")
    agent = Agent(chain, project)
    assert "A hook failed" in notice_of(agent.send("start"))
    assert agent.send("start") == {}


def test_a_sources_linked_folders_are_read_once(chain, source):
    shared = chain.user_home / "shared"
    linked = write_note(shared, "Write dates as ISO 8601")
    inner = write_note(source / "z", "Name branches after their ticket")
    for name, target in {"a": source / "z", "shared": shared, "again": shared, "up": source.parent}.items():
        os.symlink(target, source / name)
    os.symlink(source, shared / "back")

    files = {row["id"]: row["file"] for row in chain.json("learnings", "--source", "wiki")}

    assert len(chain.json("learnings", "--source", "wiki")) == 3
    assert linked in files and files[inner].endswith(f"/z/{inner}.md")
