"""Schemathesis over every route of the API: no 5xx, and every reply fits its schema. Then the pages' forms."""

from itertools import cycle

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import CHECKS, load_all_checks

from hub.server.demo import demo_home
from hub.store.database import open_store
from hub.team.tokens import create_token
from tests.support.server import serving_home

pytestmark = pytest.mark.slow
load_all_checks()
CONFORMANCE = CHECKS.get_by_names(
    ["not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance"]
)
UNSHRUNK = {"suppress_health_check": list(HealthCheck), "phases": [Phase.explicit, Phase.generate]}


@pytest.fixture(scope="module")
def hub():
    """An admin's client of the demo, whose HOME is a throwaway one, so that `~` leads to no real file."""
    with (
        demo_home() as (home, folder),
        serving_home(home, folder) as url,
        httpx.Client(base_url=url, timeout=60) as api,
    ):
        with open_store(home) as store:
            token = create_token(store, "schemathesis", "admin", actor="test").token
        api.headers["authorization"] = f"Bearer {token}"
        yield api


@pytest.fixture(scope="module")
def real_ids(hub):
    """For each path parameter, ids that exist, taking turns with None. Generated ones alone would only meet 404."""
    found = {
        "proposal_id": [row["id"] for row in hub.get("/api/improve/proposals").json()["proposals"]],
        "learning_id": [row["id"] for row in hub.get("/api/learnings").json()["learnings"]],
        "capture_id": [row["id"] for row in hub.get("/api/inbox").json()["captures"]],
        "name": [row["name"] for row in hub.get("/api/reflect/drafts").json()["drafts"]],
        "run_id": [hub.post("/api/improve/apply").json()["runId"]],
    }
    return {name: cycle(each for real in ids for each in (real, None)) for name, ids in found.items()}


@pytest.fixture
def description(hub):
    return schemathesis.openapi.from_url(str(hub.base_url.join("/schema/openapi.json")), headers=_token(hub))


schema = schemathesis.pytest.from_fixture("description")


@schema.parametrize()
@settings(max_examples=10, **UNSHRUNK)
def test_generated_requests(case, hub, real_ids):
    for name in real_ids.keys() & (case.path_parameters or {}).keys():
        case.path_parameters[name] = next(real_ids[name]) or case.path_parameters[name]
    assert case.call_and_validate(checks=CONFORMANCE, headers=_token(hub)).status_code != 401


FORMS = [
    *("/proposals", "/proposals/{}", "/proposals/{}/check", "/memory", "/projects/link", "/settings"),
    *(f"/pipeline/{name}" for name in ("capture", "low-risk", "cleanup", "restore", "inbox", "files")),
]
FIELDS = "summary event project destination repo skill target global_file paths tags enforce priority selected learning"
MORE_FIELDS = "name key backup save delete shown reason maxExcerptChars globalFiles return_to kind try_command"
VERBS = [
    "edit",
    "approve",
    "approve-apply",
    "reject",
    "reopen",
    "undo",
    "take:x:replace:x",
    "take:",
    "approve:x",
    "split:x",
    "save",
    "try",
    "",
]
VALUES = st.text(max_size=8) | st.sampled_from(["hub", "repo", "global", "block", "9" * 30, "../..", "\0", "P-", "."])


@settings(max_examples=150, **UNSHRUNK)
@given(
    path=st.sampled_from(FORMS + ["/proposals/{}"] * 5),
    verb=st.sampled_from(VERBS),
    fields=st.dictionaries(st.sampled_from(f"{FIELDS} {MORE_FIELDS}".split()), VALUES),
    swap=st.sampled_from([{}, {"chain-swap": "1"}]),
)
def test_generated_forms(hub, real_ids, path, verb, fields, swap):
    proposal = hub.get(
        f"/api/improve/proposals/{next(real_ids['proposal_id']) or next(real_ids['proposal_id'])}"
    ).json()
    reply = hub.post(
        path.format(proposal["id"]), data=fields | {"do": verb, "digest": proposal["digest"]}, headers=swap
    )
    assert reply.status_code in (200, 303, 400, 404, 409, 413)
    assert "failed unexpectedly" not in reply.text


def _token(hub):
    return {"authorization": hub.headers["authorization"]}
