"""The API's description, and a page for it that needs no script and no network."""

from typing import Any

from litestar import Router
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin, OpenAPIRenderPlugin

from hub import __version__
from hub.server.rendering import WebRequest, render

_PROBLEM = {
    "type": "object",
    "required": ["error", "code"],
    "properties": {
        "error": {"type": "string", "description": "The cause and the remedy, for a person."},
        "code": {"type": "string", "description": "A stable name for scripts, in snake_case."},
        "remedy": {"type": "string", "description": "The remedy alone."},
    },
}
_FAILURES = {
    "4XX": "The request is wrong, or is refused as things stand.",
    "503": "The disk or the database failed; try again later.",
}


def openapi_config() -> OpenAPIConfig:
    return OpenAPIConfig(
        title="Chain",
        version=__version__,
        use_handler_docstrings=True,
        operation_id_creator=lambda handler, method, path: _function_name(handler.fn),
        openapi_router=Router("/schema", route_handlers=[], opt={"role": "agent"}, include_in_schema=False),
        render_plugins=[_ReferencePage(path="/"), _Document()],
    )


class _Document(JsonRenderPlugin):
    def render(self, request: WebRequest, openapi_schema: dict[str, Any]) -> bytes:
        _declare_errors(openapi_schema)
        _pin_vote_name(openapi_schema)
        return super().render(request, openapi_schema)


class _ReferencePage(OpenAPIRenderPlugin):
    def render(self, request: WebRequest, openapi_schema: dict[str, Any]) -> bytes:
        _declare_errors(openapi_schema)
        _pin_vote_name(openapi_schema)
        operations = []
        for path, item in openapi_schema["paths"].items():
            for method, operation in item.items():
                tags = operation.get("tags") or ["Other"]
                operations.append({"path": path, "method": method.upper(), "tag": tags[0], **operation})
        schemas = openapi_schema["components"]["schemas"]
        return render(request, "api.html", operations=operations, schemas=schemas).encode()


def _function_name(function: Any) -> str:
    """Return a handler's own name. Litestar wraps one that runs in a thread, and reports the wrapper's."""
    return str(getattr(function, "func", function).__name__)


def _pin_vote_name(document: dict[str, Any]) -> None:
    """Give the vote's reply its published name. Litestar names it after its module, because two classes are `Vote`."""
    published = "pipeline_curation_votes_Vote"
    schemas = document["components"]["schemas"]
    reply = document["paths"]["/api/learnings/{learning_id}/vote"]["post"]["responses"]["200"]
    reference = reply["content"]["application/json"]["schema"]
    derived = reference["$ref"].rpartition("/")[2]
    schemas[published] = schemas.pop(derived)
    reference["$ref"] = f"#/components/schemas/{published}"


def _declare_errors(document: dict[str, Any]) -> None:
    """Add the error replies to every route, since all fail in the same shape."""
    document["components"].setdefault("schemas", {})["Problem"] = _PROBLEM
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for item in document["paths"].values():
        for operation in item.values():
            operation["responses"].pop("400", None)
            for status, meaning in _FAILURES.items():
                operation["responses"][status] = {"description": meaning, "content": content}
