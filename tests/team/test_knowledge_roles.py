"""The Knowledge pages of a running team hub, as each role sees them after signing in."""

import contextlib

import httpx
import pytest
from bs4 import BeautifulSoup

from tests.support.graphs import write_web_stack
from tests.support.notes import listed
from tests.support.server import form_in, submit, values_of

pytestmark = pytest.mark.slow

RULE = "Use pnpm, never npm"
CAPTURED = "No! I told you twice: pnpm here"
FORMS = {
    "agent": {"/sign-out", "/knowledge/vote"},
    "reviewer": {"/sign-out", "/knowledge/vote", "/memory"},
    "admin": {"/sign-out", "/knowledge/vote", "/memory", "/knowledge/sources", "/knowledge/sources/remove"},
}


@pytest.fixture
def address(chain, team, user_home):
    """The page of a rule that a laptop captured and the hub approved. The hub also reads a source."""
    laptop = team.laptop("one", share=["shop"])
    laptop.capture(CAPTURED, cwd=laptop.repo)
    laptop.run("sync")
    chain.run("reflect", "--improve")
    (proposal,) = chain.json("proposals")
    chain.run("edit", proposal["id"], "--summary", RULE)
    team.review()
    chain.run("source", "add", write_web_stack(user_home / "kb"))
    return f"/knowledge/learnings/{proposal['learning_id']}"


@contextlib.contextmanager
def signed_in(team, token):
    with httpx.Client(base_url=team.url, headers={"accept": "text/html"}, follow_redirects=True, timeout=60) as client:
        client.post("/sign-in", data={"token": token})
        yield client


def parsed(reply):
    return BeautifulSoup(reply.text, "html.parser")


def walk(client):
    """Follow the links of every Knowledge page, and return each reply by its address. One of each kind will do."""
    replies = {}
    kinds = set()
    waiting = ["/knowledge", "/knowledge/search?q=redis"]
    for address in waiting:
        url = httpx.URL(address)
        kind = (url.path, url.params.get("view"), frozenset(url.params))
        if kind in kinds or len(url.params) > 2:
            continue
        kinds.add(kind)
        replies[address] = client.get(address)
        if address.startswith("/knowledge"):
            waiting += [link["href"].partition("#")[0] for link in parsed(replies[address]).select("a[href^='/']")]
    return replies


@pytest.mark.both_databases
def test_each_role_is_offered_all_that_it_may_do_and_nothing_else(team, tokens, address):
    for role, token in tokens.items():
        with signed_in(team, token) as client:
            replies = walk(client)
        own = {path: reply for path, reply in replies.items() if path.startswith("/knowledge")}
        forms = {form["action"] for reply in own.values() for form in parsed(reply).select("form[method=post]")}

        assert [path for path, reply in replies.items() if reply.status_code != 200] == [], role
        assert {address, "/knowledge/learnings/pool", "/knowledge/graph"} <= own.keys(), role
        assert any(path.startswith("/knowledge/graph/community") for path in own), role
        assert forms == FORMS[role]
        assert ("/knowledge/sources" in own) == (role != "agent")
        assert (CAPTURED in own[address].text) == (role != "agent")


@pytest.mark.both_databases
def test_what_each_role_does_on_the_pages_reaches_a_laptop(team, tokens, address):
    laptop = team.laptop("two")
    with (
        signed_in(team, tokens["agent"]) as agent,
        signed_in(team, tokens["reviewer"]) as reviewer,
        signed_in(team, tokens["admin"]) as admin,
    ):
        vote = form_in(agent.get(address), "[action='/knowledge/vote']")
        assert "Voted" in submit(agent, vote).text

        editor = form_in(reviewer.get(address), "[name=summary]")
        as_agent = {"csrf_token": values_of(vote)["csrf_token"]}
        assert submit(agent, editor, as_agent | {"summary": "Use npm"}).status_code == 403
        edited = submit(reviewer, editor, {"summary": f"{RULE} or yarn"})
        assert parsed(edited).h1.text == f"{RULE} or yarn"
        assert "by reviewer" in parsed(edited).find(id="provenance").text
        laptop.run("sync")
        assert [row["summary"] for row in laptop.json("learnings")] == [f"{RULE} or yarn"]

        retired = submit(reviewer, form_in(edited, "[name=retire]"))
        laptop.run("sync")
        assert listed(laptop) == []
        assert "Bring it back" not in agent.get(edited.url).text
        submit(reviewer, form_in(retired, "[action='/knowledge/bring-back']"))
        laptop.run("sync")
        assert len(listed(laptop)) == 1

        removal = form_in(admin.get("/knowledge/sources"), "[action$='/remove']")
        assert submit(reviewer, removal, {"csrf_token": values_of(editor)["csrf_token"]}).status_code == 403
        assert agent.get("/knowledge/learnings/pool").status_code == 200
        submit(admin, removal)
        assert agent.get("/knowledge/learnings/pool").status_code == 404


def test_nothing_is_shown_before_signing_in(team, address):
    with signed_in(team, "wrong") as stranger:
        for path in (address, "/knowledge", "/knowledge/search/hits?q=pnpm", "/knowledge/graph/community?id=pnpm"):
            reply = stranger.get(path)
            assert reply.url.path == "/sign-in" or reply.status_code == 401
            assert RULE not in reply.text
