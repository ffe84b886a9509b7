"""Asks an agent's command-line client for one answer, with its tools and Chain's hooks off."""

import json
import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from hub.clients.ask import Answer, Request
from hub.clients.registry import CLIENTS, DRAFTING_PREFIX
from hub.clients.values import last_object
from hub.llm.complaints import lasting_failure
from hub.llm.completions import completion_text
from hub.llm.models import ClientRoute, Model, ModelFailed, Question, cut_off

_MOST_BYTES = 8 * 1024 * 1024
_NO_LOGIN = r"(?i)\b40[13]\b|\blog ?in\b|\blogged in\b|\bsign in\b|authenticat|unauthori[sz]ed|api[ _-]key|auth method"
_RATE_LIMIT = r"(?i)\b429\b|rate.?limit|usage limit|quota"


def ask_client(model: Model, route: ClientRoute, question: Question) -> str:
    client = CLIENTS[route.client]
    asker = client.module("ask")
    # Clients read "@path" as a file to attach. Escaped, it is the same JSON.
    material = question.material.replace("@", "\\u0040")
    prompt = f"Instructions:\n{question.instructions}\n\nInput:\n{material}\n"
    with tempfile.TemporaryDirectory(prefix=DRAFTING_PREFIX, ignore_cleanup_errors=True) as name:
        request = Request(route.model, model.thinking_level, json.dumps(question.schema), Path(name))
        status, output, errors = _run(asker.command(request), prompt, request.folder, question.seconds)
    answer: Answer = asker.read_answer(output)
    if answer.error is not None:
        raise _failure(client.command, 0, answer.error)
    text = completion_text(answer.choice) if answer.choice else answer.text
    if status == 0 and answer.is_cut_off:
        raise cut_off()
    if status == 0 and text.strip():
        return text
    # A client may repeat the prompt, whose words must not be taken for its complaint.
    errors = errors.rpartition(material)[2]
    raise _failure(client.command, status, _complaint(answer.envelope or text, errors))


def _environment(folder: Path) -> dict[str, str]:
    environment = dict(os.environ)
    for client in CLIENTS.values():
        for variable in client.nesting_variables:
            environment.pop(variable, None)
    return environment | {"CHAIN_NO_HOOKS": "1", "PWD": str(folder), "NO_COLOR": "1"}


def _run(command: list[str], prompt: str, folder: Path, seconds: float) -> tuple[int, str, str]:
    # Files, not pipes: a helper that the client leaves running would hold a pipe open.
    """Run a command to its end, and return its status, output and errors. Nothing that it starts outlives it."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        given.write(prompt.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=_environment(folder),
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


def _complaint(output: str, errors: str) -> str:
    """Return the error in the client's envelope, or else the end of what it said."""
    envelope = last_object(output) or last_object(errors[errors.rfind("\n{") + 1 :])
    said = envelope.get("error") or envelope.get("result") or envelope.get("errors")
    if isinstance(said, dict):
        said = said.get("message")
    lines = (errors.strip() or output.strip()).split("\n")
    marked = [line for line in lines if line.startswith("ERROR:")]  # among warnings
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
