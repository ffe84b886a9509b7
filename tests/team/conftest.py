from types import SimpleNamespace

import httpx
import pytest

from tests.support.server import api, browser, serving  # noqa: F401
from tests.support.team import bearer, make_laptop, make_token


@pytest.fixture
def tokens(chain):
    """One for each role, named after it."""
    return {role: make_token(chain, role, role) for role in ("agent", "reviewer", "admin")}


@pytest.fixture
def team(chain, tokens, tmp_path):
    """A running hub, whose own home is `chain`'s. `laptop(name)` joins it; `review()` approves and applies all."""

    def laptop(name, **options):
        return make_laptop(tmp_path / name, url, make_token(chain, name, "agent"), **options)

    def review():
        chain.run("reflect", "--improve")
        waiting = chain.json("proposals")
        for proposal in waiting:
            chain.run("approve", proposal["id"], "--confirm", "--apply", "--append")
        return waiting

    with serving(chain) as url, httpx.Client(base_url=url, headers=bearer(tokens["admin"]), verify=False) as http:
        yield SimpleNamespace(url=url, http=http, laptop=laptop, review=review)
