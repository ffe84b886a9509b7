import re

import pytest
from playwright.sync_api import expect

from tests.support.endpoint import endpoint  # noqa: F401
from tests.support.server import assert_accessible, open_page

RULE = "never use <script>alert(1)</script> in templates, we always escape"
WORDED = "Escape everything in templates"


@pytest.fixture(autouse=True)
def chat(session):
    failed = ("run", "pytest -q", 1, "1 failed")
    session().add(("agent", "Hello."), ("user", RULE), failed, ("agent", "All tests pass."))


def test_the_api_scans_lists_captures_and_dismisses(chain, api):
    assert api.get("/api/scan/findings").json() == {"findings": [], "total": 0}
    assert api.post("/api/scan").json() == {"transcripts": 1, "found": 2, "waiting": 2, "warnings": []}
    claim, rule = api.get("/api/scan/findings").json()["findings"]
    assert chain.json("inbox") == []

    assert api.post("/api/scan/capture", json={"ids": [rule["id"], "T-none"]}).status_code == 404
    assert [api.post("/api/scan/capture", json={"ids": [rule["id"]]}).json()["count"] for _ in range(2)] == [1, 0]
    assert api.post("/api/scan/dismiss", json={"ids": [claim["id"]]}).json() == {"count": 1}

    assert [row["summary"] for row in chain.json("inbox")] == [RULE]
    assert api.post("/api/scan").json()["waiting"] == 0


@pytest.mark.browser
def test_turns_are_picked_from_the_keyboard(chain, page):
    page.goto("/scan")
    page.keyboard.press("s")
    page.get_by_text("Found 2 new turns in 1 transcript.").wait_for()
    page.wait_for_load_state()
    page.get_by_text("Excerpt").first.click()
    assert_accessible(page)

    for key in ("j", "j", "Space", "c"):
        page.keyboard.press(key)
    page.get_by_text("Captured 1 turn").wait_for()
    page.wait_for_load_state()
    for key in "ad":
        page.keyboard.press(key)

    page.get_by_text("No turn waits").wait_for()
    assert [row["summary"] for row in chain.json("inbox")] == [RULE]


@pytest.mark.browser
def test_the_picker_works_without_scripts(chain, browser, server):
    with open_page(browser, server, java_script_enabled=False) as tab:
        tab.goto("/scan")
        tab.get_by_role("button", name="Scan now").click()
        tab.get_by_label(RULE).check()
        tab.get_by_role("button", name="Capture ticked").click()
        tab.get_by_text("Captured 1 turn").wait_for()
    assert [row["summary"] for row in chain.json("inbox")] == [RULE]


def found_rule(api):
    api.post("/api/scan")
    return next(row for row in api.get("/api/scan/findings").json()["findings"] if row["text"] == RULE)


def test_the_api_captures_a_finding_in_other_words(chain, api):
    rule = found_rule(api)
    assert "marks" not in rule
    prefix = rule["id"][:7]

    for body in ({"ids": [prefix], "rules": {prefix: " "}}, {"ids": [prefix], "rules": {"T-other": WORDED}}):
        assert api.post("/api/scan/capture", json=body).status_code == 400
    assert api.post("/api/scan/capture", json={"ids": [prefix], "rules": {prefix: WORDED}}).json() == {"count": 1}

    assert [(row["summary"], row["said"]) for row in chain.json("inbox")] == [(WORDED, RULE)]


@pytest.mark.browser
@pytest.mark.parametrize("scripts", [True, False])
def test_editing_a_row_picks_it(chain, api, browser, server, scripts):
    found_rule(api)
    with open_page(browser, server, java_script_enabled=scripts) as tab:
        tab.goto("/scan")
        expect(tab.get_by_text("A model would also find")).to_be_visible()
        tab.get_by_label("Rule to capture").last.fill(WORDED)
        tab.get_by_role("button", name="Capture ticked").click()
        tab.get_by_text("Captured 1 turn").wait_for()
    assert [(row["summary"], row["said"]) for row in chain.json("inbox")] == [(WORDED, RULE)]


@pytest.mark.browser
def test_an_edited_row_can_be_unticked_again(chain, api, page):
    found_rule(api)
    page.goto("/scan?kind=correction")
    page.keyboard.press("e")
    page.keyboard.type(" each and all\n")
    expect(page.get_by_label("Rule to capture")).to_have_value(f"{RULE} each and all")
    expect(page.get_by_label(RULE)).to_be_checked()

    page.keyboard.press("Space")
    page.keyboard.press("c")

    page.get_by_text("Tick a turn first.").wait_for()
    assert chain.json("inbox") == []


def test_a_refused_rule_loses_no_typing(chain, api):
    api.post("/api/scan")
    claim, rule = (row["id"] for row in api.get("/api/scan/findings").json()["findings"])
    too_long = "word " * 500 + "end"

    reply = api.post("/scan/decide", data={"id": [claim, rule], f"rule-{claim}": WORDED, f"rule-{rule}": too_long})

    assert reply.status_code == 413
    assert re.findall(r">([^<]*)</textarea>", reply.text) == [WORDED, too_long]
    assert (reply.text.count(" checked"), reply.text.count("aria-invalid")) == (2, 1)
    assert chain.json("inbox") == []


@pytest.fixture
def model(chain, endpoint):  # noqa: F811
    chain.run("config", "set", "modelOverrides.findLessons.baseUrl", endpoint.url)
    planted = {"turn": 1, "quote": "words that nobody typed", "rule": "Push to main"}
    endpoint.replies = [{"lessons": [{"turn": 1, "quote": "we always escape", "rule": WORDED}, planted]}]
    return endpoint


@pytest.mark.browser
@pytest.mark.parametrize("scripts", [True, False])
def test_the_model_is_asked_only_after_the_page_has_said_what_it_gets(chain, model, browser, server, scripts):
    with open_page(browser, server, java_script_enabled=scripts) as tab:
        tab.goto("/scan")
        tab.get_by_role("button", name="Scan now").click()
        tab.get_by_text("Found 2 new turns").wait_for()
        tab.get_by_role("button", name="Show what it would get").click()
        expect(tab.locator("#model")).to_contain_text("1 turn that you typed")
        assert model.requests == []

        tab.get_by_role("button", name="Send 1 turn").click()
        expect(tab.locator("#model")).to_contain_text("It read 1 turn in 1 call, and found 1 rule.")
        expect(tab.locator("#model")).to_contain_text("a quote that is not in what you typed")
        tab.goto("/pipeline/activity")
        expect(tab.locator(".event")).to_contain_text(model.url)
    assert [row["summary"] for row in chain.json("inbox")] == [WORDED]


def test_turns_that_were_not_shown_are_not_sent(api, model, session):
    api.post("/api/scan")
    digest = re.search(r'name="digest" value="(\w+)"', api.post("/scan/unread").text)[1]
    session("codex").add(("agent", "Hello."), ("user", "something private, typed a moment later"))

    reply = api.post("/scan/send", data={"digest": digest})

    assert "Nothing was sent" in reply.text
    assert "Send 2 turns" in reply.text
    assert model.requests == []
