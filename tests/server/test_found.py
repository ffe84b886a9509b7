"""What a reviewer sees of lessons that a model or an agent found."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.found import EXCERPT, QUOTES, RULES, found_line, propose_grouped
from tests.support.server import assert_accessible, open_page
from tests.support.team import bearer, make_token

expect.set_options(timeout=15_000)


def card(page, words):
    return page.locator(".card").filter(has=page.locator("h3", has_text=words))


def counts(chain):
    return {row["summary"]: row["evidence_count"] for row in chain.json("proposals")}


def test_the_api_splits_a_grouping(chain, project, api):
    proposal = propose_grouped(chain, project)
    split = f"/api/improve/proposals/{proposal['id']}/split"

    assert api.post(split, json={"digest": "old"}).json()["code"] == "outdated_digest"
    assert api.post(split, json={"capture": "C-found1"}).status_code == 400
    assert api.post(split, json={"captures": ["C-none"]}).status_code == 404
    named = api.post(split, json={"captures": ["C-found2"], "digest": proposal["digest"]}).json()
    rest = api.post(split).json()

    assert [row["summary"] for row in named["proposals"] + rest["proposals"]] == [RULES[2], RULES[1]]
    assert api.post(split).json()["code"] == "nothing_grouped"


def test_show_gives_each_quote_with_its_whole_excerpt(chain, project):
    shown = chain.run("show", propose_grouped(chain, project)["id"]).stdout

    assert f"C-found2 correction 2026-03-03 gemini: “{QUOTES[2]}”" in shown
    assert all(line in shown for quote in QUOTES for line in EXCERPT.format(quote).splitlines())
    assert re.search(r"Source +A model \(claude\) worded it", shown)


def test_a_flag_accepts_the_suggested_reach(chain, project):
    proposal = propose_grouped(chain, project, reach="everywhere")
    assert "Use it in every project" in chain.run("show", proposal["id"]).stdout

    edited = chain.json("edit", proposal["id"], "--accept-reach", "--skill", "databases")

    assert (edited["project"], edited["destination"], edited["asset"]) == (None, "hub", "skill/databases")
    assert "no suggested reach" in chain.run("edit", proposal["id"], "--accept-reach", status=1).stderr


def test_an_unverified_quote_is_never_called_the_users(chain, project, api):
    proposal = propose_grouped(chain, project, count=1, found_by="agent")

    for shown in (chain.run("show", proposal["id"]).stdout, api.get("/").text.replace("&#39;", "'")):
        assert "unverified" in shown
        assert "Agent's quote" in shown
        assert "Your words" not in shown


def test_an_agents_quote_stays_unverified_among_a_models(chain, project):
    chain.queue(found_line(project, 0), found_line(project, 1, found_by="agent"))
    chain.run("reflect", "--improve")

    shown = chain.run("show", chain.json("proposals")[0]["id"]).stdout

    assert [line.split()[0] for line in shown.splitlines() if "unverified" in line] == ["C-found1"]


def test_an_agents_token_reads_no_quote_or_excerpt(chain, project, api):
    proposal = propose_grouped(chain, project)
    chain.run("approve", proposal["id"], "--confirm", "--apply")
    chain.queue(found_line(project, 1, id="C-waiting"))
    agent, reviewer = (bearer(make_token(chain, role, role)) for role in ("agent", "reviewer"))
    query = {"project": project.name, "q": "migration", "id": proposal["learning_id"]}
    paths = [route.path for route in api.app.routes if "GET" in route.methods and "/static" not in route.path]

    def showing_quotes(headers):
        found = set()
        for path in paths:
            filled = re.sub(r"{.*?}", proposal["learning_id" if "learning" in path else "id"], path)
            text = api.get(filled, params=query, headers=headers).text
            if any(words in text for words in ("touch 0001", QUOTES[1], "alembic revision")):
                found.add(path)
        return found

    assert showing_quotes(agent) == set()
    assert showing_quotes(reviewer) >= {"/api/inbox", "/api/improve/proposals"}


@pytest.mark.browser
def test_a_grouping_is_seen_without_a_click_and_split_in_place(chain, project, page):
    propose_grouped(chain, project)
    page.goto("/")
    for quote in QUOTES:
        expect(page.locator(".grouping").get_by_text(quote)).to_be_visible()
    expect(page.locator(".reason:not(.calm)")).to_have_count(0)
    expect(page.locator(".reason.calm")).to_contain_text("A model (claude) worded it")
    assert_accessible(page)

    page.get_by_role("button", name="Split off").last.click()

    expect(page.locator(".card h3")).to_have_text([RULES[0], RULES[2]])
    expect(page.locator("#waiting")).to_have_text("2")
    assert counts(chain) == {RULES[0]: 2, RULES[2]: 1}


@pytest.mark.browser
@pytest.mark.parametrize(
    ("fields", "changed_line"),
    [({"reach": "everywhere"}, f"- {RULES[0]}"), ({"reach": "paths", "suggested_paths": ["db/**"]}, "db/**")],
)
def test_one_key_accepts_the_reach_and_shows_the_new_diff(chain, project, page, fields, changed_line):
    propose_grouped(chain, project, **fields)
    page.goto("/")

    page.keyboard.press("y")

    expect(page.locator("[data-card-key=y]")).to_have_count(0)
    expect(page.locator("ins", has_text=changed_line).first).to_be_visible()
    assert chain.json("proposals")[0]["status"] == "draft"


@pytest.mark.browser
@pytest.mark.parametrize("scripts", [True, False])
def test_what_is_held_back_can_be_split_or_reopened(chain, project, browser, server, scripts):
    chain.run("reject", propose_grouped(chain, project, count=1)["id"])
    with open_page(browser, server, java_script_enabled=scripts) as tab:
        tab.goto("/")
        expect(tab.get_by_role("link", name="Held back")).to_have_count(0)
        chain.queue(found_line(project, 1), found_line(project, 2))
        chain.run("reflect", "--improve")
        tab.reload()
        tab.get_by_role("link", name="Held back 1").click()

        tab.get_by_role("button", name="Split off").last.click()
        expect(card(tab, RULES[2])).to_have_attribute("data-status", "draft")
        tab.goto("/?status=held-back")
        tab.get_by_role("button", name="Reopen").click()
        tab.get_by_text("Reopened.").wait_for()
    assert counts(chain) == {RULES[0]: 2, RULES[2]: 1}


@pytest.mark.browser
def test_settings_name_the_model_and_stop_asking_agents(chain, page):
    page.goto("/settings")
    page.get_by_role("group", name="Find lessons").get_by_label("Model", exact=True).fill("claude")
    page.get_by_role("button", name="Save Models").click()
    page.get_by_text("Saved.").wait_for()
    page.get_by_label("Ask agents to capture").uncheck()
    with page.expect_response("**/settings"):
        page.get_by_role("button", name="Save Brain").click()

    assert chain.json("config", "get", "modelOverrides.findLessons.model") == "claude"
    assert chain.json("config", "get", "capture.askAgents") is False
