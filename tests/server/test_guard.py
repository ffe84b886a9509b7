import json
import re

from hub import __version__
from tests.support.chain import snapshot

CAPTURE = {"event": "note", "summary": "Name every constraint"}
JSON = {"content-type": "application/json"}


def routes(api, *, safe):
    for route in api.app.routes:
        for method in route.methods - {"OPTIONS", "HEAD"}:
            if (method == "GET") == safe:
                yield method, re.sub(r"\{.*?\}", "x", route.path)


def test_health(api):
    assert api.get("/api/health").json() == {"ok": True, "version": __version__}


def test_only_loopback_names_are_answered(api):
    for host in ("localhost", "localhost:9", "LOCALHOST:2342", "127.0.0.1:2342", "[::1]:2342"):
        assert api.get("/api/pipeline/status", headers={"host": host}).status_code == 200, host
    for host in ("example.com", "127.0.0.1.example.com", "localhost.example.com:2342", "[", ""):
        reply = api.get("/api/pipeline/status", headers={"host": host})
        assert (reply.status_code, reply.json()["code"]) == (403, "foreign_host"), host


def test_no_route_answers_another_origin(api):
    foreign = [{"origin": origin} for origin in ("http://example.com", "http://127.0.0.1:9", "null")]
    for headers in (*foreign, {"sec-fetch-site": "cross-site"}, {"sec-fetch-site": "same-site"}):
        for method, path in (*routes(api, safe=False), ("GET", "/api/improve/proposals"), ("GET", "/")):
            reply = api.request(method, path, headers=headers)
            assert reply.status_code == 403, (method, path, headers)
            assert "access-control-allow-origin" not in reply.headers
    assert api.post("/api/captures", json=CAPTURE, headers={"origin": "http://127.0.0.1:2342"}).status_code == 201


def test_no_get_changes_anything(chain, api):
    proposal = chain.propose("Name every constraint")
    chain.capture("ok")
    chain.run("config", "set", "brainPipeline.autoTriage", "true")
    derived = (".chain-hub/cache", ".chain-hub/state", ".chain-hub/hub.db")
    before = snapshot(chain.root, derived), api.get("/api/pipeline/activity").json(), chain.json("proposals")
    for _, path in routes(api, safe=True):
        assert api.get(path.replace("/x", f"/{proposal['id']}")).status_code < 500, path
    assert (snapshot(chain.root, derived), api.get("/api/pipeline/activity").json(), chain.json("proposals")) == before


def test_a_link_from_another_site_opens_the_page_but_starts_no_cleanup(chain, api):
    chain.capture("ok")
    chain.run("config", "set", "brainPipeline.autoTriage", "true")
    linked = api.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})
    assert (linked.status_code, "auto-triage" in linked.text, "auto-triage" in api.get("/").text) == (200, False, True)


def test_every_reply_has_a_strict_policy(api):
    for path in ("/", "/api/health", "/static/chain.css", "/nothing"):
        policy = api.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_bad_bodies_are_refused_by_name(chain, api):
    big = json.dumps(CAPTURE | {"details": "x" * 2**20}).encode()
    for content, headers, expected in (
        (json.dumps(CAPTURE), {"content-type": "text/plain"}, (400, "bad_request")),
        ('{"summary": ', JSON, (400, "invalid_json")),
        (b'{"summary": "\xff"}', JSON, (400, "invalid_json")),
        ('{"summary": "\\ud800"}', JSON, (400, "invalid_json")),
        ("[" * 100_000, JSON, (400, "invalid_json")),
        ("[1]", JSON, (400, "bad_request")),
        ("null", JSON, (400, "bad_request")),
        ("", JSON, (400, "bad_request")),
        ('{"summary": " "}', JSON, (400, "empty_summary")),
        ('{"summary": "x", "event": "oops"}', JSON, (400, "invalid_event")),
        (json.dumps({"summary": "x" * 2001}), JSON, (413, "summary_too_long")),
        (big, JSON, (413, "body_too_large")),
        (iter([big]), JSON, (413, "body_too_large")),
    ):
        reply = api.post("/api/captures", content=content, headers=headers)
        assert (reply.status_code, reply.json()["code"]) == expected, str(content)[:40]
    assert chain.json("inbox") == []


def test_a_body_saved_with_a_byte_order_mark_is_read(api):
    assert api.post("/api/captures", content=json.dumps(CAPTURE).encode("utf-8-sig"), headers=JSON).status_code == 201


def test_a_form_never_returns_to_another_site(api):
    for referer in ("http://example.com//example.com/x", "http://127.0.0.1:2342/\\example.com", "http://["):
        reply = api.post("/pipeline/archive", headers={"referer": referer}, follow_redirects=False)
        assert re.match(r"/(?![/\\])", reply.headers["location"])


def test_an_unknown_route_or_method_is_an_error_in_kind(api):
    assert api.get("/api/nothing").json()["code"] == "not_found"
    assert api.delete("/api/health").json()["code"] == "method_not_allowed"
    assert "nothing at this address" in api.get("/nothing").text


def test_api_docs_list_every_route_and_load_nothing_from_elsewhere(api):
    html = api.get("/schema").text
    assert all(path in html for path in api.get("/schema/openapi.json").json()["paths"])
    assert not re.search(r'(?:src|href)="(?:\w+:|//)', html)
