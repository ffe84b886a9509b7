"""What the API's routes share: JSON bodies, and paging."""

from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from litestar import Request
from litestar.params import QueryParameter

from hub.errors import Invalid
from hub.matching.scope_kinds import SCOPE_NAMES
from hub.pipeline.review.changes import Changes

Count = Annotated[int, QueryParameter(ge=0, le=2**31 - 1)]


class JsonRequest(Request[Any, Any, Any]):
    async def json(self) -> Any:
        try:
            body = await self.body()
            return msgspec.json.decode(body.decode("utf-8-sig"))  # `curl -d @file` sends a saved file's BOM
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Invalid("invalid_json", "The body is not valid JSON.", "Send one JSON object, in UTF-8.") from None


class Camel(msgspec.Struct, rename="camel", frozen=True):
    """A body whose fields are camelCase on the wire, as Chain Hub's are. Records keep their snake_case."""


class Narrowing(Camel, frozen=True, forbid_unknown_fields=True):
    """A body without which the route acts on everything. So a misspelt field is refused, not passed over."""


if TYPE_CHECKING:  # mypy cannot follow a base class that is made at run time

    class _Patterns(msgspec.Struct, frozen=True): ...
else:
    _Patterns = msgspec.defstruct("_Patterns", [(name, list[str] | None, None) for name in SCOPE_NAMES], frozen=True)


class Edit(_Patterns, frozen=True, forbid_unknown_fields=True):
    """A field that is left out stays as it is; an empty list clears it."""

    summary: str | None = None
    destination: str | None = None
    skill: str | None = None
    target: str | None = None
    repo: str | None = None
    global_file: str | None = None
    tags: list[str] | None = None
    check: list[dict[str, Any]] | None = None
    enforce: str | None = None
    priority: int | None = None

    def changes(self) -> Changes:
        return Changes.from_fields({name: getattr(self, name) for name in Edit.__struct_fields__})
