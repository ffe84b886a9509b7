"""A hub as a team runs it: two replicas on PostgreSQL behind a TLS proxy, used in a browser."""

import contextlib

import pytest
from playwright.sync_api import expect

from tests.support.team import make_laptop, make_token, replicas, tls_proxy

pytestmark = [
    pytest.mark.browser,
    pytest.mark.postgres,
    pytest.mark.slow,
    pytest.mark.parametrize("database", ["postgresql"], indirect=True),
]
expect.set_options(timeout=15_000)

PNPM = "Use pnpm, never npm"
CLOCK = "Freeze the clock in invoice tests"


@pytest.fixture
def hub(browser, chain, tokens, tmp_path):
    with replicas(chain, tmp_path, 2) as hubs, tls_proxy(chain, [each.port for each in hubs], tmp_path) as url:
        yield url


@pytest.fixture
def visit(browser, hub):
    """Opens a browser of one's own. The console reports each refusal's status, so only scripts' errors count."""
    errors = []
    with contextlib.ExitStack() as browsers:

        def open_at(path):
            page = browsers.enter_context(browser.new_context(base_url=hub, ignore_https_errors=True)).new_page()
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.goto(path)
            return page

        yield open_at
    assert errors == []


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").dblclick()


def card(page, words):
    return page.locator(".card").filter(has=page.locator("h3", has_text=words))


def approve(page, words):
    card(page, words).get_by_role("button", name="Approve and apply").click()


def test_a_laptops_lesson_is_reviewed_once_by_two_reviewers_and_comes_back(chain, hub, visit, tokens, tmp_path):
    laptop = make_laptop(tmp_path / "laptop", hub, tokens["agent"], share=["--hub-wide"])
    laptop.env["SSL_CERT_FILE"] = str(tmp_path / "cert.pem")
    laptop.capture(PNPM)
    laptop.run("sync")

    first = visit("/")
    sign_in(first, "chain_mistyped")
    expect(first.get_by_role("alert")).to_contain_text("This token is unknown")
    expect(first.get_by_label("Token")).to_have_value("")
    sign_in(first, tokens["reviewer"])
    first.get_by_role("button", name="Process inbox").click()
    expect(card(first, PNPM)).to_be_visible()
    second = visit("/")
    sign_in(second, make_token(chain, "second", "reviewer"))
    expect(card(second, PNPM)).to_be_visible()

    approve(first, PNPM)
    expect(card(first, PNPM)).to_have_attribute("data-status", "applied")
    approve(second, PNPM)
    expect(card(second, PNPM).get_by_role("alert")).to_contain_text("already")

    [proposal] = chain.json("proposals", "--status", "all")
    assert (proposal["status"], proposal["decided_by"]) == ("applied", "reviewer")
    laptop.run("sync")
    assert [row["title"] for row in laptop.json("learnings")] == [PNPM]


def test_no_typing_is_lost_to_a_refusal_an_outage_or_a_revoked_token(chain, postgres, visit, tokens):
    chain.propose(PNPM)
    page = visit("/memory?project=hub-wide")
    sign_in(page, tokens["reviewer"])
    rule, add = page.get_by_label("New rule"), page.get_by_role("button", name="Add rule")

    rule.fill(CLOCK)
    page.locator(".composer summary").click()
    page.locator(".composer [name=enforce]").select_option("block")
    add.click()
    expect(page.locator(".composer [name=commands]")).to_be_focused()
    page.keyboard.type("date --set")
    add.click()
    expect(page.locator("#toast")).to_contain_text("Added")

    page.goto("/")
    postgres.stop()
    try:
        approve(page, PNPM)
        expect(page.locator("#toast")).to_contain_text("No learning is lost. Try again")
    finally:
        postgres.start()
    approve(page, PNPM)
    expect(card(page, PNPM)).to_have_attribute("data-status", "applied")

    page.goto("/memory")
    rule.fill("Squash commits when merging")
    chain.run("token", "revoke", "reviewer")
    add.click()
    expect(page.locator("q")).to_have_text("Squash commits when merging")
    page.get_by_role("link", name="Sign in").click()
    sign_in(page, make_token(chain, "again", "reviewer"))
    page.wait_for_url("**/memory")
    assert {row["summary"] for row in chain.json("proposals", "--status", "applied")} == {PNPM, CLOCK}
