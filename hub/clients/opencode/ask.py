"""OpenCode as a plain model."""

import json

from hub.clients.ask import Answer, Request
from hub.clients.values import Record, last_object, part, word

_AGENT = "chain-drafting"
_SETTINGS = {
    "agent": {_AGENT: {"mode": "primary", "prompt": "Do as the instructions say.", "permission": {"*": "deny"}}},
    "share": "disabled",
    "snapshot": False,
}


def command(request: Request) -> list[str]:
    (request.folder / "opencode.json").write_text(json.dumps(_SETTINGS), encoding="utf-8")
    # Without a title, it asks the model for one.
    words = ["opencode", "run", "--pure", f"--agent={_AGENT}", "--title=Chain"]
    if request.model:
        words.append(f"--model={request.model}")
    if request.thinking_level:
        words.append(f"--variant={request.thinking_level}")
    return [*words, "--format=json"]


def read_answer(output: str) -> Answer:
    """Return the text of the model's last step among OpenCode's events."""
    texts: list[str] = []
    is_cut_off = False
    for event in map(last_object, output.split("\n")):
        kind = event.get("type")
        if kind == "error":
            return Answer(error=_message(part(event.get("error"))))
        if kind == "step_start":
            texts = []
        elif kind == "text":
            texts.append(word(part(event.get("part")).get("text")))
        elif kind == "step_finish":
            is_cut_off = part(event.get("part")).get("reason") == "length"
    return Answer("\n".join(texts), is_cut_off=is_cut_off)


def _message(error: Record) -> str:
    details = part(error.get("data"))
    said = word(details.get("message")) or word(error.get("name"))
    return f"{details.get('statusCode', '')} {said}".strip()
