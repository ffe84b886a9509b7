import pytest

from tests.support.graphs import write_web_stack
from tests.support.server import api, browser, page, server  # noqa: F401


@pytest.fixture
def kb(chain, user_home):
    """A reflect knowledge base, added as the source `kb`."""
    root = write_web_stack(user_home / "kb")
    chain.run("source", "add", root)
    return root
