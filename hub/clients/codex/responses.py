"""Tool calls and their results as Codex exchanges them with the model: all that its older rollouts have."""

import re
import shlex
from collections.abc import Iterator

from hub.clients.events import Event, ToolCall, ToolResult
from hub.clients.values import Record, json_object, part, text_of, word

_SHELLS = ("shell", "container.exec", "shell_command", "exec_command")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?[0-9]{1,9})", re.MULTILINE)
_REFUSALS = ("exec command rejected by user", "patch rejected by user", "rejected by user", "aborted")
_FAILURES = ("failed in sandbox", "execution error", "apply_patch verification failed", "Script failed")


def response_events(item: Record, at: str | None) -> Iterator[Event]:
    kind = item.get("type")
    name = word(item.get("name"))
    call_id = word(item.get("call_id")) or word(item.get("id"))
    if kind == "function_call":
        arguments = json_object(item.get("arguments"))
        yield _shell_call(call_id, arguments, at) if name in _SHELLS else ToolCall(call_id, name, arguments, at)
    elif kind == "local_shell_call":
        yield _shell_call(call_id, part(item.get("action")), at)
    elif kind == "custom_tool_call":
        yield ToolCall(call_id, name, {"input": word(item.get("input"))}, at)
    elif kind in ("function_call_output", "custom_tool_call_output", "local_shell_call_output"):
        yield _result(call_id, item.get("output"))


def command_line(given: object) -> str:
    if not isinstance(given, list):
        return word(given)
    words = list(map(word, given))
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def _shell_call(call_id: str, arguments: Record, at: str | None) -> ToolCall:
    command = arguments.get("command") or arguments.get("cmd")
    if isinstance(command, list) and len(command) == 2 and command[0] in ("apply_patch", "applypatch"):
        return ToolCall(call_id, "apply_patch", {"input": word(command[1])}, at)
    workdir = word(arguments.get("workdir")) or word(arguments.get("working_directory"))
    return ToolCall(call_id, "shell", {"command": command_line(command), "workdir": workdir}, at)


def _result(call_id: str, given: object) -> ToolResult:
    """Read an output: JSON with an exit code, text under a heading that has one, or the reason why nothing ran."""
    text = text_of(part(given).get("content", given))
    structured = json_object(text)
    if "output" in structured and "metadata" in structured:
        outcome = "failed" if part(structured["metadata"]).get("exit_code") else "ok"
        return ToolResult(call_id, outcome, word(structured["output"]))
    heading, _, output = text.partition("\nOutput:\n")
    if text.startswith(_REFUSALS):
        return ToolResult(call_id, "refused", text)
    if text.startswith("Command blocked by"):
        return ToolResult(call_id, "blocked", text)
    if code := _EXIT_CODE.search(heading):
        return ToolResult(call_id, "failed" if int(code[1]) else "ok", output)
    return ToolResult(call_id, "failed" if text.startswith(_FAILURES) else "ok", text)
