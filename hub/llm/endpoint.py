"""Asks an OpenAI-compatible endpoint."""

import math
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from hub.clients.values import last_object, part
from hub.home.clock import now
from hub.inbox.redact import MASK
from hub.llm.complaints import lasting_failure, no_credit, too_long
from hub.llm.completions import check_all_was_read, completion_text
from hub.llm.models import EndpointRoute, Model, ModelFailed, Question, is_local

_MOST_BYTES = 1024 * 1024
_OPTIONAL = ("response_format", "reasoning_effort")


@dataclass(frozen=True)
class _Reply:
    status: int
    text: str
    retry_after: float | None


def ask_endpoint(model: Model, route: EndpointRoute, question: Question) -> str:
    body = _request_body(model, route, question)
    key = os.environ.get(route.key_variable or "", "").strip()
    deadline = time.monotonic() + question.seconds
    while True:
        reply = _post(model, route, key, body, deadline)
        if reply.status == 200:
            return _answer(model, route, key, reply, question)
        failure = _failure(model, route, key, reply)
        optional = [name for name in _OPTIONAL if name in body]
        if reply.status not in (400, 422) or failure.code != "model_error" or not optional:
            raise failure
        # Servers differ in what they accept, and the answer is checked here in any case.
        blamed = [name for name in optional if name in reply.text]
        del body[(blamed or optional)[0]]


def _request_body(model: Model, route: EndpointRoute, question: Question) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": route.model,
        "messages": [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.material},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": question.schema},
        },
    }
    if model.thinking_level:
        body["reasoning_effort"] = model.thinking_level
    return body


def _answer(model: Model, route: EndpointRoute, key: str, reply: _Reply, question: Question) -> str:
    completion = last_object(reply.text)
    if _error_in(completion):
        raise _failure(model, route, key, reply)
    choice = _first_choice(completion)
    if not isinstance(choice.get("message"), dict):
        remedy = f"Check that {model.setting('baseUrl')} is an OpenAI-compatible address; most end in /v1."
        raise ModelFailed("bad_json", "The reply is not the JSON of a chat completion", remedy)
    check_all_was_read(completion, len(question.instructions) + len(question.material))
    return completion_text(choice)


def _first_choice(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    return part(choices[0]) if isinstance(choices, list) and choices else {}


def _error_in(completion: dict[str, Any]) -> dict[str, Any]:
    """Return the error in a reply's body. A gateway sends its 200 before it has heard from the provider."""
    error = completion.get("error") or _first_choice(completion).get("error")
    if not error:
        return completion if completion.get("object") == "error" else {}
    return error if isinstance(error, dict) else {"message": error}


def _post(model: Model, route: EndpointRoute, key: str, body: dict[str, Any], deadline: float) -> _Reply:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    url = f"{route.url}/chat/completions"
    seconds_left = max(0.01, deadline - time.monotonic())
    try:
        with (
            httpx.Client(timeout=seconds_left, trust_env=not is_local(url)) as client,
            client.stream("POST", url, json=body, headers=headers) as reply,
        ):
            text = _read_reply(reply, deadline)
    except httpx.TimeoutException:
        raise ModelFailed("timeout", "The request timed out", "Allow more seconds with CHAIN_MODEL_TIMEOUT.") from None
    except (httpx.LocalProtocolError, UnicodeError):  # their messages would quote the key
        raise ModelFailed("no_login", "The key cannot be sent in a header", f"Check {route.key_variable}.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        remedy = f"Check that it is running, and {model.setting('baseUrl')}."
        raise ModelFailed("unreachable", "The endpoint cannot be reached", remedy, str(error)) from None
    wait = _seconds_to_wait(reply.headers.get("Retry-After", ""))
    return _Reply(reply.status_code, text, wait)


def _read_reply(reply: httpx.Response, deadline: float) -> str:
    received = bytearray()
    for chunk in reply.iter_bytes():
        received += chunk
        if time.monotonic() > deadline:  # httpx times each read, which a trickle never exceeds
            raise httpx.ReadTimeout("")
        if len(received) > _MOST_BYTES:
            raise ModelFailed("bad_json", "The reply is over 1 MiB", "Try another model.")
    return received.decode(errors="replace")


def _seconds_to_wait(header: str) -> float | None:
    """Read a Retry-After header, which holds seconds or a date."""
    with suppress(ValueError):
        seconds = float(header)
        return max(0.0, seconds) if math.isfinite(seconds) else None
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - now())
    return None


def _failure(model: Model, route: EndpointRoute, key: str, reply: _Reply) -> ModelFailed:
    error = _error_in(last_object(reply.text))
    said = str(error.get("message") or reply.text)
    if key:
        said = said.replace(key, MASK)
    status = reply.status
    if status == 200 and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
        status = int(error["code"])
    if status == 402:
        return no_credit("The endpoint", said)
    if status == 413:
        return too_long("The endpoint", said)
    failure = lasting_failure("The endpoint", reply.text, said) or _by_status(model, route, status, said)
    if status in (429, 503, 529):
        failure.retry_after = reply.retry_after
    return failure


def _by_status(model: Model, route: EndpointRoute, status: int, said: str) -> ModelFailed:
    if status in (401, 403):
        variable = route.key_variable or f"a variable, and name that in {model.setting('apiKeyEnv')}"
        remedy = f"Put a valid key in {variable}."
        return ModelFailed("no_login", f"The endpoint wants a login ({status})", remedy, said)
    if status == 429 or (status == 200 and re.search("(?i)rate.?limit", said)):
        return ModelFailed("rate_limited", "The endpoint's rate limit is reached (429)", "Try again later.", said)
    if status == 200:
        return ModelFailed("model_error", "The endpoint reported an error", "Try again later.", said)
    remedy = "Try again later." if status >= 500 else f"Check {model.setting('model')} and {model.setting('baseUrl')}."
    return ModelFailed("model_error", f"The endpoint answered {status}", remedy, said)
