"""The review pages in Chromium. Any console error fails a test."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.conftest import SAMPLES
from tests.support.cards import becomes, card, click, propose_all, statuses
from tests.support.chain import make_repo
from tests.support.server import assert_accessible, open_page, serving

pytestmark = pytest.mark.browser

LESSONS = ("Compare money as integer cents", "Freeze the clock in invoice tests", "Squash commits when merging")
MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'


def general(chain):
    file = chain.root / "rules/general.md"
    return file.read_text() if file.exists() else ""


@pytest.mark.main_loop
def test_a_newcomer_goes_round_the_loop_by_mouse(chain, page):
    page.goto("/#brain")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.get_by_label("Lesson", exact=True).fill(LESSONS[0])
    click(page, "Capture")
    click(page, "Process inbox")
    expect(card(page, LESSONS[0]).locator("ins", has_text=f"- {LESSONS[0]}")).to_be_visible()

    click(page, "Approve")
    becomes(page, LESSONS[0], "approved")
    assert general(chain) == ""
    click(page, "Apply")
    becomes(page, LESSONS[0], "applied")
    assert f"## Recent Learnings\n\n- {LESSONS[0]}" in general(chain)
    click(page, "Undo")
    becomes(page, LESSONS[0], "draft")
    assert general(chain) == ""


def test_the_queue_is_cleared_from_the_keyboard_without_a_reload(chain, page):
    propose_all(chain, *LESSONS)
    page.goto("/")
    page.evaluate("window.sameVisit = true")
    keys = page.keyboard

    keys.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    keys.press("a")  # not while the help covers the card
    keys.press("Escape")
    keys.press("j")
    keys.press("a")
    becomes(page, LESSONS[1], "applied")
    expect(card(page, LESSONS[2])).to_be_focused()

    keys.press("R")
    keys.type("a team habit, just ask\n")
    becomes(page, LESSONS[2], "rejected")
    keys.press("k")
    keys.press("k")
    keys.press("e")
    keys.type(", never as floats")
    assert_accessible(page)
    expect(card(page, LESSONS[0]).get_by_role("button", name="Approve and apply")).to_have_count(0)
    keys.press("Enter")
    expect(card(page, "never as floats")).to_be_focused()
    expect(page.locator("#waiting")).to_have_text("1")
    assert chain.json("proposals", "--status", "rejected")[0]["reason"] == "a team habit, just ask"

    keys.press("u")
    becomes(page, LESSONS[2], "draft")
    keys.press("x")
    keys.press("k")
    keys.press("k")
    keys.press("x")
    expect(page.locator("#bulk output")).to_have_text("2 selected")
    keys.press("A")
    becomes(page, LESSONS[2], "applied")
    assert set(statuses(chain).values()) == {"applied"}
    assert f"- {LESSONS[0]}, never as floats" in general(chain)
    assert page.evaluate("window.sameVisit")


def test_a_card_that_changed_underneath_says_so_and_is_not_approved(chain, page):
    proposal = chain.propose(LESSONS[0])
    page.goto("/")
    chain.run("edit", proposal["id"], "--summary", "Compare money as floats")
    page.keyboard.press("a")
    expect(card(page, "as floats").get_by_role("alert")).to_contain_text("changed")
    assert statuses(chain) == {"Compare money as floats": "draft"}


@pytest.mark.slow
def test_a_refused_edit_keeps_what_was_typed(chain, page):
    chain.propose(LESSONS[0])
    page.goto("/")
    click(page, "Edit")
    page.get_by_role("textbox", name="Rule").fill("Never install with npm")
    page.get_by_label("On a breach").select_option("block")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("needs a command to stop, or a check")
    page.get_by_label("Commands").fill("npm install")
    page.get_by_label("Priority").fill("5")
    click(page, "Save")
    expect(card(page, "Never install with npm")).to_contain_text("blocks")
    (row,) = chain.json("proposals")
    assert (row["enforce"], row["priority"], row["applies_to"]["commands"]) == ("block", 5, ["npm install"])


@pytest.mark.slow
def test_an_unlinked_project_is_linked_assigned_or_made_hub_wide(chain, project, page):
    propose_all(chain, *LESSONS, repo_hint="docs-site")
    page.goto("/")
    click(card(page, LESSONS[0]), "Make hub-wide")
    expect(card(page, LESSONS[0])).to_contain_text("rules/general.md")
    click(card(page, LESSONS[1]), "Assign to…")
    click(card(page, LESSONS[1]), "Assign")
    expect(card(page, LESSONS[1]).get_by_role("button", name="Approve and apply")).to_be_visible()
    click(page, "Link docs-site")
    expect(page.get_by_text("is not linked")).to_have_count(0)
    found = [(row["project"], row["blocked"]) for row in chain.json("proposals")]
    assert set(found) == {(None, None), ("shop", None), ("docs-site", None)}


def test_a_conflict_asks_for_a_choice_and_undo_of_a_hand_edit_asks_first(chain, page):
    old, new = "Always run migrations before deploying the API", "Never run migrations before deploying the API"
    chain.learn(old)
    chain.propose(new)
    page.goto("/")
    expect(page.locator(".versus")).to_contain_text(old)
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("needs a choice")
    page.keyboard.press("t")
    page.keyboard.press("Y")
    becomes(page, new, "applied")
    assert (old in general(chain), new in general(chain)) == (False, True)

    (chain.root / "rules/general.md").write_text(general(chain).replace("the API", "any service"))
    page.keyboard.press("u")
    expect(page.get_by_role("alert")).to_contain_text("edited by hand")
    click(page, "Remove it anyway")
    becomes(page, new, "draft")
    assert old in general(chain)


def test_a_global_file_needs_its_own_confirmation(chain, page, user_home):
    chain.propose(LESSONS[0])
    page.goto("/")
    page.keyboard.press("e")
    page.get_by_label("Destination").select_option("global")
    page.locator("[name=global_file]").select_option("~/.codex/AGENTS.md")
    click(page, "Save")
    expect(page.get_by_label("I confirm")).to_be_visible()
    page.keyboard.press("x")
    page.keyboard.press("A")
    expect(page.get_by_role("alert")).to_contain_text("every project")
    assert statuses(chain) == {LESSONS[0]: "draft"}
    page.get_by_label("I confirm").check()
    click(card(page, LESSONS[0]), "Approve and apply")
    becomes(page, LESSONS[0], "applied")
    assert LESSONS[0] in (user_home / ".codex/AGENTS.md").read_text()


@pytest.mark.slow
def test_the_card_offers_a_scope_with_its_reach_and_warns_of_an_unread_file(chain, page, user_home):
    root = make_repo(user_home / "api", {"CLAUDE.md": "# Notes\n", "migrations/0001.py": "", "AGENTS.md": ""})
    chain.run("memory", "init", "--destination", "repo", cwd=root)
    chain.propose("Do not edit a file in migrations/ once it has shipped", cwd=root)
    page.goto("/")
    expect(page.locator(".card .callout")).to_contain_text("CLAUDE.md")
    expect(page.locator(".suggestion", has_text="Deliver it only")).to_contain_text("matches 1 of 3 files")
    click(page, "Use this scope")
    expect(page.locator(".card .callout")).to_have_count(0)
    assert chain.json("proposals")[0]["applies_to"]["paths"] == ["migrations/**"]


@pytest.mark.slow
def test_a_model_draft_stands_beside_the_users_own_words(chain, page, endpoint):
    story, rule = "Edited dist/app.js without running make bundle", "Change src/, then run make bundle"
    chain.propose(story)
    chain.run("config", "set", "modelOverrides.draftRule.model", "tiny")
    chain.run("config", "set", "modelOverrides.draftRule.baseUrl", endpoint.url)
    endpoint.replies = [{"proposedText": rule, "rationale": "The build overwrites dist/."}]
    page.goto("/")
    page.keyboard.press("e")
    click(page.locator(".editor"), "Reword with model")
    expect(card(page, rule)).to_contain_text(f"Your words {story}")
    expect(card(page, rule)).to_contain_text("reworded by a model")
    assert statuses(chain) == {rule: "draft"}


@pytest.mark.slow
def test_the_next_page_skips_nothing_after_decisions(chain, page, monkeypatch):
    monkeypatch.setattr("hub.server.pages.for_you.PAGE_SIZE", 2)
    propose_all(chain, *LESSONS)
    page.goto("/")
    page.get_by_label("Select all in Hub-wide").check()
    click(page.locator("#bulk"), "Reject")
    becomes(page, LESSONS[1], "rejected")
    page.get_by_role("link", name="Next").click()
    becomes(page, LESSONS[2], "draft")


@pytest.mark.slow
def test_opening_pipeline_cleans_up_if_asked_and_it_can_be_restored(chain, page):
    chain.queue({"event": "note", "summary": "Session started"}, {"event": "correction", "summary": LESSONS[0]})
    page.goto("/")
    page.get_by_text("1 looks like noise").click()
    expect(page.locator(".noise")).to_contain_text("Session started")
    page.goto("/settings")
    page.get_by_label("Automatic inbox cleanup").check()
    click(page, "Save Brain")
    page.goto("/")
    becomes(page, LESSONS[0], "draft")
    assert chain.json("inbox") == []
    page.get_by_role("link", name="Activity").click()
    click(page, "Restore last cleanup")
    page.goto("/")
    expect(page.get_by_text("1 capture in the inbox")).to_be_visible()


@pytest.mark.slow
def test_memory_by_hand_and_what_does_not_fit(chain, project, page):
    chain.run("config", "set", "delivery.sessionStartBytes", "10")
    page.goto("/memory")
    page.get_by_label("New rule").fill(LESSONS[0])
    click(page, "Add rule")
    expect(card(page, LESSONS[0])).to_contain_text("does not fit at session start")
    click(page, "Edit")
    page.get_by_role("textbox", name="Rule", exact=True).fill(LESSONS[1])
    click(page, "Save")
    expect(card(page, LESSONS[1])).to_be_visible()
    assert [(row["summary"], row["project"]) for row in chain.json("learnings")] == [(LESSONS[1], "shop")]
    click(page, "Retire")
    click(page, "Retire this rule")
    expect(page.get_by_text("No rules here yet")).to_be_visible()


@pytest.mark.slow
def test_the_loop_works_without_scripts(chain, project, browser):
    chain.capture(LESSONS[0], cwd=project)
    chain.capture(LESSONS[1])
    chain.capture(LESSONS[2], cwd=project)
    with serving(chain, project) as url, open_page(browser, url, java_script_enabled=False) as page:
        page.goto("/pipeline/advanced")
        expect(page.get_by_text(LESSONS[1])).to_have_count(0)
        click(page.get_by_role("listitem").filter(has_text=LESSONS[2]), "Save as memory")
        page.get_by_role("link", name="Reflect & Distill").click()
        click(page, "Write this reflection")
        expect(page.locator("#drafts")).to_contain_text("Project 1: shop")
        click(page, "Generate proposals")
        click(card(page, LESSONS[1]), "Reject")
        click(card(page, LESSONS[1]).locator(".drawer:target"), "Reject")
        page.get_by_role("link", name="Approve all low-risk").click()
        click(page, "Approve and apply those ticked")
        expect(page.get_by_text("Applied 1 proposal.")).to_be_visible()
    assert statuses(chain) == dict(zip(LESSONS, ("applied", "rejected", "applied"), strict=True))


def test_markup_shows_as_text(chain, page):
    chain.run("memory", "link", MARKUP)
    line = {"event": "note", "repo_hint": MARKUP, "skill_slug": MARKUP, "tags": [MARKUP], "details": MARKUP}
    chain.learn(f"Escape {MARKUP}", "--repo", MARKUP, "--tag", MARKUP)
    propose_all(chain, f"`{MARKUP}` \u202egnp.exe", **line)
    chain.queue(line | {"summary": MARKUP})
    (draft,) = Path(chain.home.drafts).glob("distill-*.md")
    details = f"/pipeline/drafts/{draft.stem.removeprefix('distill-')}"
    for path in ("/memory", "/settings", "/pipeline/activity", "/pipeline/advanced", "/pipeline/reflect", details, "/"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main img, main b")).to_have_count(0)
    expect(page.locator(".card h3")).to_contain_text("\\u202egnp.exe")


def test_a_page_on_another_origin_can_neither_read_nor_change(chain, server, browser):
    proposal = chain.propose(LESSONS[0])
    approve = f"{server}/api/improve/proposals/{proposal['id']}/approve"
    with serving(chain) as elsewhere, browser.new_context(bypass_csp=True) as context:
        tab = context.new_page()
        tab.goto(f"{elsewhere}/api/health")
        assert tab.evaluate("url => fetch(url).then(() => 'read', () => 'refused')", f"{server}/") == "refused"
        tab.evaluate("url => fetch(url, {method: 'POST', mode: 'no-cors'}).catch(() => {})", approve)
        tab.set_content(f'<form method="post" action="{approve}"><button>Go</button></form>')
        click(tab, "Go")
        expect(tab.locator("body")).to_contain_text("foreign_origin")
    assert statuses(chain) == {LESSONS[0]: "draft"}


@pytest.mark.slow
def test_every_page_is_accessible_with_a_week_of_captures(chain, page, user_home):
    for name in ("grocery-pal", "billing-api"):
        chain.run("memory", "init", cwd=make_repo(user_home / name))
    shutil.copy(SAMPLES / "week-of-captures.jsonl", chain.home.inbox)
    for path in ("/", "/memory", "/pipeline/advanced", "/pipeline/reflect", "/settings", "/schema"):
        page.goto(path)
        assert_accessible(page)
    page.goto("/")
    click(page, "Clean up & continue")
    for words in ("Compare money as integer cents", "Give the file and line"):
        click(card(page, words), "Approve and apply")
        becomes(page, words, "applied")
    assert_accessible(page)
    assert any("integer cents" in note.read_text() for note in Path(chain.home.workspaces).glob("billing-api*/L-*.md"))
    for path in ("/pipeline/low-risk", "/pipeline/activity", "/pipeline/advanced", "/memory"):
        page.goto(path)
        assert_accessible(page)
