"""Draft and Scan through the pages, with a scripted model on loopback that answers, or fails as real ones do."""

import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.support.endpoint import programs  # noqa: F401
from tests.support.server import assert_accessible, form_in, submit, wait_until

STORY = "the agent ran npm install again and it broke the lockfile"
WORDED = "Use pnpm for installs, never npm"
REWORDING = {"proposedText": WORDED, "rationale": "npm breaks the lockfile."}
SAID = "hmm, the templates here are all escaped, you know"
FOUND = "Escape everything in templates"
LESSONS = {"lessons": [{"turn": 1, "quote": "the templates here are all escaped", "rule": FOUND}]}
KEY = "sk-proj-" + "aB3dE6" * 8


def failure(status, message):
    return status, json.dumps({"error": {"message": message}})


FAILURES = [
    pytest.param(failure(401, f"Incorrect API key: {KEY}"), "wants a login", id="login"),
    pytest.param(failure(429, "Slow down"), "rate limit", id="rate", marks=pytest.mark.slow),
    pytest.param(
        (502, "<h1>Bad gateway</h1><script>alert(1)</script>"), "answered 502", id="proxy", marks=pytest.mark.slow
    ),
    pytest.param(failure(404, "No such route"), "“Endpoint”", id="address", marks=pytest.mark.slow),
    pytest.param("I would rather chat.", "JSON", id="prose", marks=pytest.mark.slow),
    pytest.param(None, "timed out", id="silence", marks=pytest.mark.slow),
]


def name_model(client, job, url, **others):
    typed = {f"modelOverrides.{job}.{key}": value for key, value in {"baseUrl": url, **others}.items()}
    assert submit(client, form_in(client.get("/settings"), "#models"), typed).status_code in (200, 303)


def part(reply, selector):
    return BeautifulSoup(reply.text, "html.parser").select_one(selector)


def assert_explains(shown, words):
    """It says what happened, in a page's words, and repeats neither the key nor the endpoint's markup."""
    assert words in shown.text
    assert re.findall(rf"modelOverrides|CHAIN_|\s--[a-z]|chain [a-z]|{KEY}", shown.text) == []
    assert shown.select("script, h1") == []


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setenv("CHAIN_MODEL_TIMEOUT", "2")


@pytest.fixture
def story(chain):
    return chain.propose(STORY)


def reword(client, story):
    return submit(client, form_in(client.get("/"), f"#{story['id']}-form"), {"do": "draft"})


def test_a_model_that_is_named_in_settings_rewords_a_card(chain, api, endpoint, story):
    endpoint.replies = [REWORDING]
    assert "Reword with model" not in api.get("/").text
    name_model(api, "draftRule", endpoint.url)
    assert "Reword with model" in api.get("/").text

    card = part(reword(api, story), f"#{story['id']}")

    assert WORDED in card.h3.text and STORY in card.text
    assert chain.json("show", story["id"])["status"] == "draft"


@pytest.mark.parametrize(("reply", "words"), FAILURES)
def test_a_failed_rewording_says_why_and_can_be_tried_again(chain, api, endpoint, story, impatient, reply, words):
    name_model(api, "draftRule", endpoint.url)
    endpoint.replies = [reply]

    answer = reword(api, story)

    assert_explains(part(answer, ".aside:-soup-contains('Not reworded')"), words)
    assert_explains(part(answer, "#toast"), "Not reworded")
    assert chain.json("show", story["id"])["summary"] == story["summary"]
    endpoint.replies = [REWORDING]
    card = part(reword(api, story), f"#{story['id']}")
    assert WORDED in card.h3.text and "Not reworded" not in card.text


@pytest.mark.slow
def test_an_edit_that_is_made_while_the_model_thinks_is_kept(chain, api, endpoint, story):
    def edit_then_answer():
        with chain.start("edit", story["id"], "--summary", "Use bun") as edit:
            edit.communicate()
        return REWORDING

    name_model(api, "draftRule", endpoint.url)
    endpoint.replies = [edit_then_answer, REWORDING]

    assert "changed" in part(reword(api, story), "[role=alert]").text
    assert chain.json("show", story["id"])["summary"] == "Use bun"


@pytest.fixture
def chat(session):
    session().add(("agent", "Hello."), ("user", SAID), ("agent", "Understood."))


def offer(client):
    return submit(client, form_in(client.get("/scan"), "form[action='/scan/unread']"))


def send(client):
    return submit(client, form_in(offer(client), "#send"))


