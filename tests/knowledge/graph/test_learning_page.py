"""A learning's own page, and `chain show`: all that is known of it, and what can be done with it."""

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.support.notes import found, listed, write_note
from tests.support.server import assert_accessible, open_page

RULE = "Use pnpm, never npm"


@pytest.fixture
def wiki(chain, user_home):
    folder = user_home / "wiki"
    folder.mkdir()
    chain.run("source", "add", folder)
    return folder


def opened(api, ref, **options):
    return BeautifulSoup(api.get(f"/knowledge/learnings/{ref}", **options).text, "html.parser")


def test_a_note_is_superseded_everywhere_for_as_long_as_its_successor_says_so(chain, wiki, api):
    write_note(wiki, "old", title="Deploy with `capistrano`")
    assert chain.json("graph", "capistrano")["edges"]
    new = write_note(wiki, "new", title="Deploy with Kamal", supersedes="OLD")

    assert listed(chain, "--status", "superseded") == ["old"]
    assert listed(chain) == found(chain, "deploy") == ["new"]
    assert [chain.json("show", "old")[key] for key in ("status", "superseded_by")] == ["superseded", "new"]
    assert chain.json("graph", "capistrano")["edges"] == []
    assert "active" not in [badge.text for badge in opened(api, "old").select(".badge")]

    write_note(wiki, "new", title="Deploy with Kamal", supersedes="old", status="retired")
    assert listed(chain) == ["old"]
    assert not opened(api, "old").select("#superseded-by")
    write_note(wiki, "new", title="Deploy with Kamal", supersedes="old")
    assert listed(chain) == ["new"]
    new.unlink()
    assert listed(chain) == found(chain, "deploy") == ["old"]
    assert chain.json("show", "old")["superseded_by"] is None


def test_only_the_last_of_a_chain_stands_but_both_of_two_that_name_each_other(chain, wiki):
    for stem, older in {"a": None, "b": "a", "c": "b", "x": "y", "y": "x"}.items():
        write_note(wiki, stem, title=stem, supersedes=older)

    assert listed(chain) == ["c", "x", "y"]


def test_the_fields_that_search_matches_can_be_read_on_the_note(chain, wiki, api):
    fields = {"symptoms": ["ECONNRESET under load", "<b>Slow</b>"], "root_cause": "Too few sockets", "fix": "Raise it"}
    write_note(wiki, "pool", title="Size the pool", description="Size the pool", **fields)
    assert found(chain, "ECONNRESET") == ["pool"]

    said = chain.run("show", "pool").stdout
    shown = opened(api, "pool").select_one("#fields")

    assert [label.text for label in shown.select("dt")] == ["Symptoms", "Root cause", "Fix"]
    for text in ("ECONNRESET under load", "<b>Slow</b>", "Too few sockets", "Raise it"):
        assert text in said and text in shown.text
    assert api.get("/api/learnings/pool").json()["fields"] == chain.json("show", "pool")["fields"]


def test_evidence_quotes_each_capture_and_leads_to_its_proposal(chain, project, api):
    first = chain.learn(RULE, edit=("--destination", "repo"), cwd=project)
    again = chain.propose("use PNPM, never npm", cwd=project)
    chain.run("approve", again["id"], "--confirm", "--apply", cwd=project)  # a repository has it in the events file
    assert again["action"] == "reinforce"

    said = chain.run("show", first["learning_id"], cwd=project).stdout
    evidence = opened(api, first["learning_id"]).select_one("#evidence")

    assert [quote.text for quote in evidence.select("q")] == [RULE, "use PNPM, never npm"]
    assert [link["href"] for link in evidence.select("a")] == [f"/proposals/{each['id']}" for each in (first, again)]
    assert f"“{RULE}”" in said and again["id"] in said


def test_a_learning_is_shown_though_the_database_cannot_be_read(chain, user_home):
    learning_id = chain.learn(RULE)["learning_id"]

    shown = chain.json("show", learning_id, env={"CHAIN_DATABASE_URL": f"sqlite:///{user_home}"})

    assert [(row["event"], row["words"]) for row in shown["evidence"]] == [("correction", None)]


def test_an_address_opens_only_the_note_that_it_names(chain, wiki, api):
    write_note(wiki, "redis-timeouts", title="Redis times out")
    write_note(wiki, "api/setup", title="Set up the API")
    write_note(wiki, "web/setup", title="Set up the site")
    chain.run("learnings")

    statuses = {
        ref: api.get(f"/knowledge/learnings/{ref}").status_code for ref in ("redis", "setup", "wiki:Redis-Timeouts")
    }

    assert statuses == {"redis": 404, "setup": 400, "wiki:Redis-Timeouts": 200}
    assert [row["href"] for row in opened(api, "redis").select("[data-row]")] == ["/knowledge/learnings/redis-timeouts"]
    assert [api.get(row["href"]).status_code for row in opened(api, "setup").select("[data-row]")] == [200, 200]


def test_the_breadcrumb_leads_to_the_list_as_it_was_left(kb, api):
    left = {
        "http://127.0.0.1:2342/knowledge?category=general&offset=50": "/knowledge?category=general&offset=50",
        "http://127.0.0.1:2342/knowledge/search?q=pool": "/knowledge/search?q=pool",
        "http://127.0.0.1:2342/memory?offset=50": "/knowledge",
        "": "/knowledge",
    }

    assert {page: opened(api, "pool", headers={"referer": page}).find(id="to-list")["href"] for page in left} == left


def test_a_sources_note_cannot_be_edited_or_retired(kb, api):
    assert not opened(api, "pool").select("form[action='/memory'], a[href^='/memory/check']")


@pytest.mark.browser
@pytest.mark.parametrize("scripts", [True, False])
def test_a_rule_is_edited_retired_and_brought_back_on_its_page(chain, project, browser, server, scripts):
    old = chain.learn(RULE, cwd=project)["learning_id"]
    with open_page(browser, server, java_script_enabled=scripts) as page:
        page.goto(f"/knowledge/learnings/{old}")
        page.get_by_role("button", name="Edit").click()
        page.locator("[name=summary]").fill("Use pnpm, never npm or yarn")
        page.get_by_role("button", name="Save").click()
        expect(page.locator("h1")).to_have_text("Use pnpm, never npm or yarn")
        expect(page.locator("#supersedes")).to_contain_text(RULE)

        page.get_by_role("button", name="Retire", exact=True).click()
        page.get_by_role("button", name="Retire this rule").click()
        expect(page.locator("#superseded-by")).to_contain_text("Retired")
        assert listed(chain) == []

        page.get_by_role("button", name="Bring it back").click()
        expect(page.locator("#toast")).to_have_text("It is in force again.")
        assert [row["summary"] for row in chain.json("learnings")] == ["Use pnpm, never npm or yarn"]
        assert chain.json("proposals") == []


@pytest.mark.browser
def test_escape_closes_the_editor_first_and_then_leads_to_the_list_though_a_vote_came_between(chain, project, page):
    chain.learn(RULE, cwd=project)
    page.goto("/knowledge?source=chain")
    page.click("[data-row]")
    page.wait_for_url("**/learnings/*")
    page.keyboard.press("v")
    expect(page.locator("#toast")).to_contain_text("Voted")
    page.wait_for_load_state()
    page.keyboard.press("e")
    expect(page.locator("[name=summary]")).to_be_focused()
    assert_accessible(page)

    page.get_by_role("button", name="Save").press("Escape")
    expect(page.locator("[name=summary]")).to_be_hidden()
    page.keyboard.press("Escape")

    page.wait_for_url("**/knowledge?source=chain")
