from tests.support.endpoint import endpoint  # noqa: F401
from tests.support.server import api, browser, page, server  # noqa: F401
