"""Cursor's command-line agent as a plain model."""

import json

from hub.clients.ask import Request, in_envelope

read_answer = in_envelope
_DENIED = ["Shell(*)", "Read(**)", "Read(/**)", "Write(**)", "Write(/**)", "WebFetch(*)", "Mcp(*:*)"]


def command(request: Request) -> list[str]:
    # No flag takes its tools away, and `ask` mode still reads files.
    settings = request.folder / ".cursor" / "cli.json"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text(json.dumps({"permissions": {"allow": [], "deny": _DENIED}}), encoding="utf-8")
    words = ["cursor-agent", "--print", "--mode=ask", "--trust"]
    if request.model:
        words.append(f"--model={request.model}")
    return [*words, "--output-format=json"]
