import pytest

from hub.delivery.log import record
from tests.curation.conftest import repeat
from tests.support.chain import make_repo
from tests.support.delivery import memory_of
from tests.support.server import assert_accessible, open_page
from tests.support.transcripts import Session

RULE = "Never run npm install; use <b>pnpm</b>."


@pytest.fixture
def learning(chain, shop, clock, user_home):
    """Approved in the first week, delivered twice and repeated in the second; seen from the third."""
    id = chain.learn(RULE, "--command", "npm install", cwd=shop)["learning_id"]
    clock(7)
    for session, size in (("a", 400), ("b", 800)):
        record(chain.home, "delivered", [id], session=session, project_id=memory_of(chain).name, bytes=size)
    record(chain.home, "started", [], session="c", project_id=memory_of(chain).name)
    repeat(chain, shop, RULE, "a")
    clock(13.6)  # late on Sunday
    chain.propose("Keep commits small.")
    clock(15)
    chain.capture("Not processed yet.")
    Session("claude", user_home, shop).add(("user", "Go"), ("run", "npm install <img>"))
    return id


@pytest.mark.both_databases
def test_the_counts(chain, api, learning):
    stats = chain.json("stats", "--weeks", "3")
    assert [(week["monday"], week["corrections"], week["repeats"]) for week in stats["weeks"]] == [
        ("2026-03-02", 1, 0),
        ("2026-03-09", 2, 1),
        ("2026-03-16", 0, 0),
    ]
    assert stats["totals"]["tokens_per_session"] == 100
    assert stats["queue"] == {"waiting": 2, "from_audit": 0, "oldest_days": 8, "median_days": 4.7, "inbox": 1}
    assert [row["id"] for row in stats["failing"]] == [learning] and stats["helping"] == []
    assert api.get("/api/stats?weeks=3").json() == stats
    one = api.get("/api/stats?project=shop").json()
    assert (one["totals"]["corrections"], one["queue"]["waiting"]) == (2, 1)
    assert "3, of which 1 repeat" in chain.run("stats").stdout
    assert "1 though delivered" in chain.run("stats", learning).stdout
    assert [api.get(f"/api/stats?{query}").status_code for query in ("weeks=0", "project=nope")] == [400, 404]
    assert api.get("/api/audit").json()["findings"][0]["proposals"] == []
    assert api.post("/api/audit").json()["findings"][0]["proposals"][0]["is_new"]


def test_the_lists_agree_with_the_totals_through_an_edit_and_a_retirement(chain, api, learning):
    def overview():
        return " ".join(api.get("/insights").text.split())

    assert "No rule in force has a sign of help that outweighs" in overview()
    edited = api.patch(f"/api/memory/rules/{learning}", json={"summary": "Install with pnpm."}).json()["learning_id"]
    stats = chain.json("stats")
    assert (stats["totals"]["repeats"], stats["totals"]["delivered"], stats["failing"]) == (1, 2, [])
    assert [(row["id"], row["delivered"], row["repeated"]["total"]) for row in stats["learnings"]] == [(edited, 2, 1)]
    assert [row["repeated"]["total"] for row in chain.json("stats", edited)["earlier"]] == [1]
    for _ in range(2):
        assert "The 1 repeat above came before a rule was edited or taken out of use." in overview()
        api.post(f"/api/memory/rules/{edited}/retire")


def test_an_empty_hub_says_what_to_do(chain, api):
    assert "Nothing to count yet" in api.get("/insights").text and "No findings" in api.get("/insights/audit").text
    assert chain.json("stats")["totals"]["tokens_per_session"] is None and "0 learnings" in chain.run("stats").stdout


@pytest.mark.browser
def test_from_the_chart_to_a_fix(chain, shop, learning, page):
    page.goto("/insights")
    bars = page.locator(".chart g", has_text="Week of 9 Mar: 2 corrections, 1 repeat").locator("rect")
    whole, repeats = (bar.bounding_box()["height"] for bar in bars.all())
    assert whole == pytest.approx(2 * repeats)
    assert_accessible(page)

    page.locator("#failing").get_by_role("link", name=RULE).click()
    page.get_by_role("button", name="This helped").click()
    page.get_by_role("button", name="Replay on past sessions").click()
    page.locator("#record").get_by_text("npm install <img>").wait_for()
    assert page.locator("#record dd strong").all_inner_texts()[:5] == ["2", "0", "0", "1", "1"]
    assert_accessible(page)

    page.goto("/insights/audit")
    page.get_by_role("button", name="Propose fixes").click()
    assert_accessible(page)
    page.get_by_role("link", name="Review the proposal").click()
    page.get_by_role("button", name="Replay on past sessions").click()
    page.locator(".card").get_by_text("in 1 of 1 past session").wait_for()


@pytest.mark.browser
def test_replay_works_without_scripts(chain, shop, learning, browser, server):
    with open_page(browser, server, java_script_enabled=False) as page:
        page.goto(f"/knowledge/learnings/{learning}")
        page.get_by_role("button", name="Replay on past sessions").click()
        assert "would have fired on 1 tool call" in page.inner_text("main")


def test_a_project_counts_what_was_captured_under_another_spelling_before_it_was_linked(chain, tmp_path):
    for summary, tag in (("Stage on develop", "grocery-pal"), ("Freeze the clock in tests", "other")):
        chain.propose(summary, "--repo", tag)
    chain.run("memory", "init", cwd=make_repo(tmp_path / "GroceryPal"))
    stats = chain.json("stats", "--project", "GroceryPal")
    assert (stats["totals"]["corrections"], stats["queue"]["waiting"]) == (1, 1)
