import pytest

from hub import __version__


def test_health(api):
    assert api.get("/api/health").json() == {"ok": True, "version": __version__}


@pytest.mark.parametrize("host", ["localhost", "localhost:9", "LOCALHOST:2342", "127.0.0.1:2342", "[::1]:2342"])
def test_loopback_names_are_answered(api, host):
    assert api.get("/api/health", headers={"host": host}).status_code == 200


@pytest.mark.parametrize("host", ["example.com", "127.0.0.1.example.com", "localhost.example.com:2342", "[", ""])
def test_a_foreign_host_is_refused(api, host):
    reply = api.get("/api/health", headers={"host": host})
    assert (reply.status_code, reply.json()["code"]) == (403, "foreign_host")


def test_an_unknown_route_or_method_is_a_json_error(api):
    assert api.get("/api/nothing").json()["code"] == "not_found"
    assert api.delete("/api/health").json()["code"] == "method_not_allowed"
    assert "nothing at this address" in api.get("/nothing").text


def test_api_docs_load_nothing_from_elsewhere(api):
    reply = api.get("/schema")
    assert "/api/health" in reply.text
    assert "http" not in reply.text
    assert "Problem" in api.get("/schema/openapi.json").json()["components"]["schemas"]


@pytest.mark.browser
def test_api_docs_are_accessible(page):
    from tests.support.server import assert_accessible

    page.goto("/schema")
    assert_accessible(page)
