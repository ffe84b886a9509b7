"""Each deciding page under a real mouse, with double clicks, a second tab and Back."""

import pytest
from playwright.sync_api import expect

from tests.support.cards import (
    becomes,
    button,
    card,
    click,
    double_click,
    other_tab,
    point_at,
    press_mouse,
    propose_all,
    statuses,
)
from tests.support.checks import NPM, in_force, propose_with_check
from tests.support.server import assert_accessible

pytestmark = [pytest.mark.browser, pytest.mark.slow]

CENTS, CLOCK, SQUASH = "Compare money as integer cents", "Freeze the clock in invoice tests", "Squash when merging"
ALWAYS, NEVER = "Always run migrations before deploying", "Never run migrations before deploying"


def toast(page):
    return page.locator("#toast")


def boxes_of(elements):
    return [element.bounding_box() for element in elements.all()]


@pytest.fixture
def conflict_on_file(chain, project):
    """The file of a hand-written rule, with which the one waiting proposal conflicts."""
    agents = project / "AGENTS.md"
    agents.write_text(f"# Shop\n\n- {ALWAYS}\n")
    chain.run("memory", "init", "--destination", "repo", cwd=project)
    chain.propose(NEVER, cwd=project)
    return agents


# For you


@pytest.mark.parametrize("path", ["/", "/memory"])
def test_no_button_moves_when_its_card_becomes_current(chain, page, path):
    for summary in (CENTS, CLOCK):
        (chain.propose if path == "/" else chain.learn)(summary)
    page.goto(path)
    second = page.locator(".card").nth(1)
    mouse = point_at(button(second, "Edit"))
    before = boxes_of(page.locator(".card .button:visible"))
    mouse.down()
    expect(second).to_contain_class("current")
    assert boxes_of(page.locator(".card .button:visible")) == before
    mouse.up()
    expect(second.get_by_role("textbox", name="Rule")).to_be_focused()


def test_a_decision_moves_no_other_card_and_further_clicks_do_nothing(chain, page):
    propose_all(chain, CENTS, CLOCK, SQUASH)
    page.set_viewport_size({"width": 1200, "height": 600})
    page.goto("/")
    mouse = point_at(button(card(page, CENTS), "Approve and apply"))
    before = boxes_of(page.locator(".card"))
    press_mouse(mouse)
    becomes(page, CENTS, "applied")
    assert boxes_of(page.locator(".card")) == before
    press_mouse(mouse, 2)
    press_mouse(mouse)

    double_click(button(card(page, CLOCK), "Approve"))
    becomes(page, CLOCK, "approved")
    assert statuses(chain) == {CENTS: "applied", CLOCK: "approved", SQUASH: "draft"}


def test_a_double_click_on_edit_leaves_the_editor_ready_for_typing(chain, page):
    chain.propose(CENTS)
    page.goto("/")
    double_click(button(page, "Edit"))
    page.keyboard.type(", or as pence\n")
    becomes(page, "or as pence", "draft")


def test_each_tab_shows_the_lines_that_its_button_writes(page, conflict_on_file):
    page.goto("/")
    expect(page.locator("del:visible")).to_have_count(0)
    expect(page.locator("ins:visible", has_text=NEVER)).to_have_count(1)
    expect(button(page, "Replace it")).to_have_count(0)
    tab = page.locator(".chooser > label", has_text="Replace")
    place = tab.bounding_box()
    double_click(tab)
    assert tab.bounding_box() == place
    expect(button(page, "Keep both")).to_have_count(0)
    expect(page.locator("del:visible")).to_have_text([f"- {ALWAYS}"])
    added = page.locator("ins:visible").all_inner_texts()
    assert_accessible(page)

    double_click(button(page, "Replace it"))
    becomes(page, NEVER, "applied")
    assert conflict_on_file.read_text().splitlines() == ["# Shop", "", *added]


