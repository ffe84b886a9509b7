"""What holds for every form: it is acted on once, and a refused one comes back as it was typed."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from hub.home.paths import bundled
from tests.support.server import assert_accessible, form_in, submit, values_of
from tests.support.team import bearer, make_token

NEW_RULE = ".composer [name=summary]"
FRIDAYS = 'Never deploy on <b>Fridays</b> & "eves"'
BLOCKING = {"summary": FRIDAYS, "enforce": "block", "tags": "release"}


def rules(chain):
    return [row["summary"] for row in chain.json("proposals", "--status", "applied")]


def refusal_in(reply):
    return BeautifulSoup(reply.text, "html.parser").select_one("#refusal").get_text(" ", strip=True)


def test_every_form_that_posts_is_made_by_the_shared_macro():
    templates = Path(bundled("web", "templates")).rglob("*.html")
    assert [file.name for file in templates if re.search(r'<form[^>]*method="post"', file.read_text())] == ["ui.html"]


def test_a_form_that_is_sent_many_times_at_once_adds_one_rule(chain, server):
    with httpx.Client(base_url=server, timeout=60) as client, ThreadPoolExecutor(4) as pool:
        form = form_in(client.get("/memory"), NEW_RULE)
        replies = list(pool.map(lambda _: submit(client, form, {"summary": "Write tests first"}), range(4)))
        replies.append(submit(client, form, {"summary": "Write tests first"}))

    assert {(reply.status_code, reply.headers["location"]) for reply in replies} == {(303, "/memory")}
    assert all("Added" in reply.headers["set-cookie"] for reply in replies)
    assert rules(chain) == ["Write tests first"]


def test_the_same_form_with_other_words_is_another_request(chain, api):
    form = form_in(api.get("/memory"), NEW_RULE)
    submit(api, form, {"summary": "Write tests first"})
    submit(api, form, {"summary": "Compare money as integer cents"})
    assert len(rules(chain)) == 2


def test_a_second_click_on_remove_gets_the_first_ones_toast(chain, api, tmp_path):
    (tmp_path / "wiki").mkdir()
    chain.run("source", "add", tmp_path / "wiki")
    form = form_in(api.get("/knowledge/sources"), "form[action*=remove]")

    toasts = [BeautifulSoup(submit(api, form).text, "html.parser").select_one("#toast").text for _ in range(2)]

    assert toasts[0] == toasts[1] and "Removed" in toasts[0]


def test_a_second_click_shows_the_same_new_token_but_only_to_its_maker(chain, api):
    admin = make_token(chain, "first", "admin")
    other = make_token(chain, "second", "agent")
    form = form_in(api.get("/settings/team", headers=bearer(admin)), "[name=name]")

    first, second = (submit(api, form, {"name": "build-bot"}, headers=bearer(admin)) for _ in range(2))

    [secret] = set(re.findall(r"chain_[\w-]{20,}", first.text))
    assert secret in second.text
    assert submit(api, form, {"name": "build-bot"}, headers=bearer(other)).status_code == 403
    assert submit(api, form, {"name": "build-bot"}).status_code == 401


def test_a_refused_form_comes_back_filled_in_with_the_error_at_its_field(chain, api):
    refused = submit(api, form_in(api.get("/memory"), NEW_RULE), BLOCKING)

    form = form_in(refused, NEW_RULE)
    assert refused.status_code == 400
    assert values_of(form).items() >= BLOCKING.items()
    at_fault = form.select_one("[aria-invalid=true]")
    assert at_fault["name"] == "commands" and at_fault.find_parent("details").has_attr("open")
    assert "needs a command" in refusal_in(refused) and "--command" not in refused.text

    assert submit(api, form, {"commands": "deploy"}).status_code == 200
    assert rules(chain) == [FRIDAYS]


def test_a_refusal_is_not_remembered_once_its_cause_is_mended(chain, api, tmp_path):
    form = form_in(api.get("/settings"), "input.grow[name=folder]")
    folder = tmp_path / "shop"
    refused = submit(api, form, {"folder": str(folder)})
    assert form_in(refused, "[aria-invalid=true]").select_one("[name=folder]")["value"] == str(folder)

    (folder / ".git").mkdir(parents=True)
    assert "shop is linked" in submit(api, form, {"folder": str(folder)}).text


@pytest.mark.parametrize("gone", ["/no/such/page", "/api/health", "/static/chain.css", "//example.com/", "http://["])
def test_typed_words_are_quoted_when_their_page_cannot_be_drawn(api, gone):
    refused = submit(api, form_in(api.get("/memory"), NEW_RULE), BLOCKING | {"_page": gone})
    assert refused.status_code == 400
    assert FRIDAYS in BeautifulSoup(refused.text, "html.parser").q.text


def test_another_site_cannot_have_a_form_filled_in(api):
    form = form_in(api.get("/memory"), NEW_RULE)
    refused = submit(api, form, BLOCKING, headers={"origin": "https://elsewhere.example"})
    assert refused.status_code == 403
    assert "Fridays" not in refused.text


def test_an_oversized_form_is_refused_with_a_page(api):
    refused = submit(api, form_in(api.get("/memory"), NEW_RULE), {"summary": "word " * 300_000})
    assert refused.status_code == 413 and "over 1 MiB" in refused.text


@pytest.mark.browser
@pytest.mark.slow
def test_a_double_click_adds_one_rule_and_shows_its_toast(chain, page):
    page.goto("/memory")
    page.get_by_label("New rule").fill("Write tests first")
    page.get_by_role("button", name="Add rule").dblclick(delay=40)
    expect(page.locator("#toast")).to_contain_text("Added")
    assert rules(chain) == ["Write tests first"]


@pytest.mark.browser
@pytest.mark.slow
def test_a_refused_form_is_mended_where_it_stands_and_reload_sends_nothing(chain, browser, server):
    with browser.new_context(base_url=server) as context:  # the console reports the refusal's status
        page = context.new_page()
        page.goto("/memory")
        page.get_by_label("New rule").fill(FRIDAYS)
        page.locator(".composer summary").click()
        page.locator("[name=enforce]").select_option("block")
        page.get_by_role("button", name="Add rule").click()

        expect(page.locator("[name=commands]")).to_be_focused()
        expect(page.get_by_label("New rule")).to_have_value(FRIDAYS)
        assert_accessible(page)
        page.keyboard.type("deploy")
        page.get_by_role("button", name="Add rule").click()
        expect(page.locator("#toast")).to_contain_text("Added")

        page.go_back()
        page.reload()
        expect(page.get_by_role("alert")).to_have_count(0)
    assert rules(chain) == [FRIDAYS]
