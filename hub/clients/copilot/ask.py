"""Copilot CLI as a plain model."""

from hub.clients.ask import Answer, Request
from hub.clients.values import json_object, part, word


def command(request: Request) -> list[str]:
    # An empty list would mean all tools, so it is given one that does not exist.
    words = ["copilot", "--available-tools=none", "--disable-builtin-mcps", "--disable-mcp-server=chain"]
    words += ["--no-custom-instructions", "--no-remote-export", "--no-auto-update"]
    if request.thinking_level:
        words.append(f"--reasoning-effort={request.thinking_level}")
    if request.model:
        words.append(f"--model={request.model}")
    return [*words, "--output-format=json"]


def read_answer(output: str) -> Answer:
    """Take the last message or error from its events, which come one to a line."""
    for event in map(json_object, reversed(output.split("\n"))):
        data = part(event.get("data"))
        if event.get("type") == "session.error":
            return Answer(error=word(data.get("message")))
        if event.get("type") == "assistant.message":
            return Answer(word(data.get("content")))
    return Answer()