def test_only_its_own_key_and_the_confirmation_remove_a_rule(chain, page, conflict_on_file):
    written = conflict_on_file.read_text()
    page.goto("/")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    for key in ("a", "Enter", "c", "Y", "t", "Enter", "t", "t", "Space", "Y", "t", "a", "Y", "t", "Escape", "Y"):
        page.keyboard.press(key)
    page.keyboard.press("b")  # its diff is not in sight, so this only shows it
    expect(button(page, "Keep both")).to_be_visible()
    assert (sent, conflict_on_file.read_text()) == ([], written)

    page.keyboard.press("t")
    expect(toast(page)).to_contain_text("Press Y")
    page.keyboard.press("r")
    becomes(page, NEVER, "rejected")
    assert conflict_on_file.read_text() == written


def test_one_key_decides_each_good_proposal_by_project_and_most_repeated_first(chain, project, page):
    propose_all(chain, CLOCK, SQUASH, SQUASH, repo_hint="shop")
    propose_with_check(chain, CENTS)
    page.goto("/")
    expect(page.locator(".group h2, .card h3")).to_have_text(["Hub-wide", CENTS, "shop", SQUASH, CLOCK])
    for key, summary in (("c", CENTS), ("a", SQUASH), ("a", CLOCK)):
        page.keyboard.press(key)
        becomes(page, summary, "applied")
    assert in_force(chain) == {CENTS: ("pause", NPM), SQUASH: ("remind", None), CLOCK: ("remind", None)}


def test_no_key_decides_a_card_that_was_scrolled_out_of_sight(chain, page):
    propose_all(chain, CENTS, CLOCK, SQUASH)
    page.set_viewport_size({"width": 1200, "height": 300})
    page.goto("/")
    card(page, SQUASH).scroll_into_view_if_needed()
    page.keyboard.press("a")
    expect(card(page, CENTS)).to_be_in_viewport()
    expect(page.locator("[aria-busy=true], .decided")).to_have_count(0)
    page.keyboard.press("a")
    becomes(page, CENTS, "applied")


def test_a_second_tab_cannot_undo_a_decision_or_add_a_conflict_unseen(chain, page):
    propose_all(chain, CENTS, ALWAYS, NEVER)
    page.goto("/")
    stale = other_tab(page)
    for summary in (CENTS, ALWAYS):
        click(card(page, summary), "Approve and apply")
        becomes(page, summary, "applied")

    stale.keyboard.press("r")
    expect(card(stale, CENTS).get_by_role("alert")).to_contain_text("already applied")
    click(card(stale, NEVER), "Approve and apply")
    expect(button(card(stale, NEVER), "Keep both")).to_be_visible()
    assert statuses(chain) == {CENTS: "applied", ALWAYS: "applied", NEVER: "draft"}


def test_a_refused_editor_keeps_what_was_typed_and_shows_what_changed_elsewhere(chain, page):
    proposal = chain.propose(CENTS)
    page.goto("/")
    click(page, "Edit")
    page.get_by_label("Paths").fill("src/**")
    chain.run("edit", proposal["id"], "--tag", "money")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("changed")
    expect(page.get_by_label("Paths")).to_have_value("src/**")
    click(page, "Save")
    expect(toast(page)).to_contain_text("Saved")
    saved = chain.json("show", proposal["id"])
    assert (saved["applies_to"]["paths"], saved["tags"]) == (["src/**"], ["money"])


def test_back_to_the_queue_shows_it_as_it_is_and_restores_no_choice(chain, page, conflict_on_file):
    chain.propose(CENTS)
    page.goto("/")
    click(card(page, CENTS), "Approve and apply")
    becomes(page, CENTS, "applied")
    page.locator(".chooser > label", has_text="Replace").click()
    card(page, NEVER).get_by_role("checkbox").check()
    page.get_by_role("link", name="Activity").click()
    page.wait_for_url("**/activity")
    page.go_back()
    expect(page.locator(".card h3")).to_have_text([NEVER])
    expect(button(page, "Keep both")).to_be_visible()
    expect(page.locator("#bulk")).to_be_hidden()


