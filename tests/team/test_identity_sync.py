"""What a name, a rename, a join or a damaged record does to a team."""

import shutil
from pathlib import Path

import pytest

from tests.support.chain import git, make_repo, snapshot
from tests.support.delivery import told
from tests.support.team import SHOP, SHOP_KEY, inbox_line
from tests.support.transcripts import Session

RULE = "Prices are in cents"
PRIVATE = "No, always use the Private ledger instead of the shared one in this repo."


def lessons(laptop):
    return [row["summary"] for row in laptop.json("learnings", "--project", laptop.repo.name)]


def teach(team, laptop, summary=RULE):
    laptop.capture(summary, cwd=laptop.repo)
    laptop.run("sync")
    team.review()
    laptop.run("sync")


def test_nothing_leaves_on_a_likeness_of_names_or_folders(chain, team):
    laptop = team.laptop("one", share=["shop", "--hub-wide"])
    home = laptop.user_home
    reused = make_repo(home / "reused")
    laptop.capture("Private, from what lay here before", cwd=reused)
    shutil.rmtree(reused)
    git(home, "clone", laptop.repo, reused)
    git(reused, "remote", "set-url", "origin", SHOP)
    laptop.run("memory", "init", cwd=reused)
    for number, folder in enumerate((home / "clients/acme/shop", laptop.repo / "gone", reused)):
        Session("claude", home, folder).add(("agent", "Done."), ("user", PRIVATE.replace("ledger", f"ledger{number}")))
    laptop.run("scan")
    laptop.queue(inbox_line("Private, from another program", repo_hint="shop"))
    said = laptop.run("capture", "--event", "note", "--summary", "Private, by name", "--repo", "shop").stdout

    assert "--repo shop-" in said
    assert len(laptop.json("inbox")) == 6
    assert laptop.json("sync")["sent"] == 0
    laptop.run("reflect", "--improve")
    assert sum(len(row["evidence"]) for row in laptop.json("proposals")) == 6


def test_a_folder_does_not_inherit_the_share_of_a_name(team):
    laptop = team.laptop("one")
    laptop.run("memory", "link", "api")
    laptop.run("remote", "share", "api")
    private = make_repo(laptop.user_home / "clients/api")
    laptop.capture("Private before linking", cwd=private)
    laptop.run("memory", "init", cwd=private)
    laptop.capture("Private after linking", cwd=private)
    assert laptop.json("sync")["sent"] == 0


def test_joining_shares_nothing_by_the_way(team):
    laptop = team.laptop("one", share=["shop"])
    laptop.run("memory", "init", cwd=make_repo(laptop.user_home / "diary"))
    assert "chain remote share diary-" in laptop.run("memory", "join", "shop", "diary", status=1).stderr


def test_a_renamed_or_respelt_repository_stays_one_project_on_the_hub(chain, team):
    one = team.laptop("one", remote="ssh://git@ssh.github.com:443/acme/shop", share=["shop"])
    two = team.laptop("two", remote="https://github.com/acme/shop", share=["shop"])
    teach(team, one)
    two.run("sync")
    assert lessons(two) == [RULE]
    git(one.repo, "remote", "set-url", "origin", "https://github.com/bigco/store")
    one.run("remote", "share", "shop", cwd=one.repo)
    teach(team, one, "Version every route")
    three = team.laptop("three", remote="https://github.com/bigco/store")
    for laptop in (two, three):
        laptop.run("sync")
        assert sorted(lessons(laptop)) == [RULE, "Version every route"]
    assert len(chain.json("memory", "list")) == 1


@pytest.mark.parametrize("change", [("set-url", "origin", "git@github.com:me/diary.git"), ("remove", "origin")])
def test_a_shared_checkout_that_becomes_something_else_sends_nothing(chain, team, change):
    laptop = team.laptop("one", share=["shop"])
    laptop.capture("Version every route", cwd=laptop.repo)
    git(laptop.repo, "remote", *change)
    laptop.run("memory", "init", cwd=laptop.repo)
    laptop.capture("Private", cwd=laptop.repo)

    assert "chain memory init --new" in told(laptop, laptop.repo)
    assert "chain remote share shop-" in laptop.run("doctor", cwd=laptop.repo).stdout
    assert laptop.json("sync")["sent"] == 1
    assert [project["keys"] for project in chain.json("memory", "list")] == [[SHOP_KEY]]
    laptop.run("memory", "init", "--new", "--name", "diary", cwd=laptop.repo)
    laptop.capture("Private too", cwd=laptop.repo)
    laptop.run("remote", "share", next(row["id"] for row in laptop.json("memory", "list") if row["name"] == "shop"))
    assert len(laptop.json("memory", "list")) == 2 and laptop.json("sync")["sent"] == 0


