"""Schemathesis over every route of the API: no 5xx, and every reply fits its schema."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import CHECKS, load_all_checks

from hub.server.demo import demo_home
from tests.support.server import serving_home

load_all_checks()
CONFORMANCE = CHECKS.get_by_names(
    ["not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance"]
)


@pytest.fixture(scope="module")
def hub():
    """The demo, whose HOME is a throwaway one, so that no generated path leads to real files."""
    with demo_home() as (home, folder), serving_home(home, folder) as url:
        yield url


@pytest.fixture
def description(hub):
    return schemathesis.openapi.from_url(f"{hub}/schema/openapi.json")


schema = schemathesis.pytest.from_fixture("description")


@pytest.mark.slow
@schema.parametrize()
@settings(max_examples=15, suppress_health_check=list(HealthCheck), phases=[Phase.explicit, Phase.generate])
def test_generated_requests(case):
    case.call_and_validate(checks=CONFORMANCE)