def test_a_merge_shows_on_both_cards_and_is_taken_back(chain, page):
    chain.propose("Use pnpm, never npm")
    later = chain.propose("Always use pnpm instead of npm")
    page.goto("/")
    merged = page.locator(f"#{later['id']}")
    merged.locator(".chooser > label", has_text="Merge").click()
    double_click(button(merged, "Merge as evidence"))
    expect(card(page, "Use pnpm, never npm")).to_contain_text("2 times")
    double_click(button(merged, "Reopen"))
    expect(merged).to_have_attribute("data-status", "draft")
    expect(card(page, "Use pnpm, never npm")).not_to_contain_text("2 times")
    click(card(page, "Use pnpm, never npm"), "Approve and apply")
    becomes(page, "Use pnpm, never npm", "applied")


def test_a_double_click_captures_once_and_decides_a_selection_once(chain, page):
    page.goto("/")
    page.get_by_label("Lesson", exact=True).fill(CENTS)
    double_click(button(page, "Capture"))
    expect(page.get_by_text("1 capture in the inbox")).to_be_visible()
    double_click(button(page, "Process inbox"))
    expect(toast(page)).to_have_text("Generated 1 proposal.")
    page.get_by_label("Select all in Hub-wide").check()
    double_click(button(page.locator("#bulk"), "Approve and apply"))
    expect(toast(page)).to_have_text("Applied 1 proposal.")
    assert [row["evidence_count"] for row in chain.json("proposals", "--status", "applied")] == [1]


# A proposal's page, and Activity


def test_a_proposals_page_applies_only_what_it_showed(chain, page):
    proposal = chain.propose(CENTS)
    chain.run("approve", proposal["id"], "--confirm")
    page.goto(f"/proposals/{proposal['id']}")
    editing = other_tab(page)
    click(editing, "Edit")
    editing.get_by_role("textbox", name="Rule").fill(CLOCK)
    click(editing, "Save")
    click(card(editing, CLOCK), "Approve")
    becomes(editing, CLOCK, "approved")

    double_click(button(page, "Apply"))
    expect(card(page, CLOCK).get_by_role("alert")).to_contain_text("nothing was decided")
    assert in_force(chain) == {}
    double_click(button(page, "Apply"))
    becomes(page, CLOCK, "applied")
    page.get_by_role("link", name="Memory").click()
    page.wait_for_url("**/memory")
    page.go_back()
    becomes(page, CLOCK, "applied")


def test_activity_leads_to_undoing_a_retirement_once(chain, page):
    chain.run("retire", chain.learn(CENTS)["learning_id"])
    page.goto("/pipeline/activity")
    page.locator(".event").filter(has=page.locator(".badge", has_text="retire")).get_by_role("link").click()
    page.wait_for_url("**/proposals/*")
    stale = other_tab(page)
    double_click(button(page, "Undo"))
    expect(toast(page)).to_have_text("Undone: the rule is in force again.")
    click(stale, "Undo")
    expect(stale.get_by_role("alert")).to_contain_text("nothing to undo")
    page.go_back()
    expect(page.locator(".event .badge", has_text="undo")).to_have_count(1)
    assert (list(in_force(chain)), chain.json("proposals")) == ([CENTS], [])


def test_activity_restores_a_cleanup_once(chain, page):
    chain.queue({"event": "note", "summary": "Session started"})
    page.goto("/")
    double_click(button(page, "Clean up & continue"))
    expect(toast(page)).to_contain_text("Removed 1 capture")
    page.goto("/pipeline/activity")
    stale = other_tab(page)
    double_click(button(page, "Restore last cleanup"))
    expect(toast(page)).to_have_text("Restored 1 capture to the inbox.")
    click(stale, "Restore last cleanup")
    expect(toast(stale)).to_have_text("That was restored already.")
    page.go_back()
    expect(button(page, "Restore last cleanup")).to_have_count(0)
    assert len(chain.json("inbox")) == 1


# Approve all low-risk


def test_all_low_risk_applies_once_what_is_ticked_and_unchanged(chain, project, page):
    propose_all(chain, CENTS, CLOCK, SQUASH, repo_hint="shop")
    page.goto("/pipeline/low-risk")
    stale = other_tab(page)
    press_mouse(point_at(page.get_by_role("checkbox", name=SQUASH)))
    changed = next(row for row in chain.json("proposals") if row["summary"] == CLOCK)
    chain.run("edit", changed["id"], "--path", "tests/**")
    double_click(button(page, "Approve and apply those ticked"))
    expect(toast(page)).to_contain_text("Applied 1 proposal. Skipped 1")
    assert list(in_force(chain)) == [CENTS]

    page.go_back()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
    expect(page.get_by_role("checkbox", name=CENTS)).to_have_count(0)
    click(stale, "Approve and apply those ticked")
    expect(toast(stale)).to_contain_text("Applied 1 proposal. Skipped 2")
    assert set(in_force(chain)) == {CENTS, SQUASH}


