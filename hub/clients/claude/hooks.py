"""Claude Code's hooks, whose protocol is the common one."""

from hub.clients.hooks import HookEvent, Payload


class Event(HookEvent):
    def __init__(self, client: str, payload: Payload) -> None:
        super().__init__(client, payload)
        self.can_ask = payload.get("permission_mode") != "bypassPermissions"