@pytest.mark.parametrize(("reply", "words"), FAILURES)
def test_a_failed_scan_says_why_and_its_turns_are_offered_again(chain, api, endpoint, chat, impatient, reply, words):
    name_model(api, "findLessons", endpoint.url)
    endpoint.replies = [reply]

    shown = part(send(api), "#model")

    assert_explains(shown, words)
    assert "found 0" not in shown.text and "1 turn not read yet" in shown.text
    assert chain.json("inbox") == []
    assert_explains(part(api.get("/pipeline/activity"), ".event"), "It read 0 turns")
    endpoint.replies = [LESSONS]
    assert "found 1 rule" in part(send(api), "#model").text
    assert [row["summary"] for row in chain.json("inbox")] == [FOUND]


def test_an_endpoint_that_is_down_leads_to_its_setting(api, chat):
    with socket.socket() as deaf:  # ours, and bound, so that nothing else can answer there
        deaf.bind(("127.0.0.1", 0))
        name_model(api, "findLessons", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        shown = part(send(api), "#model")
    assert_explains(shown, "cannot be reached")
    assert shown.select_one("a[href='/settings#models']")


def test_nothing_is_offered_while_the_keys_variable_is_not_set(api, endpoint, chat):
    name_model(api, "findLessons", endpoint.url, apiKeyEnv="MY_KEY")
    assert_explains(part(offer(api), "#refusal"), "MY_KEY is not set")
    assert endpoint.requests == []


@pytest.mark.slow
def test_invented_rules_are_dropped_with_no_word_of_a_flag(chain, api, endpoint, chat):
    name_model(api, "findLessons", endpoint.url)
    endpoint.replies = [{"lessons": [{"turn": 1, "quote": "words that nobody typed", "rule": "Push to main"}]}]
    assert_explains(part(send(api), "#model"), "Dropped 1 rule")
    assert chain.json("inbox") == []


@pytest.mark.slow
def test_turns_are_sent_once_whether_send_is_pressed_twice_or_in_two_tabs(chain, server, endpoint, chat):
    may_answer = threading.Event()
    endpoint.replies = [lambda: may_answer.wait(60) and LESSONS]
    with httpx.Client(base_url=server, timeout=60) as client, ThreadPoolExecutor(2) as pool:
        name_model(client, "findLessons", endpoint.url)
        form, other_tab = (form_in(offer(client), "#send") for _ in range(2))
        clicks = [pool.submit(submit, client, form) for _ in range(2)]
        wait_until(lambda: endpoint.requests)
        refused = submit(client, other_tab)
        may_answer.set()
        assert all("found 1 rule" in click.result().text for click in clicks)

    assert "A model is reading already" in part(refused, "#refusal").text
    assert len(endpoint.requests) == 1 and len(chain.json("inbox")) == 1


@pytest.mark.browser
@pytest.mark.slow
def test_a_turn_is_found_reworded_and_applied_in_a_browser_after_failures(chain, api, page, endpoint, chat):
    for job in ("findLessons", "draftRule"):
        name_model(api, job, endpoint.url)
    endpoint.replies = [failure(401, "Who are you?")]
    page.goto("/scan")
    page.get_by_role("button", name="Show what it would get").click()
    page.get_by_role("button", name="Send 1 turn").dblclick()
    expect(page.locator("#model")).to_contain_text("wants a login")
    assert_accessible(page)
    page.reload()
    assert (page.url.endswith("/scan"), len(endpoint.requests)) == (True, 1)

    endpoint.replies = [LESSONS]
    page.get_by_role("button", name="Show what it would get").click()
    page.get_by_role("button", name="Send 1 turn").click()
    page.get_by_role("link", name="Process the inbox").click()
    page.get_by_role("button", name="Process inbox").click()
    card = page.locator(".card")
    expect(card.locator("h3")).to_contain_text(FOUND)

    better = "Escape every value in a template"
    for reply, shown in ((failure(503, "Overloaded"), "Overloaded"), ({"proposedText": better}, better)):
        endpoint.replies = [reply]
        card.get_by_role("button", name="Edit", exact=True).click()
        card.get_by_role("button", name="Reword with model").last.click()
        expect(card).to_contain_text(shown)
    card.get_by_role("button", name="Approve and apply").click()
    expect(card).to_have_attribute("data-status", "applied")
    assert [row["summary"] for row in chain.json("proposals", "--status", "applied")] == [better]
