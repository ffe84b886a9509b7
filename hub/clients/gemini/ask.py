"""Gemini CLI as a plain model."""

from hub.clients.ask import Request, in_envelope

_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'

read_answer = in_envelope


def command(request: Request) -> list[str]:
    (request.folder / "deny.toml").write_text(_DENY_ALL, encoding="utf-8")
    words = ["gemini", "--skip-trust", "--policy", "deny.toml"]
    words += ["--allowed-mcp-server-names", "none", "-e", "none"]
    if request.model:
        words.append(f"--model={request.model}")
    return [*words, "-o", "json"]
