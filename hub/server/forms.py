"""A submitted HTML form."""

from typing import Any
from urllib.parse import parse_qs

from litestar import Request

from hub.home.text import storable


class Form:
    def __init__(self, fields: dict[str, list[str]]) -> None:
        self._fields = fields

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def all(self, name: str) -> list[str]:
        return [storable(value).replace("\r\n", "\n").strip() for value in self._fields.get(name, ())]

    def text(self, name: str) -> str:
        """Return the field's last value, or "". So a button or a checkbox overrides a hidden field before it."""
        values = self.all(name)
        return values[-1] if values else ""

    def verbatim(self, name: str) -> str:
        """Return the field's last value with the spaces around it."""
        return storable(self._fields.get(name, [""])[-1]).replace("\r\n", "\n")

    def pairs(self) -> list[tuple[str, str]]:
        return [(storable(name), storable(value)) for name, values in self._fields.items() for value in values]

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).split("\n") if line.strip()]


async def read_form(request: Request[Any, Any, Any]) -> Form:
    body = await request.body()
    return Form(parse_qs(body.decode(errors="replace"), keep_blank_values=True))
