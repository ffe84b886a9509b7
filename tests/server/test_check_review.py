"""Accepting and editing checks in Chromium and through the API."""

import pytest
from playwright.sync_api import expect

from tests.support.checks import MARKUP, NPM, PROOF_IN_WORDS, RULE, in_force, propose_with_check, suggest
from tests.support.server import assert_accessible, open_page

expect.set_options(timeout=15_000)


def click(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def field(within, label):
    return within.get_by_label(label).locator("visible=true")


@pytest.mark.browser
def test_one_key_accepts_the_check_that_the_card_shows(chain, page):
    proposal = propose_with_check(chain)
    propose_with_check(chain, "Freeze the clock in tests")
    propose_with_check(chain, "Squash commits when merging", dropped="It would have stopped the fix.")
    page.goto("/")
    card = page.locator(f"#{proposal['id']}")
    for words in ("Stops npm install.", "stopped once", PROOF_IN_WORDS, MARKUP, "codex session"):
        expect(card).to_contain_text(words)
    expect(page.get_by_text("A suggested check was dropped. It would have stopped the fix.")).to_be_visible()
    expect(page.get_by_role("button", name="Approve with check")).to_have_count(2)
    assert_accessible(page)

    other = [{"kind": "content", "text": ["<b>x</b>"]}]
    changed = suggest(chain, proposal["id"], other)
    page.keyboard.press("c")
    expect(card).to_contain_text("changed after the page showed it")
    expect(card).to_contain_text("Stops new lines that match <b>x</b>")
    page.keyboard.press("c")
    expect(card).to_have_attribute("data-status", "applied")
    page.keyboard.press("a")
    expect(page.locator("[data-status=applied]")).to_have_count(2)

    assert in_force(chain) == {RULE: ("pause", other), "Freeze the clock in tests": ("remind", None)}
    assert chain.json("show", proposal["id"])["digest"] == changed["digest_with_check"]


@pytest.mark.browser
@pytest.mark.parametrize(("keys", "rules"), [("TY", 1), ("B", 2)])
def test_the_check_comes_through_the_choice_about_a_conflict(chain, page, keys, rules):
    chain.learn("Always run migrations before deploying")
    propose_with_check(chain, "Never run migrations before deploying")
    page.goto("/")
    page.keyboard.type(keys)
    expect(page.locator(".card")).to_have_attribute("data-status", "applied")
    assert in_force(chain)["Never run migrations before deploying"] == ("pause", NPM)
    assert len(in_force(chain)) == rules


@pytest.mark.browser
def test_a_check_is_edited_and_tried_without_scripts(chain, browser, server):
    proposal = propose_with_check(chain)
    with open_page(browser, server, java_script_enabled=False) as page:
        page.goto("/")
        page.get_by_role("link", name="Edit or try it").click()
        expect(field(page, "Commands to stop")).to_have_value("npm install")
        click(page, "Add a clause")
        added = page.get_by_role("group", name="Clause 2")
        added.get_by_label("Kind").select_option("content")
        field(added, "Regular expressions").fill("import \n\n</textarea>(")
        page.get_by_label("Or a file's path").fill("src/a.py")
        page.get_by_label("Lines added").fill("import os")
        click(page, "Try it")
        expect(page.get_by_role("alert")).to_contain_text("Clause 2 of check: text has </textarea>(")

        field(added, "Regular expressions").fill("import ")
        page.get_by_label("A command", exact=True).fill("pnpm install")
        page.keyboard.press("Enter")
        expect(page.locator("#try")).to_contain_text("The command: Would go through.")
        expect(page.locator("#try")).to_contain_text("The file: Would be stopped once. This adds import os")
        assert chain.json("show", proposal["id"])["check"] is None

        click(page.get_by_role("group", name="Clause 1"), "Remove")
        page.get_by_label("On a breach").select_option("block")
        click(page, "Save")
        expect(page.locator(".check-box")).to_contain_text("no mistake to test")
        click(page, "Approve and apply")
        expect(page.locator(".card")).to_have_attribute("data-status", "applied")
    assert in_force(chain) == {RULE: ("block", [{"kind": "content", "text": ["import "]}])}


@pytest.mark.browser
def test_a_rule_in_force_gets_a_check_later(chain, page):
    rule = "Never run `git push --force`"
    chain.learn(rule)
    page.goto("/memory")
    page.get_by_role("link", name="Add a check").click()
    click(page, "Suggest a check")
    expect(page.locator(".check-box")).to_contain_text("Stops git push --force")
    assert_accessible(page)
    click(page, "Save")
    expect(page.get_by_role("region", name="Check")).to_contain_text("Stops git push --force")
    assert in_force(chain)[rule][0] == "pause"

    page.get_by_role("link", name="Edit the check").click()
    click(page, "Remove")
    click(page, "Save")
    expect(page.get_by_role("link", name="Add a check")).to_be_visible()
    assert in_force(chain)[rule] == ("remind", None)


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [({"1.file.except": "../<x>"}, 400, "<code>except</code>"), ({"digest": "old"}, 409, "has changed")],
)
def test_a_form_that_is_not_saved_comes_back_filled_in(chain, api, changes, status, words):
    proposal = chain.propose(RULE)
    form = {"do": "save", "digest": proposal["digest"], "enforce": "block", "kind": "file", "1.file.paths": "a<b>/**"}
    reply = api.post(f"/proposals/{proposal['id']}/check", data=form | changes)
    assert reply.status_code == status
    assert words in reply.text
    assert ">a&lt;b&gt;/**</textarea>" in reply.text
    assert '"block" selected' in reply.text
    assert chain.json("show", proposal["id"])["check"] is None


def test_the_form_for_a_guard_starts_from_its_commands(chain, api):
    guard = chain.learn(RULE, edit=("--command", "npm install", "--enforce", "block"))
    form = api.get("/memory/check", params={"learning": guard["learning_id"]}).text
    assert ">npm install</textarea>" in form
    assert '"block" selected' in form


def test_the_api_accepts_a_suggestion_only_with_its_digest(chain, api):
    proposal = propose_with_check(chain)
    approve = f"/api/improve/proposals/{proposal['id']}/approve"
    assert api.post(approve, json={"withCheck": True, "digest": proposal["digest"]}).status_code == 409
    assert api.post(approve, json={"withCheck": True, "digest": proposal["digest_with_check"]}).status_code == 200
    api.post("/api/improve/apply")
    assert in_force(chain) == {RULE: ("pause", NPM)}


def test_the_api_sets_and_removes_checks(chain, api):
    one = f"/api/improve/proposals/{chain.propose('Freeze the clock in tests')['id']}"
    assert api.patch(one, json={"check": [{"kind": "command"}]}).json()["code"] == "invalid_check"
    edited = api.patch(one, json={"check": NPM}).json()
    assert (edited["check"], edited["check_proof"]["by"]) == (NPM, "person")

    added = api.post("/api/memory/rules", json={"summary": RULE, "check": NPM, "enforce": "remind"}).json()
    assert in_force(chain) == {RULE: ("remind", NPM)}
    api.patch(f"/api/memory/rules/{added['learning_id']}", json={"check": []})
    assert in_force(chain) == {RULE: ("remind", None)}
