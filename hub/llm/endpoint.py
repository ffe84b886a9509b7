"""Asks an OpenAI-compatible endpoint."""

import json
import os
import time
from typing import Any

import httpx

from hub.inbox.redact import MASK
from hub.llm.models import EndpointRoute, Model, ModelFailed, Question, is_local

_MOST_BYTES = 1024 * 1024
_OPTIONAL = ("response_format", "reasoning_effort")


def ask_endpoint(model: Model, route: EndpointRoute, question: Question) -> str:
    body: dict[str, Any] = {
        "model": route.model,
        "messages": [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": json.dumps(question.material, ensure_ascii=False, indent=1)},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": question.schema},
        },
    } | ({"reasoning_effort": model.thinking_level} if model.thinking_level else {})
    key = os.environ.get(route.key_variable or "", "").strip()
    deadline = time.monotonic() + question.seconds
    while True:
        status, text = _post(model, route, key, body, deadline)
        optional = [name for name in _OPTIONAL if name in body]
        if status not in (400, 422) or not optional:
            break
        # Servers differ in what they accept, and the answer is checked here in any case.
        del body[next((name for name in optional if name in text), optional[0])]
    if status != 200:
        raise _refusal(model, route, status, text.replace(key, MASK) if key else text)
    try:
        content = json.loads(text)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        content = None
    if not isinstance(content, str):
        remedy = f"Check that {model.setting('baseUrl')} is an OpenAI-compatible address; most end in /v1."
        raise ModelFailed("bad_json", "The reply is not the JSON of a chat completion", remedy)
    return content


def _post(model: Model, route: EndpointRoute, key: str, body: dict[str, Any], deadline: float) -> tuple[int, str]:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    url, received = f"{route.url}/chat/completions", bytearray()
    try:
        with (
            httpx.Client(timeout=max(0.01, deadline - time.monotonic()), trust_env=not is_local(url)) as client,
            client.stream("POST", url, json=body, headers=headers) as reply,
        ):
            for chunk in reply.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:  # httpx times each read, which a trickle never exceeds
                    raise httpx.ReadTimeout("")
                if len(received) > _MOST_BYTES:
                    raise ModelFailed("bad_json", "The reply is over 1 MiB", "Try another model.")
    except httpx.TimeoutException:
        raise ModelFailed("timeout", "The request timed out", "Allow more seconds with CHAIN_MODEL_TIMEOUT.") from None
    except (httpx.LocalProtocolError, UnicodeError):  # their messages would quote the key
        raise ModelFailed("no_login", "The key cannot be sent in a header", f"Check {route.key_variable}.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        remedy = f"Check that it is running, and {model.setting('baseUrl')}."
        raise ModelFailed("unreachable", "The endpoint cannot be reached", remedy, str(error)) from None
    return reply.status_code, received.decode(errors="replace")


def _refusal(model: Model, route: EndpointRoute, status: int, text: str) -> ModelFailed:
    try:
        said = str(json.loads(text)["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        said = text
    if status in (401, 403):
        variable = route.key_variable or f"a variable, and name that in {model.setting('apiKeyEnv')}"
        return ModelFailed(
            "no_login", f"The endpoint wants a login ({status})", f"Put a valid key in {variable}.", said
        )
    if status == 429:
        return ModelFailed("rate_limited", "The endpoint's rate limit is reached (429)", "Try again later.", said)
    remedy = "Try again later." if status >= 500 else f"Check {model.setting('model')} and its baseUrl."
    return ModelFailed("model_error", f"The endpoint answered {status}", remedy, said)
