"""What the API's routes share: camelCase bodies, and paging."""

from typing import Annotated

import msgspec
from litestar.params import QueryParameter

from hub.pipeline.edit import Changes

Count = Annotated[int, QueryParameter(ge=0, le=2**31 - 1)]


class Camel(msgspec.Struct, rename="camel", frozen=True):
    """A body whose fields are camelCase on the wire, as Chain Hub's are. Records keep their snake_case."""


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A field that is left out stays as it is; an empty list clears it."""

    summary: str | None = None
    destination: str | None = None
    skill: str | None = None
    target: str | None = None
    repo: str | None = None
    global_file: str | None = None
    paths: list[str] | None = None
    commands: list[str] | None = None
    symbols: list[str] | None = None
    tags: list[str] | None = None
    enforce: str | None = None
    priority: int | None = None

    def changes(self) -> Changes:
        return Changes(**{name: getattr(self, name) for name in Edit.__struct_fields__})
