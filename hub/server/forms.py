"""A submitted HTML form."""

from typing import Any
from urllib.parse import parse_qs

from litestar import Request

from hub.home.text import storable
from hub.inbox.redact import redact

# The hidden fields that `ui.form` gives every form.
ONCE = "_once"  # tells this copy of the form from every other
PAGE = "_page"  # the address of the page that it is on
FORM_ID = "_form"
MARKS = (ONCE, PAGE, FORM_ID, "csrf_token")


class Form:
    def __init__(self, fields: dict[str, list[str]]) -> None:
        self._fields = fields

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def names(self) -> list[str]:
        return [name for name in self._fields if name not in MARKS]

    def as_typed(self, name: str) -> list[str]:
        return [storable(value).replace("\r\n", "\n") for value in self._fields.get(name, ())]

    def all(self, name: str) -> list[str]:
        return [value.strip() for value in self.as_typed(name)]

    def text(self, name: str) -> str:
        """Return the field's last value, or "". So a button or a checkbox overrides a hidden field before it."""
        values = self.all(name)
        return values[-1] if values else ""

    def verbatim(self, name: str) -> str:
        """Return the field's last value with the spaces around it."""
        values = self.as_typed(name)
        return values[-1] if values else ""

    def pairs(self) -> list[tuple[str, str]]:
        return [(storable(name), value) for name in self.names() for value in self.as_typed(name)]

    def sentences(self) -> list[str]:
        """Return the values that have several words, which a person would not want to type again."""
        return [redact(value.strip()) for _, value in self.pairs() if len(value.split()) > 1]

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).split("\n") if line.strip()]


def is_secret(value: str) -> bool:
    """Return whether a value is a key or a token, which no page repeats."""
    return len(value.split()) == 1 and redact(value) != value


async def read_form(request: Request[Any, Any, Any]) -> Form:
    """Read the form, and keep it with the request for the page that answers."""
    if "form" not in request.state:
        body = await request.body()
        request.state.form = Form(parse_qs(body.decode(errors="replace"), keep_blank_values=True))
    return sent_form(request)


def sent_form(request: Request[Any, Any, Any]) -> Form:
    form: Form = request.state.get("form", Form({}))
    return form
