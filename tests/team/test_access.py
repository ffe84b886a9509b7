import json
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from litestar.testing import TestClient

from hub.inbox.redact import redact
from hub.server.app import create_app
from tests.support.chain import snapshot
from tests.support.server import wait_until
from tests.support.team import SHOP_KEY, bearer, inbox_line, make_token, replicas

ROLES = ("public", "agent", "reviewer", "admin")
PUBLIC = {"GET /api/health", "GET /api/ready", "GET /sign-in", "POST /sign-in", "GET /static/x", "HEAD /static/x"}
# All that an agent may send. Anything new here must be a capture, a vote or a read.
AGENT_WRITES = re.compile(r"POST (/api/captures|/api/team/(captures|files|votes|counts)|/sign-out|.*/votes?)")
ADMINS_ONLY = re.compile(r"\w+ (/api/tokens|/settings/team).*|(POST|PATCH|PUT|DELETE) .*/(settings|projects|sources).*")


def every_route(app):
    """Each method and path, with the least role that it declares."""
    for route in app.routes:
        for method, (handler, _) in route.route_handler_map.items():
            if method != "OPTIONS":
                path = re.sub(r"\{\w+:int\}", "1", route.path)
                yield method, re.sub(r"\{.*?\}", "x", path), handler.opt.get("role", "reviewer")


def sign_in(client, token, **fields):
    return client.post("/sign-in", data={"token": token, **fields}, follow_redirects=False)


def csrf_of(client):
    return re.search(r'name="csrf_token" value="(\w+)"', client.get("/knowledge").text)[1]


@pytest.mark.both_databases
def test_every_route_admits_its_role_and_none_below(api, tokens):
    routes = list(every_route(api.app))
    assert len(routes) > 60
    for method, path, needed in routes:
        for role in ROLES:
            headers = bearer(tokens[role]) if role in tokens else {}
            reply = api.request(method, path, headers=headers, follow_redirects=False)
            turned_away = reply.status_code in (401, 403) and path != "/sign-in"
            assert turned_away == (ROLES.index(role) < ROLES.index(needed)), (method, path, role, reply.text)
            assert reply.status_code < 500, (method, path, role)
            if turned_away:
                assert reply.status_code == (401 if role == "public" else 403)


def test_routes_declare_the_roles_that_the_manual_promises(api):
    declared = {f"{method} {path}": role for method, path, role in every_route(api.app)}
    assert {route for route, role in declared.items() if role == "public"} == PUBLIC
    for route, role in declared.items():
        if ADMINS_ONLY.fullmatch(route):
            assert role == "admin", route
        if role == "agent":
            assert route.startswith("GET ") or AGENT_WRITES.fullmatch(route), route
            assert not re.search("proposals|inbox|activity|settings|scan", route), route


@pytest.mark.parametrize(("role", "start"), [("reviewer", "/pipeline/advanced"), ("agent", "/knowledge")])
def test_a_page_links_only_to_what_the_role_may_open(api, tokens, role, start):
    sign_in(api, tokens[role])
    links = set(re.findall(r'<a [^>]*href="(/[^"?#]*)', api.get(start).text))
    assert {"/knowledge", "/schema"} <= links
    assert [link for link in links if api.get(link).status_code != 200] == []


def test_every_form_and_call_of_a_session_needs_its_csrf_token(api, tokens):
    sign_in(api, tokens["admin"])
    for method, path, role in every_route(api.app):
        if method not in ("GET", "HEAD") and role != "public":
            reply = api.request(method, path, headers={"x-csrf-token": "0" * 64})
            assert (reply.status_code, "another session" in reply.text) == (403, True), path
    assert api.post("/settings", data={"maxExcerptChars": "7"}).status_code == 403
    assert api.post("/settings", data={"maxExcerptChars": "9", "csrf_token": csrf_of(api)}).status_code == 200
    assert api.get("/api/settings").json()["settings"]["maxExcerptChars"] == 9
    assert api.post("/api/captures", json={"summary": "Hi"}, headers={"x-csrf-token": csrf_of(api)}).status_code == 201


def test_a_token_is_shown_once_and_stored_only_as_a_digest(chain):
    made = chain.json("token", "create", "ci", "--role", "agent")
    assert re.fullmatch(r"chain_[\w-]{40,}", made["token"])
    assert made["token"] not in redact(f"use {made['token']} here")
    assert not any(made["token"][6:].encode() in data for data in snapshot(chain.root).values())
    assert chain.json("token", "list") == [{name: value for name, value in made.items() if name != "token"}]


@pytest.mark.parametrize("name", ["CI ", "", "schedule", "a\x1b[2J", "x" * 81])
def test_a_name_that_is_taken_or_unfit_is_refused(chain, name):
    make_token(chain, "ci", "agent")
    chain.run("token", "create", name, "--role", "agent", status=1)
    assert len(chain.json("token", "list")) == 1


