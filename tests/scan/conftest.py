import pytest

from tests.support.server import api, browser, page, server  # noqa: F401
from tests.support.transcripts import Session


@pytest.fixture
def session(user_home, project):
    """Starts a client's session in the linked project."""
    return lambda client="claude", cwd=project, **options: Session(client, user_home, cwd, **options)
