from tests.support.no_clients import programs  # noqa: F401