@pytest.mark.both_databases
def test_the_first_token_closes_a_running_hub_and_revoking_it_does_not_open_it(chain, api):
    assert api.get("/api/settings").status_code == 200
    assert api.post("/api/tokens", json={"name": "ops", "role": "admin"}).json()["code"] == "first_token"
    token = make_token(chain, "ops", "admin")
    refused = api.get("/api/settings")
    assert (refused.status_code, refused.json()["code"]) == (401, "token_needed")
    assert refused.headers["www-authenticate"].startswith("Bearer")
    assert api.get("/api/tokens", headers=bearer(token)).json()["tokens"][0]["used_at"]
    sign_in(api, token)

    chain.run("token", "revoke", "OPS")

    assert api.get("/api/settings").status_code == 401
    assert api.get("/api/settings", headers=bearer(token)).json()["code"] == "invalid_token"
    chain.run("token", "clear", status=1)
    chain.run("token", "clear", "--confirm")
    assert api.get("/api/settings").status_code == 200


@pytest.mark.both_databases
def test_an_admin_makes_and_revokes_tokens_over_http(api, tokens):
    admin = bearer(tokens["admin"])
    made = api.post("/api/tokens", json={"name": "ci", "role": "agent"}, headers=admin).json()
    assert api.get("/api/team/me", headers=bearer(made["token"])).json()["name"] == "ci"
    assert api.post("/api/tokens", json={"name": "x", "role": "root"}, headers=admin).status_code == 400
    assert api.delete(f"/api/tokens/{made['id']}", headers=admin).json()["revoked_at"]
    assert api.get("/api/team/me", headers=bearer(made["token"])).status_code == 401
    assert made["token"] not in api.get("/api/tokens", headers=admin).text


@pytest.mark.both_databases
def test_a_session_is_a_guarded_cookie_that_ends(api, tokens, monkeypatch):
    opened = api.get("/knowledge?source=chain", headers={"accept": "text/html"}, follow_redirects=False)
    assert opened.headers["location"] == "/sign-in?next=%2Fknowledge%3Fsource%3Dchain"
    assert sign_in(api, "chain_wrong").status_code == 401
    reply = sign_in(api, f" {tokens['reviewer']}\n", next="/knowledge?source=chain")
    cookie = reply.headers["set-cookie"].lower()
    assert reply.headers["location"] == "/knowledge?source=chain"
    assert "httponly" in cookie and "samesite=lax" in cookie and "secure" not in cookie
    assert tokens["reviewer"].lower() not in cookie

    kept = dict(api.cookies)
    api.post("/sign-out", data={"csrf_token": csrf_of(api)})
    api.cookies.update(kept)
    assert api.get("/api/team/me").status_code == 401

    api.cookies.clear()
    sign_in(api, tokens["reviewer"])
    assert api.get("/api/team/me").json()["role"] == "reviewer"
    monkeypatch.setenv("CHAIN_NOW", "2100-01-01")
    assert api.get("/api/team/me").status_code == 401


def test_signing_in_leads_only_to_the_hubs_own_pages(api, tokens):
    for wanted in ("//other.example", "/\\other.example", "https://other.example", "/\t/other.example"):
        assert sign_in(api, tokens["admin"], next=wanted).headers["location"] == "/"
    assert sign_in(api, tokens["agent"]).headers["location"] == "/knowledge"


def test_another_address_is_refused_without_a_token(chain):
    assert "chain token create" in chain.spawn("hub", "--host", "0.0.0.0", "--port", 0, status=1).stderr
    with TestClient(create_app(chain.home), base_url="http://192.0.2.7:2342") as arriving_there:  # in process
        assert arriving_there.get("/api/learnings", headers={"host": "localhost"}).status_code == 401
        token = make_token(chain, "ci", "agent")
        assert arriving_there.get("/api/learnings", headers=bearer(token)).status_code == 200


def test_a_proxy_does_not_make_its_clients_local(chain, api):
    assert api.get("/api/settings", headers={"x-forwarded-for": "192.0.2.9"}).status_code == 401
    chain.run("config", "set", "team.publicUrl", "https://chain.example.com")
    assert api.get("/api/settings").status_code == 401


@pytest.mark.parametrize("host", ["chain.example.com", "127.0.0.1:2342"], ids=["passed on", "rewritten"])
def test_it_works_under_its_public_name(chain, api, tokens, host):
    assert "no path" in chain.run("config", "set", "team.publicUrl", "chain.example.com/hub", status=1).stderr
    chain.run("config", "set", "team.publicUrl", "https://Chain.example.com/")
    browser = {"host": host, "origin": "https://chain.example.com"}
    reply = api.post("/sign-in", data={"token": tokens["admin"]}, headers=browser, follow_redirects=False)
    assert (reply.headers["location"], "Secure" in reply.headers["set-cookie"]) == ("/", True)
    admin = bearer(tokens["admin"])
    assert api.get("/api/settings", headers=admin | browser).status_code == 200
    assert api.get("/api/settings", headers=admin | {"host": "other.example"}).json()["code"] == "foreign_host"
    foreign = browser | {"origin": "https://other.example"}
    assert api.post("/api/captures", json={"summary": "Hi"}, headers=admin | foreign).json()["code"] == "foreign_origin"


