import pytest

from tests.clients.rig import CLIENT_BIN, can_isolate, rigs
from tests.conftest import need
from tests.support.chain import Chain


@pytest.fixture
def chain(user_home):
    """A home that no client could guess, on a path that needs quoting."""
    command = Chain(user_home, user_home / "the team's hub")
    command.run("init", "--no-model")
    return command


@pytest.fixture(params=rigs())
def rig(request, chain, user_home, project):
    """Each real client in turn, after `chain setup`."""
    need((CLIENT_BIN / request.param).exists(), "the agent clients are not installed; .ci/clients installs them")
    need(can_isolate(), "a network namespace cannot be made here")
    client = rigs()[request.param](request.param, user_home, project)
    chain.run("setup", request.param)
    return client
