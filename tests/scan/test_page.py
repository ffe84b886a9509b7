import pytest

from tests.support.server import assert_accessible, open_page

RULE = "never use <script>alert(1)</script> in templates, we always escape"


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
