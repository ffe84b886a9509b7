"""One question to a model: what goes out is redacted, what comes back is checked, and a failure is remembered."""

import json
import os
import re
from contextlib import suppress
from typing import Any

from hub.errors import HubError
from hub.home.clock import iso, now, parse_time
from hub.home.files import read_json, remove, write_json
from hub.home.paths import Home
from hub.home.text import shorten, storable
from hub.inbox.redact import redact
from hub.llm.models import ClientRoute, Model, ModelFailed, Question, route_to

_REST_SECONDS = 120
_MOST_CHARS = 6000  # of any one text


def ask(
    home: Home, model: Model, instructions: str, material: dict[str, str], schema: dict[str, Any]
) -> dict[str, Any]:
    """The model's answer. It fits the schema, of whose properties only the first has to be there."""
    clean = {name: shorten(redact(storable(text)), _MOST_CHARS) for name, text in material.items() if text}
    question = Question(redact(instructions), clean, schema, _seconds(model))
    try:
        route = route_to(model)
        if isinstance(route, ClientRoute):
            from hub.llm.clients import ask_client

            answer = _checked(ask_client(model, route, question), schema)
        else:
            from hub.llm.endpoint import ask_endpoint

            answer = _checked(ask_endpoint(model, route, question), schema)
    except ModelFailed as failure:
        record = {"at": iso(), "model": _identity(model), "code": failure.code}
        write_json(_failure_file(home, model), record | {"cause": failure.cause, "remedy": failure.remedy})
        raise
    remove(_failure_file(home, model))
    return answer


def is_resting(home: Home, model: Model) -> bool:
    """Whether it failed a moment ago. Questions that nobody asked for should not each wait for the same time-out."""
    failure = last_failure(home, model)
    moment = parse_time(str(failure.get("at"))) if failure and failure.get("code") != "bad_json" else None
    return moment is not None and 0 <= now() - moment.timestamp() < _REST_SECONDS


def last_failure(home: Home, model: Model) -> dict[str, Any]:
    with suppress(HubError):
        failure: dict[str, Any] = read_json(_failure_file(home, model), {})
        return failure if failure.get("model") == _identity(model) else {}
    return {}


def _identity(model: Model) -> str:
    return redact(f"{model.spec} {model.base_url or ''}".strip())


def _failure_file(home: Home, model: Model) -> str:
    return os.path.join(home.state, f"{model.job}-failure.json")


def _seconds(model: Model) -> float:
    with suppress(ValueError):
        if 0 < (given := float(os.environ.get("CHAIN_MODEL_TIMEOUT", ""))) <= 86_400:
            return given
    return 180 if model.thinking_level in ("high", "xhigh") else 60


def _checked(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    import jsonschema

    remedy = "Try again, or try a larger model."
    # Models that are not held to a schema add thoughts, prose and code fences around the object.
    text = text.rpartition("</think>")[2]
    answer = next(filter(None, (_object_at(text, brace.start()) for brace in list(re.finditer("{", text))[:20])), None)
    if answer is None:
        raise ModelFailed("bad_json", "The answer is not valid JSON", remedy)
    known = ((name, answer[name]) for name in schema["properties"] if answer.get(name) is not None)
    answer = {name: value.strip() if isinstance(value, str) else value for name, value in known}
    lenient = schema | {"required": schema["required"][:1]}
    if error := next(jsonschema.Draft202012Validator(lenient).iter_errors(answer), None):
        problem = error.message if error.validator == "required" else f"{error.json_path} breaks `{error.validator}`"
        raise ModelFailed("bad_json", "The answer's JSON does not fit the schema", remedy, problem)
    return answer


def _object_at(text: str, start: int) -> dict[str, Any] | None:
    try:
        return dict(json.JSONDecoder(strict=False).raw_decode(text, start)[0])
    except (ValueError, RecursionError):
        return None