@pytest.mark.both_databases
def test_each_token_has_its_own_allowance_of_captures(chain, api, tokens, monkeypatch):
    def send(role):
        return api.post("/api/captures", json={"summary": "Use pnpm"}, headers=bearer(tokens[role]))

    chain.run("config", "set", "team.capturesPerMinute", 3)
    monkeypatch.setenv("CHAIN_NOW", "2031-01-01T00:00:00Z")
    replies = [send("agent") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [201, 201, 201, 429]
    assert (replies[-1].headers["retry-after"], replies[-1].json()["code"]) == ("20", "rate_limited")
    assert send("reviewer").status_code == 201
    monkeypatch.setenv("CHAIN_NOW", "2031-01-01T00:00:20Z")
    batch = {"captures": [inbox_line("Use pnpm") for _ in range(3)]}
    receipt = api.post("/api/team/captures", json=batch, headers=bearer(tokens["agent"])).json()
    assert receipt == {"taken": 1, "refused": [], "retryAfter": 40}
    assert len(chain.json("inbox")) == 5
    monkeypatch.delenv("CHAIN_NOW")  # a clock that was years ahead is put right
    assert send("agent").status_code == 201


@pytest.mark.both_databases
def test_the_allowance_holds_when_requests_race(chain, team, monkeypatch):
    chain.run("config", "set", "team.capturesPerMinute", 10)
    monkeypatch.setenv("CHAIN_NOW", "2031-01-01T00:00:00Z")
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: team.http.post("/api/captures", json={"summary": "Use pnpm"}), range(24)))
    assert sorted(reply.status_code for reply in replies) == [201] * 10 + [429] * 14


def test_captures_that_race_are_each_stored_once_or_each_refused(chain, team):
    def send(number):
        return team.http.post("/api/captures", json={"summary": f"Lesson {number}"})

    with ThreadPoolExecutor(12) as pool:
        Path(chain.home.inbox).mkdir()  # so that no write can succeed
        assert {reply.status_code for reply in pool.map(send, range(24))} == {503}
        Path(chain.home.inbox).rmdir()
        ids = [reply.json()["id"] for reply in pool.map(send, range(60))]
    assert sorted(json.loads(line)["id"] for line in Path(chain.home.inbox).read_text().splitlines()) == sorted(ids)


@pytest.mark.both_databases
def test_activity_names_who_captured_and_who_approved(chain, api, tokens):
    line = {"summary": "Run the linter first", "repo_hint": "shop", "project_key": SHOP_KEY, "actor": "admin"}
    api.post("/api/captures", json=line, headers=bearer(tokens["agent"]))
    api.headers.update(bearer(tokens["reviewer"]))
    api.post("/api/pipeline/process-inbox")
    (proposal,) = chain.json("proposals")
    assert (proposal["destination"], proposal["blocked"]) == ("memory", None)
    assert api.post(f"/api/improve/proposals/{proposal['id']}/approve").is_success
    rows = api.get("/api/pipeline/activity?project=shop").json()["activity"]
    assert {(row["kind"], row["actor"]) for row in rows} == {("capture", "agent"), ("approve", "reviewer")}


def test_logs_are_json_and_hold_no_secret(chain, tokens, tmp_path):
    key = "ghp_" + "a1B2" * 9
    with replicas(chain, tmp_path) as (hub,), httpx.Client(base_url=hub.url, verify=False) as http:
        http.get("/api/health")
        http.post("/api/captures", json={"summary": f"Never paste {key}"}, headers=bearer(tokens["agent"]))
        http.get(f"/api/learnings/{key}?token={tokens['agent']}", headers=bearer("chain_wrong"))
        http.get(f"/{tokens['agent']}")
        session = sign_in(http, tokens["admin"]).cookies["chain_session"]
        Path(chain.home.settings).write_text(json.dumps({"maxExcerptChars": key}))
        wait_until(lambda: "cannot be" in hub.log.read_text() and hub.log.read_text().count('"request"') == 4)
    text = hub.log.read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    assert [(line["route"], line["status"], line["actor"]) for line in lines if line["message"] == "request"] == [
        ("/api/captures", 201, "agent"),
        ("/api/learnings/{learning_id}", 401, None),
        (None, 404, None),
        ("/sign-in", 303, None),
    ]
    assert not any(secret in text for secret in (key, session, "chain_wrong", *tokens.values()))


def test_readiness_fails_while_the_home_cannot_be_written(chain, api):
    assert api.get("/api/ready").json() == {"ok": True}
    queue = Path(chain.home.queue)
    queue.rename(queue.with_name("away"))
    queue.touch(stat.S_IRUSR)
    reply = api.get("/api/ready")
    assert (reply.status_code, reply.json()["code"], str(chain.root) in reply.text) == (503, "not_ready", False)
    assert api.get("/api/health").status_code == 200
