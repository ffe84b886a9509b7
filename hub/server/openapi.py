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
_PROPOSAL_FIELDS = {  # those whose names do not say enough
    "status": "`draft` is pending.",
    "digest": "Send it with a decision, which is refused if the proposal has changed since.",
    "diff_preview": "What applying it would write; once it is applied, what was written.",
    "options": "The ways to say yes, each with its `diff`. Send one's `id` and `digest` to the route `take`.",
    "found_by": "`agent`, `scan` or `model`; null if a person captured it.",
    "own_words": "The user's quote.",
    "unverified": "Only an agent says that the user typed `own_words`.",
    "grouped": "How many rows of `evidence` have `same_as`: other words that were taken for the same lesson.",
    "suggested_scope": "To accept it, PATCH that scope.",
    "suggests_everywhere": "To accept it, PATCH the `destination` `hub`.",
    "check": "A list of clauses. PATCH sets it, and `[]` removes it.",
    "check_proof": "How the check fared when it was tried.",
    "diff_with_check": "What approving it `withCheck` would write. Send `digest_with_check` as `digest` then.",
    "adopts": "The hand-written rule that it adopts, how often that was `broken`, and the clients it would `reach`.",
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
        _complete(openapi_schema)
        return super().render(request, openapi_schema)


class _ReferencePage(OpenAPIRenderPlugin):
    def render(self, request: WebRequest, openapi_schema: dict[str, Any]) -> bytes:
        _complete(openapi_schema)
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


def _complete(document: dict[str, Any]) -> None:
    """Add what Litestar cannot read from the handlers."""
    _declare_errors(document)
    _pin_vote_name(document)
    fields = document["components"]["schemas"]["ProposalView"]["properties"]
    for name, meaning in _PROPOSAL_FIELDS.items():
        fields[name]["description"] = meaning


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
