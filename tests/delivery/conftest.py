import pytest

from tests.support.delivery import CLIENTS, Agent


@pytest.fixture
def agent(chain, project):
    return Agent(chain, project)


@pytest.fixture(params=CLIENTS)
def any_agent(chain, project, request):
    return Agent(chain, project, request.param)
