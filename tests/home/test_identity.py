"""A project keeps its rules through moves and new remotes, and nothing else gets them."""

import json
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from hub.doctor.projects import identity_diagnoses
from hub.home import layout
from tests.support.chain import Chain, git, make_repo, snapshot
from tests.support.delivery import Agent, add_note
from tests.support.transcripts import Session

SHOP = "git@github.com:acme/shop.git"
RENAMED = "https://github.com/bigco/store"
FORBIDDEN = "git push --force"
SSH_CONFIG = """
Include conf.d/*.conf
Host *.example.org !open.example.org
    HostName wrong.example.org
Host git.corp.example
    HostName 10.0.0.5
Host tunnel-*
    HostName localhost
Match originalhost lab
    Hostname="gitlab.com"
"""
SSH_INCLUDED = "\ufeffHOST github.com-job job  # for work\r\n\tHostName = ssh.github.com\r\n"
GIT_CONFIG = """
[url "https://elsewhere.example/"]
    insteadOf = gh
[url "git@job:"]
    insteadOf = gh:  ; short
[includeIf "gitdir:~/two/"]
    path = .more
"""


def link(chain, root, *flags):
    return chain.json("memory", "init", *flags, cwd=root)["id"]


def guard(chain, project_id, command=FORBIDDEN):
    folder = Path(chain.home.workspaces, project_id)
    add_note(chain, f"Never run `{command}`.", folder=folder, commands=[command], enforce="block")


def guarded(chain, root, remote=None):
    guard(chain, link(chain, make_repo(root, remote=remote)))
    return root


def holds(chain, root, command=FORBIDDEN):
    return bool(Agent(chain, root).attempt(command))


def doubts(chain, root):
    with mock.patch("os.getcwd", return_value=str(root)):
        return [row.remedy for row in identity_diagnoses(chain.home) if row.level != "ok"]


def ids(chain):
    return [row["id"] for row in chain.json("memory", "list")]


def as_the_release_left_it(chain):
    Path(layout.SIGHTINGS.path(chain.home)).unlink()
    for file in Path(chain.home.workspaces).glob("*/project.json"):
        record = json.loads(file.read_text())
        file.write_text(json.dumps({name: record[name] for name in ("id", "name", "keys")}))


@pytest.mark.parametrize("remote", [None, SHOP])
def test_rules_outlive_moves_and_new_remotes_and_the_repository_is_not_touched(chain, user_home, remote):
    root = make_repo(user_home / "shop", remote=remote)
    before = snapshot(root)
    project_id = link(chain, root)
    guard(chain, project_id)
    assert snapshot(root) == before

    moved = root.rename(user_home / "store")
    git(moved, "config", "remote.origin.url", RENAMED)
    git(moved, "gc", "--quiet")
    with mock.patch("subprocess.Popen", side_effect=AssertionError("a hook starts no git")):
        assert holds(chain, moved)
    assert holds(chain, make_repo(user_home / "fresh-clone", remote=RENAMED))
    assert [(row["id"], row["checkout"]) for row in chain.json("memory", "list")] == [(project_id, str(moved))]
    assert chain.propose("Prices are in cents", cwd=moved)["project_id"] == project_id
    assert link(chain, moved) == project_id


def test_rules_outlive_two_moves_across_file_systems(chain, user_home):
    root = guarded(chain, user_home / "app")
    for name in ("second", "third"):
        copy = shutil.copytree(root, user_home / name)  # as `mv` does it
        shutil.rmtree(root)
        root = copy
        assert holds(chain, root)


