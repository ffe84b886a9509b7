"""Codex as a plain model."""

import tomllib
from pathlib import Path

from hub.clients.ask import Answer, Request
from hub.clients.registry import CLIENTS


def command(request: Request) -> list[str]:
    (request.folder / "schema.json").write_text(request.schema, encoding="utf-8")
    # Its patch and subagent tools have no switch, so the sandbox is what keeps it from writing.
    words = ["codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"]
    words += ["--disable=hooks", "--disable=shell_tool", "-c", 'web_search="disabled"']
    for server in _mcp_servers():
        words += ["-c", f"mcp_servers.{server}.enabled=false"]
    if request.thinking_level:
        words += ["-c", f'model_reasoning_effort="{request.thinking_level}"']
    if request.model:
        words.append(f"--model={request.model}")
    return [*words, "--output-schema", "schema.json", "-"]


def read_answer(output: str) -> Answer:
    return Answer(output)


def _mcp_servers() -> list[str]:
    """List the user's MCP servers. Codex has no switch for all, and refuses to turn off one that it does not have."""
    config = Path(CLIENTS["codex"].path("config.toml"))
    try:
        settings = tomllib.loads(config.read_text(encoding="utf-8-sig"))
        return list(settings.get("mcp_servers", {}))
    except (OSError, ValueError, TypeError):
        return []
