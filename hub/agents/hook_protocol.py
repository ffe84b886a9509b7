from hub.agents.payload import read_payload  # noqa: F401
from hub.clients.hooks import read_event as HookEvent  # noqa: F401
from hub.clients.registry import CLIENTS as MOMENTS  # noqa: F401
