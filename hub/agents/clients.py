from hub.clients.registry import CLIENTS as NAMES  # noqa: F401
from hub.clients.setup import Setup as Client  # noqa: F401
from hub.clients.setup import all_setups as all_clients  # noqa: F401
