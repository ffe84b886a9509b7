"""`chain memory unlink`, and linking again."""

import shutil

import pytest

from tests.support.chain import make_repo, snapshot
from tests.support.delivery import Agent
from tests.support.server import api, browser, page, server  # noqa: F401

RULE = "Freeze the clock in every test"


def names(chain):
    return [row["name"] for row in chain.json("memory", "list")]


def assert_nothing_is_amiss(chain):
    chain.run("reindex")
    assert chain.json()["problems"] == []
    assert "shop" not in chain.run("doctor", status=None).stdout


@pytest.mark.parametrize("remote", [None, "git@example.com:team/shop.git"])
@pytest.mark.parametrize("destination", ["memory", "repo"])
def test_its_rules_stop_and_come_back_with_it(chain, user_home, destination, remote):
    root = make_repo(user_home / "shop", remote=remote)
    linked = chain.json("memory", "init", "--destination", destination, cwd=root)
    chain.learn(RULE, "--command", "pytest", edit=("--enforce", "block"), cwd=root)
    files = snapshot(root)
    assert Agent(chain, root).send("before", tool_input={"command": "pytest"})

    chain.run("memory", "unlink", cwd=root)

    assert (names(chain), snapshot(root)) == ([], files)
    assert not Agent(chain, root).send("before", tool_input={"command": "pytest"})
    assert_nothing_is_amiss(chain)

    assert chain.json("memory", "init", cwd=root)["id"] == linked["id"]
    assert Agent(chain, root).send("before", tool_input={"command": "pytest"})


def test_a_deleted_project_can_be_put_to_rest_and_gives_its_successor_nothing(chain, user_home):
    root = make_repo(user_home / "shop")
    linked = chain.json("memory", "init", cwd=root)
    chain.learn(RULE, cwd=root)
    shutil.rmtree(root)
    assert f"chain memory unlink {linked['id']}" in chain.run("doctor", status=None).stdout

    chain.run("memory", "unlink", linked["id"])

    assert_nothing_is_amiss(chain)
    make_repo(root, {"other.txt": "Another project\n"})
    assert chain.json("memory", "init", cwd=root)["id"] != linked["id"]
    assert chain.json("learnings") == []


def test_a_folder_that_was_linked_by_mistake_lets_go_of_those_in_it(chain, user_home):
    inner = user_home / "Documents/taxes"
    inner.mkdir(parents=True)
    chain.run("memory", "init", cwd=inner.parent)
    assert chain.json("status", cwd=inner)["project"] == "Documents"

    chain.run("memory", "unlink", cwd=inner)

    assert chain.json("status", cwd=inner)["project"] == "taxes"
    assert "No project is linked here" in chain.run("memory", "unlink", cwd=inner, status=1).stderr


def test_joined_projects_go_and_come_back_together(chain, project, user_home):
    chain.run("memory", "init", cwd=make_repo(user_home / "fork", {"other.txt": ""}))
    joined = chain.json("memory", "join", "shop", "fork")

    chain.run("memory", "unlink", "shop")

    assert names(chain) == []
    assert chain.json("memory", "init", cwd=user_home / "fork")["ids"] == joined["ids"]


def test_the_api_unlinks_once(chain, project, api):  # noqa: F811
    replies = [api.post("/api/projects/unlink", json={"project": "shop"}) for _ in range(2)]
    assert ([reply.status_code for reply in replies], names(chain)) == ([200, 404], [])


def test_the_settings_page_unlinks_after_asking(chain, project, page, server):  # noqa: F811
    page.goto(f"{server}/settings")
    page.get_by_role("button", name="Unlink shop").click()
    assert names(chain) == ["shop"]

    page.get_by_role("button", name="Unlink it").click()

    page.get_by_text("Unlinked shop").wait_for()
    assert names(chain) == []
