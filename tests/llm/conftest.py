import pytest

from tests.support.endpoint import endpoint, programs  # noqa: F401


@pytest.fixture
def configure(chain):
    def configure(job="draftRule", **values):
        for key, value in values.items():
            chain.run("config", "set", f"modelOverrides.{job}.{key}", value)

    return configure