def test_captures_under_a_new_remote_go_once_it_is_shared(team):
    laptop = team.laptop("one", share=["shop"])
    git(laptop.repo, "remote", "set-url", "origin", "https://github.com/bigco/store")
    laptop.capture(RULE, cwd=laptop.repo)
    laptop.run("reflect", "--improve")
    assert laptop.json("sync")["sent"] == 0
    laptop.run("remote", "share", "shop")
    assert laptop.json("sync")["sent"] == 1
    assert "remote of shop" not in told(laptop, laptop.repo)


@pytest.mark.parametrize("lose", [Path.unlink, lambda note: shutil.rmtree(note.parent)], ids=["note", "folder"])
def test_laptops_keep_a_note_that_the_hub_has_lost_until_that_is_accepted(chain, team, lose):
    laptop = team.laptop("one", share=["shop"])
    teach(team, laptop)
    (note,) = Path(chain.home.workspaces).glob("*/L-*.md")
    lose(note)

    assert note.name in laptop.run("sync", status=1).stderr
    assert lessons(laptop) == [RULE]
    assert note.name in told(laptop, laptop.repo)
    laptop.run("sync", status=1)
    assert note.name not in told(laptop, laptop.repo)
    chain.run("doctor", "--accept", note.stem, status=None)
    assert laptop.json("sync")["removed"] == 1


def test_a_mistyped_key_on_the_hub_is_told_on_laptops(chain, team):
    laptop = team.laptop("one", share=["shop"])
    teach(team, laptop)
    told(laptop, laptop.repo)
    (file,) = Path(chain.home.workspaces).glob("*/project.json")
    file.write_text(file.read_text().replace("acme/shop", "acme/shpo"))
    laptop.run("sync")

    notice = told(laptop, laptop.repo)
    assert RULE in notice and "on the team hub" in notice


def test_a_hub_joins_two_projects_by_its_api_and_laptops_get_both(chain, team):
    one = team.laptop("one", share=["shop"])
    two = team.laptop("two", clone="store", remote="https://example.com/store", share=["store"])
    teach(team, one)
    teach(team, two, "Version every route")
    assert team.http.post("/api/projects/join", json={"project": "shop", "other": "shop"}).status_code == 400
    assert len(team.http.post("/api/projects/join", json={"project": "shop", "other": "store"}).json()["ids"]) == 2
    assert "2 records count as one" in team.http.get("/settings").text
    one.run("sync")
    assert sorted(lessons(one)) == [RULE, "Version every route"]


@pytest.mark.parametrize("damage", ['{"name": "shop",}', pytest.param("", marks=pytest.mark.slow), None])
def test_a_damaged_record_on_the_hub_deletes_nothing_and_is_told(chain, team, damage):
    laptop = team.laptop("one", share=["shop"])
    teach(team, laptop)
    (file,) = Path(chain.home.workspaces).glob("*/project.json")
    sound = file.read_text()
    file.unlink()
    if damage is not None:
        file.write_text(damage)

    assert f"{file.parent.name}/project.json" in laptop.run("sync", status=1).stderr
    assert lessons(laptop) == [RULE]
    assert "project.json" in laptop.json("remote")["error"]
    assert team.http.get("/api/team/learnings").status_code == 409  # as a laptop of the release asks
    file.write_text(sound)
    assert laptop.json("sync")["problems"] == []


def test_a_damaged_record_on_a_laptop_keeps_its_captures_until_it_is_mended(chain, team):
    laptop = team.laptop("one", share=["shop"])
    teach(team, laptop)
    held = snapshot(Path(laptop.home.state, "team/notes"))
    (file,) = Path(laptop.home.workspaces).glob("*/project.json")
    sound = file.read_text()
    file.write_text(sound + ",")
    laptop.capture("Version every route", cwd=laptop.repo)

    assert str(file) in laptop.run("sync", status=1).stderr
    assert snapshot(Path(laptop.home.state, "team/notes")) == held
    file.write_text(sound)
    assert laptop.json("sync")["sent"] == 1
