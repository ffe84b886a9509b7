from tests.support.server import api, browser, page, server  # noqa: F401
