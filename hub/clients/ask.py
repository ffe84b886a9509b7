"""Asking a client for one answer, as if it were a plain model. `hub.llm.clients` runs the command.

Each client's `ask` module has:

- `command(request)`: the command line, with tools, hooks and the saved session off. The prompt goes to stdin, since
  an argument is limited to 128 KiB and every user of the machine can read it;
- `read_answer(output)`: the `Answer` in what the command printed.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from hub.clients.values import Record, last_object

_ANSWER_FIELDS = ("structured_output", "result", "response")


@dataclass(frozen=True)
class Request:
    model: str | None
    thinking_level: str | None
    schema: str  # as JSON
    folder: Path  # the command runs here, and may be given files here


@dataclass(frozen=True)
class Answer:
    text: str = ""
    choice: Record | None = None  # in place of the text: a message in the form of a chat completion
    is_cut_off: bool = False
    error: str | None = None  # the model's own
    envelope: str = ""  # what the text came in, which may say why there is none


def in_envelope(output: str) -> Answer:
    """Take the answer out of a JSON envelope, which may report an error instead."""
    envelope = last_object(output)
    if envelope.get("is_error") or envelope.get("error"):
        return Answer(envelope=output)
    if envelope.get("stop_reason") == "max_tokens":
        return Answer(is_cut_off=True, envelope=output)
    values = [envelope[name] for name in _ANSWER_FIELDS if name in envelope]
    if not values:
        return Answer(output)
    value = next(filter(None, values), "")
    text = value if isinstance(value, str) else json.dumps(value)
    return Answer(text, envelope=output)
