"""Asks an agent's command-line client for one answer, with its tools and Chain's hooks off."""

import json
import os
import re
import signal
import subprocess
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import IO

from hub.llm.complaints import lasting_failure
from hub.llm.completions import completion_text, json_object
from hub.llm.models import ClientRoute, Model, ModelFailed, Question, cut_off

_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_OUTER_SESSION = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "PI_SESSION_ID")
_MOST_BYTES = 8 * 1024 * 1024
_NO_LOGIN = r"(?i)\b40[13]\b|\blog ?in\b|\blogged in\b|\bsign in\b|authenticat|unauthori[sz]ed|api[ _-]key|auth method"
_RATE_LIMIT = r"(?i)\b429\b|rate.?limit|usage limit|quota"


def ask_client(model: Model, route: ClientRoute, question: Question) -> str:
    # Clients read "@path" as a file to attach. Escaped, it is the same JSON.
    material = question.material.replace("@", "\\u0040")
    prompt = f"Instructions:\n{question.instructions}\n\nInput:\n{material}\n"
    # Hooks and `scan` know the folder by its name, which holds even if the client clears the environment.
    with tempfile.TemporaryDirectory(prefix="chain-drafting-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        command = _command(route, model.thinking_level, json.dumps(question.schema), folder)
        status, output, errors = _run(command, prompt, folder, question.seconds)
    if route.client == "pi":
        output = _pi_answer(output)
    answer = _unwrapped(route.client, output) if status == 0 else None
    if answer is not None and answer.strip():
        return answer
    # Codex repeats the prompt, whose words must not be taken for its complaint.
    errors = errors.rpartition(material)[2]
    raise _failure(route.client, status, _complaint(output, errors))


def _command(route: ClientRoute, level: str | None, schema: str, folder: Path) -> list[str]:
    """The prompt goes to stdin: an argument is limited to 128 KiB, and every user of the machine can read it."""
    chosen = [f"--model={route.model}"] if route.model else []
    if route.client == "claude":
        effort = ["--effort", "low" if level == "minimal" else level] if level else []
        off = ["--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
        return ["claude", *off, *chosen, *effort, "--output-format", "json", "--json-schema", schema, "-p"]
    if route.client == "codex":
        (folder / "schema.json").write_text(schema, encoding="utf-8")
        settings = ['web_search="disabled"', *(f"mcp_servers.{server}.enabled=false" for server in _codex_servers())]
        settings += [f'model_reasoning_effort="{level}"'] if level else []
        off = ["--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", "--disable=hooks", "--disable=shell_tool"]
        flags = [word for setting in settings for word in ("-c", setting)]
        return ["codex", "exec", *off, *flags, *chosen, "--output-schema", "schema.json", "-"]
    if route.client == "gemini":
        (folder / "deny.toml").write_text(_DENY_ALL, encoding="utf-8")
        off = ["--skip-trust", "--policy", "deny.toml", "--allowed-mcp-server-names", "none", "-e", "none"]
        return ["gemini", *off, *chosen, "-o", "json"]
    off = ["--no-tools", "--no-extensions", "--no-mcp", "--no-skills", "--no-context-files", "--no-session"]
    chosen = ["--model", route.model] if route.model else []
    # In text mode, Pi says nothing at all when the context overflows.
    return ["pi", *off, *chosen, *(["--thinking", level] if level else []), "--mode", "json", "-p"]


def _codex_servers() -> list[str]:
    """Codex has no switch for all MCP servers, and refuses to turn off one that it does not have."""
    config = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        return list(tomllib.loads(config.read_text(encoding="utf-8-sig")).get("mcp_servers", {}))
    except (OSError, ValueError, TypeError):
        return []


def _run(command: list[str], prompt: str, folder: Path, seconds: float) -> tuple[int, str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _OUTER_SESSION}
    environment |= {"CHAIN_NO_HOOKS": "1", "PWD": str(folder), "NO_COLOR": "1"}
    # Files, not pipes: a helper that the client leaves running would hold a pipe open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        given.write(prompt.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=given,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise ModelFailed("not_installed", f"`{command[0]}` did not start", "Reinstall it.", str(error)) from None
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            remedy = "Allow more seconds with CHAIN_MODEL_TIMEOUT."
            raise ModelFailed("timeout", f"`{command[0]}` timed out after {seconds:g} seconds", remedy) from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return status, _end_of(output), _end_of(errors)


def _end_of(file: IO[bytes]) -> str:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - _MOST_BYTES))
    return file.read().decode(errors="replace")


def _pi_answer(output: str) -> str:
    """The text of the model's last message among Pi's events. Raises ModelFailed if that message is an error."""
    events = [json_object(line) for line in output.split("\n")]
    if not any("type" in event for event in events):
        return output
    for event in reversed(events):
        message = event.get("message")
        if event.get("type") != "message_end" or not isinstance(message, dict) or message.get("role") != "assistant":
            continue
        if message.get("stopReason") in ("error", "aborted"):
            raise _failure("pi", 0, str(message.get("errorMessage", "")))
        return completion_text({"message": message, "finish_reason": message.get("stopReason")})
    return ""


def _unwrapped(client: str, output: str) -> str | None:
    """Claude and Gemini put the answer in an envelope, which may report an error instead."""
    if client not in ("claude", "gemini"):
        return output
    envelope = json_object(output)
    if not envelope:
        return output
    if envelope.get("is_error") or envelope.get("error"):
        return None
    if envelope.get("stop_reason") == "max_tokens":
        raise cut_off()
    fields = [name for name in ("structured_output", "result", "response") if name in envelope]
    if not fields:
        return output
    answer = next((envelope[name] for name in fields if envelope[name]), "")
    return answer if isinstance(answer, str) else json.dumps(answer)


def _complaint(output: str, errors: str) -> str:
    """The error in the client's envelope, or else the end of what it said."""
    envelope = json_object(output) or json_object(errors[errors.rfind("\n{") + 1 :])
    said = envelope.get("error") or envelope.get("result") or envelope.get("errors")
    if isinstance(said, dict):
        said = said.get("message")
    lines = (errors.strip() or output.strip()).split("\n")
    marked = [line for line in lines if line.startswith("ERROR:")]  # Codex's, among its warnings
    return str(said or " ".join(marked[-1:] or lines[-6:]))


def _failure(client: str, status: int, said: str) -> ModelFailed:
    if failure := lasting_failure(f"`{client}`", said, said):
        return failure
    if re.search(_RATE_LIMIT, said):
        return ModelFailed("rate_limited", f"`{client}` has reached a rate limit", "Try again later.", said)
    if re.search(_NO_LOGIN, said):
        return ModelFailed("no_login", f"`{client}` has no login", f"Run `{client}` and log in.", said)
    cause = f"`{client}` exited with {status}" if status else f"`{client}` gave no answer"
    return ModelFailed("model_error", cause, f"Check that `{client}` works by itself, and is up to date.", said)
