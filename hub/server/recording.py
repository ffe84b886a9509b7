"""A reply that is held back, to be looked at before it is sent, or sent more than once."""

from dataclasses import dataclass, field

from litestar.types import ASGIApp, Message, Receive, Scope, Send


@dataclass
class Recording:
    status: int = 500
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: bytes = b""

    async def play(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": list(self.headers)})
        await send({"type": "http.response.body", "body": self.body, "more_body": False})


async def record(app: ASGIApp, scope: Scope, receive: Receive) -> Recording:
    recording = Recording()

    async def keep(message: Message) -> None:
        if message["type"] == "http.response.start":
            recording.status = message["status"]
            recording.headers = list(message["headers"])
        elif message["type"] == "http.response.body":
            recording.body += message["body"]

    await app(scope, receive, keep)
    return recording
