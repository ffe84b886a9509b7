"""Claude Code as a plain model."""

from hub.clients.ask import Request, in_envelope

read_answer = in_envelope


def command(request: Request) -> list[str]:
    words = ["claude", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
    if request.model:
        words.append(f"--model={request.model}")
    if level := request.thinking_level:
        words += ["--effort", "low" if level == "minimal" else level]
    return [*words, "--output-format", "json", "--json-schema", request.schema, "-p"]