@pytest.mark.parametrize("newcomer", ["init", "template", "clone", "plain"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_what_takes_a_projects_folder_gets_nothing_of_it(chain, user_home, newcomer, is_deleted):
    template = make_repo(user_home / "template")
    root = shutil.copytree(template, user_home / "app")
    first = link(chain, root)
    guard(chain, first)
    if is_deleted:
        shutil.rmtree(root)
    else:
        root.rename(user_home / "away")
    {
        "init": lambda: make_repo(root),
        "template": lambda: shutil.copytree(template, root),
        "clone": lambda: git(user_home, "clone", template, root),
        "plain": root.mkdir,
    }[newcomer]()

    assert not holds(chain, root)
    assert chain.json("memory", "list")[0]["checkout"] is None
    assert chain.capture("Be brief", cwd=root)["project_key"] not in chain.json("memory", "list")[0]["keys"]
    assert link(chain, root) != first
    assert not holds(chain, root)
    assert is_deleted or holds(chain, user_home / "away")


def test_a_plain_folder_inherits_nothing_on_a_file_system_without_marks(chain, user_home, monkeypatch):
    for module in ("sightings", "recognition"):
        monkeypatch.setattr(f"hub.home.{module}.folder_marks", lambda _: [])
    root = make_repo(user_home / "app")
    first = link(chain, root)
    guard(chain, first)
    shutil.rmtree(root)
    root.mkdir()

    assert chain.capture("Be brief", cwd=root)["project_key"] not in chain.json("memory", "list")[0]["keys"]
    second = link(chain, root)
    assert second != first and not holds(chain, root)
    guard(chain, second)
    assert holds(chain, root)


def test_a_fork_and_a_copy_are_other_projects_even_once_the_original_is_gone(chain, user_home):
    root = guarded(chain, user_home / "app")
    copy = shutil.copytree(root, user_home / "copy")
    fork = shutil.copytree(root, user_home / "fork")
    git(fork, "remote", "add", "origin", RENAMED)
    assert [holds(chain, folder) for folder in (root, copy, fork)] == [True, False, False]
    assert doubts(chain, fork) == []
    shutil.rmtree(root)
    assert not holds(chain, copy)


@pytest.mark.parametrize("is_same", [True, False])
def test_a_copy_that_gets_a_new_remote_is_asked_about(chain, user_home, is_same):
    root = guarded(chain, user_home / "shop", SHOP)
    (first,) = ids(chain)
    copy = user_home / "copy"
    subprocess.run(["cp", "-r", root, copy], check=True)
    assert holds(chain, copy)
    git(copy, "remote", "set-url", "origin", RENAMED)
    assert not holds(chain, copy)
    assert f"--same-as {first}" in doubts(chain, copy)[0]

    with mock.patch("hub.cli.output.interactive"), mock.patch("hub.cli.commands.memory.interactive"):  # noqa: SIM117
        with mock.patch("builtins.input", return_value="y" if is_same else ""):
            chain.run("memory", "init", cwd=copy)
    assert (holds(chain, copy), holds(chain, root), doubts(chain, copy)) == (is_same, True, [])


def test_a_script_answers_with_flags_and_without_them_is_told_how_to_join(chain, user_home):
    root = guarded(chain, user_home / "app")
    (first,) = ids(chain)
    for name in ("said", "unsaid"):
        subprocess.run(["cp", "-r", root, user_home / name], check=True)
    shutil.rmtree(root)
    assert f"chain memory join {first} ." in chain.run("memory", "init", cwd=user_home / "unsaid").stderr
    assert link(chain, user_home / "said", "--same-as", first) == first
    assert (holds(chain, user_home / "said"), holds(chain, user_home / "unsaid")) == (True, False)
    chain.run("memory", "join", first, ".", cwd=user_home / "unsaid")
    assert holds(chain, user_home / "unsaid")


def test_new_parts_a_checkout_from_the_project_that_it_began_as(chain, user_home):
    root = guarded(chain, user_home / "starter", SHOP)
    git(root, "remote", "set-url", "origin", RENAMED)
    assert holds(chain, root)
    link(chain, root, "--new")
    assert (holds(chain, root), holds(chain, make_repo(user_home / "again", remote=SHOP))) == (False, True)


def test_the_remote_of_another_project_joins_nothing_unasked(chain, user_home):
    root = guarded(chain, user_home / "shop", SHOP)
    blog = make_repo(user_home / "blog", remote=RENAMED)
    link(chain, blog)
    git(root, "remote", "set-url", "origin", RENAMED)
    assert not holds(chain, root)
    assert "chain memory join" in doubts(chain, root)[0]
    git(root, "remote", "set-url", "origin", SHOP)
    assert (holds(chain, root), holds(chain, blog)) == (True, False)


def test_the_spellings_of_one_remote_are_one_project_and_no_others_are(chain, user_home):
    (user_home / ".ssh/conf.d").mkdir(parents=True)
    (user_home / ".ssh/config").write_text(SSH_CONFIG)
    (user_home / ".ssh/conf.d/job.conf").write_text(SSH_INCLUDED)
    (user_home / ".gitconfig").write_text(GIT_CONFIG)
    (user_home / ".more").write_text('[url "https://gitlab.com/"]\ninsteadOf = "gl:"\n')
    groups = [
        [
            "https://github.com/acme/shop",
            "git@github.com-job:acme/shop.git",
            "job:acme/shop",
            "gh:acme/shop",
            "ssh://git@ssh.github.com:443/acme/shop.git",
            "https://WWW.GitHub.com/Acme/Shop.GIT/",
        ],
        ["https://gitlab.com/a/b", "ssh://git@altssh.gitlab.com:443/a/b.git", "lab:a/b", "gl:a/b"],
        ["https://gitlab.com/scm/a/b"],
        ["https://me@bitbucket.org/a/b.git", "ssh://git@altssh.bitbucket.org:443/a/b"],
        [
            "https://acme@dev.azure.com/acme/My%20Shop/_git/web",
            "git@ssh.dev.azure.com:v3/acme/My Shop/web",
            "acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/web",
            "https://acme.visualstudio.com/DefaultCollection/My%20Shop/_git/web",
        ],
        ["https://dev.azure.com/acme/_git/web", "git@ssh.dev.azure.com:v3/acme/web/web"],
        ["https://git.corp.example/scm/SHOP/web.git", "ssh://git@git.corp.example:7999/shop/web.git"],
        ["https://job/acme/shop"],
        ["git@github.com-unknown:acme/shop.git"],
        ["open.example.org:a/b", "https://open.example.org/a/b"],
        ["tunnel-one:a/b"],
        ["tunnel-two:a/b"],
    ]
    found = []
    for number, group in enumerate(groups):
        keys = set()
        for position, url in enumerate(group):
            root = user_home / "two" / f"{number}-{position}"
            (root / ".git").mkdir(parents=True)
            (root / ".git/config").write_text(f'[remote "origin"]\n\turl = {url}\n')
            keys.add(chain.capture("Be brief", cwd=root)["project_key"])
        found += keys
        assert len(keys) == 1, group
    assert len(set(found)) == len(groups)


def test_a_home_of_the_release_gains_its_signs_from_a_hook_alone(chain, user_home):
    app = guarded(chain, user_home / "app")
    shop = guarded(chain, user_home / "shop", SHOP)
    as_the_release_left_it(chain)
    assert (holds(chain, app), holds(chain, shop)) == (True, True)
    moved = app.rename(user_home / "moved")
    git(shop, "remote", "set-url", "origin", RENAMED)
    assert [holds(chain, root) for root in (make_repo(app), moved, shop)] == [False, True, True]


def test_two_records_of_the_release_for_an_alias_and_its_host_become_one(chain, user_home):
    plain = guarded(chain, user_home / "shop", SHOP)
    aliased = make_repo(user_home / "work", remote="job:acme/shop")
    guard(chain, link(chain, aliased), "npm install")
    as_the_release_left_it(chain)
    (user_home / ".ssh").mkdir()
    (user_home / ".ssh/config").write_text(SSH_INCLUDED)
    assert holds(chain, aliased)
    assert holds(chain, plain, "npm install")


def test_a_cloned_home_gives_nothing_to_another_repository_at_the_same_path(chain, user_home):
    root = guarded(chain, user_home / "app")
    git(root, "gc", "--quiet")
    kept = root.rename(user_home / "kept")
    shutil.rmtree(chain.home.state)
    assert not holds(chain, make_repo(root, {"other.txt": "Another history\n"}))
    shutil.rmtree(root)
    assert holds(chain, shutil.copytree(kept, root))


@pytest.mark.parametrize("remote", [None, SHOP])
def test_the_records_of_two_merged_homes_both_count(chain, user_home, remote):
    root = guarded(chain, user_home / "shop", remote)
    other = Chain(user_home, user_home / "other-hub")
    guard(other, link(other, root), "npm install")
    shutil.copytree(other.home.workspaces, chain.home.workspaces, dirs_exist_ok=True)
    assert holds(chain, root)
    chain.run("reindex", "--bm25")

    assert (holds(chain, root), holds(chain, root, "npm install")) == (True, True)
    assert chain.propose("Prices are in cents", "--repo", "shop")["blocked"] is None
    assert len(chain.json("learnings", "--project", "shop")) == 2


def test_joining_keeps_lessons_proposals_and_undo(chain, user_home):
    old = guarded(chain, user_home / "shop", SHOP)
    new = make_repo(user_home / "store", remote=RENAMED)
    second = link(chain, new)
    applied = chain.learn("Prices are in cents", cwd=new)
    waiting = chain.propose("Version every route", cwd=new)

    joined = chain.json("memory", "join", "shop", "store")

    assert (ids(chain), joined["ids"][1:]) == ([joined["id"]], [second])
    assert holds(chain, new)
    assert "Prices are in cents" in Agent(chain, old).start()
    assert chain.json("show", waiting["id"])["digest"] == waiting["digest"]
    assert chain.propose("Version every route", cwd=old)["id"] == waiting["id"]
    chain.run("approve", waiting["id"], "--confirm", "--apply", "--append")
    chain.run("undo", applied["id"])
    assert "Prices are in cents" not in Agent(chain, old).start()


def test_a_linked_folder_stays_the_project_when_it_becomes_a_repository(chain, user_home):
    root = user_home / "notes"
    root.mkdir()
    (root / "plan.txt").write_text("A plan\n")
    guard(chain, link(chain, root))
    assert holds(chain, make_repo(root, remote=SHOP))


def test_damaged_sightings_cost_no_rule(chain, user_home):
    root = guarded(chain, user_home / "app")
    for damage in ("{", '{"checkouts": [1, {"folder": 2}]}'):
        Path(layout.SIGHTINGS.path(chain.home)).write_text(damage)
        assert holds(chain, root)


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_scanned_turn_is_tagged_by_its_own_folder(chain, user_home, project, client):
    blog = make_repo(user_home / "blog")
    session = Session(client, user_home, project)
    session.add(("agent", "I used pip."), ("user", "No, always use uv instead of pip in this repo."))
    session.cwd = str(blog)
    session.write({"type": "turn_context", "payload": {"cwd": str(blog)}})
    chain.run("scan")
    session.add(("agent", "I used npm."), ("user", "No, always use pnpm instead of npm in this repo."))
    chain.run("scan")
    assert [row["repo_hint"] for row in chain.json("inbox")] == ["shop", "blog"]
