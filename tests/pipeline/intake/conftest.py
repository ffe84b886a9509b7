import pytest

from tests.support.endpoint import endpoint  # noqa: F401
from tests.support.reader import Reader
from tests.support.server import api, browser, page, server  # noqa: F401


@pytest.fixture
def reader(chain, endpoint):  # noqa: F811
    """A scripted model, set as the one that finds lessons."""
    chain.run("config", "set", "modelOverrides.findLessons.baseUrl", endpoint.url)
    chain.run("config", "set", "modelOverrides.findLessons.model", "scripted")
    return Reader(endpoint)