# Advanced


def test_advanced_saves_and_deletes_only_the_capture_that_was_clicked(chain, project, page):
    for summary in (CENTS, CLOCK, SQUASH):
        chain.capture(summary, cwd=project)
    page.goto("/pipeline/advanced")
    stale = other_tab(page)
    mouse = point_at(button(page.locator("#inbox li", has_text=CENTS), "Save as memory"))
    press_mouse(mouse)
    expect(toast(page)).to_have_text("Saved as memory.")
    page.wait_for_load_state()
    press_mouse(mouse, 2)  # the next capture has come to lie there
    double_click(button(page.locator("#inbox li", has_text=CLOCK), "Delete"))
    expect(toast(page)).to_contain_text("Deleted")

    click(stale.locator("#inbox li", has_text=CLOCK), "Save as memory")
    expect(stale.get_by_role("alert")).to_contain_text("processed or deleted")
    page.go_back()
    expect(page.locator("#inbox li")).to_have_count(1)
    assert (list(in_force(chain)), [row["summary"] for row in chain.json("inbox")]) == ([CENTS], [SQUASH])


# Memory


def test_memory_adds_once_and_a_second_tab_cannot_edit_a_rule_that_has_gone(chain, project, page):
    page.goto("/memory")
    page.get_by_label("New rule").fill(CENTS)
    double_click(button(page, "Add rule"))
    expect(toast(page)).to_contain_text("Added")
    stale = other_tab(page)
    double_click(button(page, "Retire"))
    double_click(button(page, "Retire this rule"))
    expect(toast(page)).to_contain_text("Retired")

    click(stale, "Edit")
    stale.get_by_role("textbox", name="Rule", exact=True).fill(CLOCK)
    click(stale, "Save")
    expect(stale.get_by_role("alert")).to_contain_text(CLOCK)
    page.go_back()
    expect(page.get_by_text("No rules here yet")).to_be_visible()
    assert in_force(chain) == {}


def test_memory_shows_a_conflict_before_it_writes_and_back_writes_nothing(chain, project, page):
    chain.learn(ALWAYS, cwd=project)
    page.goto("/memory")
    page.get_by_label("New rule").fill(NEVER)
    double_click(button(page, "Add rule"))
    expect(card(page, NEVER).locator(".related")).to_contain_text(ALWAYS)
    page.go_back()
    expect(page.locator(".card h3")).to_have_text([ALWAYS])
    page.go_forward()
    page.locator(".chooser > label", has_text="Replace").click()
    double_click(button(page, "Replace it"))
    expect(toast(page)).to_contain_text("in place of the earlier rule")
    assert list(in_force(chain)) == [NEVER]


def test_on_memory_only_the_confirmation_retires(chain, page):
    chain.learn(CENTS)
    page.goto("/memory")
    for key in ("r", "Enter", "Y", "t", "Enter", "Y"):
        page.keyboard.press(key)
    expect(button(page, "Retire this rule")).to_have_count(0)
    assert list(in_force(chain)) == [CENTS]
    page.keyboard.type("tY")
    expect(page.get_by_text("No rules here yet")).to_be_visible()


# Your files


def test_your_files_proposes_each_rule_once(chain, project, page):
    (project / "AGENTS.md").write_text(f"- {CENTS}\n- {ALWAYS}\n")
    page.goto("/pipeline/files")
    stale = other_tab(page)
    double_click(button(page, "Propose every rule"))
    expect(page.locator(".card")).to_have_count(2)
    click(stale, "Propose every rule")
    expect(toast(stale)).not_to_be_empty()
    page.go_back()
    click(page, "Propose every rule")
    expect(toast(page)).not_to_be_empty()
    assert (len(chain.json("proposals")), in_force(chain)) == (2, {})
