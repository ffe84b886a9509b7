"""One question to a model: what goes out is redacted, what comes back is checked, and a failure is remembered."""

import json
import os
from contextlib import suppress
from typing import Any

from hub.home import layout
from hub.home.clock import iso, now, parse_time
from hub.home.files import read_disposable, remove, write_json
from hub.home.paths import Home
from hub.home.text import shorten, storable
from hub.inbox.redact import redact
from hub.llm.answers import read_answer
from hub.llm.models import ClientRoute, Model, ModelFailed, Question, route_to

_REST_SECONDS = 120
_OF_ONE_QUESTION = ("bad_json", "too_long", "refused")  # failures that say nothing about the next question


def ask(
    home: Home,
    model: Model,
    instructions: str,
    material: dict[str, Any],
    schema: dict[str, Any],
    *,
    loose: bool = False,
    unchecked: tuple[str, ...] = (),
) -> dict[str, Any]:
    """Return the model's answer. It fits the schema, of whose properties only the first has to be there.

    With `loose`, only that property's own type is checked, and a bare array is taken for it: the caller checks the
    items, so that one bad item does not lose the others. Nor are the `unchecked` properties. Raises ModelFailed.
    """
    most_chars = 12_000 if _reads_transcripts(model) else 6000
    given = {name: value for name, value in material.items() if value != ""}
    question = Question(redact(instructions), _safe_json(given, most_chars), schema, _seconds(model))
    failure_file = layout.MODEL_FAILURE.path(home, model.job)
    try:
        answer = read_answer(_send(model, question), schema, loose=loose, unchecked=unchecked)
    except ModelFailed as failure:
        record = {
            "at": iso(),
            "model": _identity(model),
            "code": failure.code,
            "cause": failure.cause,
            "remedy": failure.remedy,
        }
        write_json(failure_file, record)
        raise
    remove(failure_file)
    return answer


def is_resting(home: Home, model: Model) -> bool:
    """Return whether it failed a moment ago, so that questions nobody asked for do not each wait for a time-out."""
    failure = last_failure(home, model)
    if not failure or failure.get("code") in _OF_ONE_QUESTION:
        return False
    moment = parse_time(str(failure.get("at")))
    return moment is not None and 0 <= now() - moment.timestamp() < _REST_SECONDS


def last_failure(home: Home, model: Model) -> dict[str, Any]:
    failure = read_disposable(layout.MODEL_FAILURE.path(home, model.job))
    return failure if failure.get("model") == _identity(model) else {}


def _identity(model: Model) -> str:
    return redact(f"{model.spec} {model.base_url or ''}".strip())


def _seconds(model: Model) -> float:
    with suppress(ValueError):
        given = float(os.environ.get("CHAIN_MODEL_TIMEOUT", ""))
        if 0 < given <= 86_400:
            return given
    thinks_long = model.thinking_level in ("high", "xhigh")
    if _reads_transcripts(model):
        return 600 if thinks_long else 300
    return 180 if thinks_long else 60


def _reads_transcripts(model: Model) -> bool:
    return model.job == "findLessons"


def _safe_json(value: Any, most_chars: int) -> str:
    """Write compact JSON with one list item to a line, in which every string is redacted and bounded."""
    if isinstance(value, dict):
        pairs = [f"{_safe_json(str(name), most_chars)}:{_safe_json(item, most_chars)}" for name, item in value.items()]
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list | tuple) and value:
        items = [_safe_json(item, most_chars) for item in value]
        return "[\n" + ",\n".join(items) + "\n]"
    if isinstance(value, str):
        value = shorten(redact(storable(value)), most_chars)
    return json.dumps(value, ensure_ascii=False)


def _send(model: Model, question: Question) -> str:
    route = route_to(model)
    if isinstance(route, ClientRoute):
        from hub.llm.clients import ask_client

        return ask_client(model, route, question)
    from hub.llm.endpoint import ask_endpoint

    return ask_endpoint(model, route, question)
