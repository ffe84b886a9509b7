"""Gemini CLI's chats. A message is written again each time that it changes, and the last copy counts."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator

from hub.clients.events import AgentText, Event, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import typed_text
from hub.clients.values import Record, json_object, label, part, parts, text_of, tool_call, word
from hub.home.checkouts import ancestors
from hub.home.files import read_bytes

_UNSETTLED = 8  # how many recent messages may still be written again
_LONGEST_PATH = 1024
_PATH_ARGUMENTS = ("file_path", "absolute_path", "path", "dir_path", "directory")


def folders() -> list[str]:
    return [os.path.join(_home(), "tmp")]


def is_side_file(steps: list[str]) -> bool:
    """Beside `chats`, a project's folder has logs, checkpoints and the agent's scratch files."""
    return "chats" not in steps


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    if "sessionId" not in record or "type" in record:
        return None
    above = ancestors(os.path.dirname(path))[:3]
    roots = (read_bytes(os.path.join(folder, ".project_root")) for folder in above)
    cwd = os.fsdecode(next(filter(None, roots), b"")).strip() or _unhashed(word(record.get("projectHash")), following)
    subagent = record.get("kind") == "subagent" or "chats" in map(os.path.basename, above[1:2])
    return TranscriptHeader(
        "gemini", label(record["sessionId"]) or "", label(cwd), label(record.get("startTime")), subagent
    )


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    for message in _last_copies(records):
        at, content = label(message.get("timestamp")), message.get("content")
        if message["type"] == "user":
            # `displayContent` is the prompt before files and commands were expanded into it.
            is_result = any("functionResponse" in block for block in parts(content))
            if not is_result and (text := typed_text(message.get("displayContent") or content)):
                # No message id in the key: compaction repeats prompts under new ones.
                yield UserTurn(session.id, text, at)
            continue
        if text := text_of(content):
            yield AgentText(session.id, text, at)
        for call in parts(message.get("toolCalls")):
            yield tool_call(call, "args", at)
            if call.get("status") in ("success", "error", "cancelled"):
                yield _result(call)


def _home() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


def _unhashed(project_hash: str, messages: Iterable[Record]) -> str:
    """Older versions keep only the SHA-256 of the project's folder, against which likely folders can be checked."""
    if not project_hash:
        return ""
    for path in _likely_paths(messages):
        if not os.path.isabs(path) or len(path) > _LONGEST_PATH:
            continue
        for folder in ancestors(path):
            if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
                return folder
    return ""


def _likely_paths(messages: Iterable[Record]) -> Iterator[str]:
    for message in messages:
        for call in parts(message.get("toolCalls")):
            yield from (word(part(call.get("args")).get(name)) for name in _PATH_ARGUMENTS)
    try:
        yield from part(json_object(read_bytes(os.path.join(_home(), "projects.json"))).get("projects"))
        yield from json_object(read_bytes(os.path.join(_home(), "trustedFolders.json")))
        yield os.getcwd()
    except OSError:
        return  # the session can be read without its folder


def _last_copies(records: Iterable[Record]) -> Iterator[Record]:
    recent: dict[str, Record] = {}
    for number, record in enumerate(records):
        if record.get("type") in ("user", "gemini"):
            recent[word(record.get("id")) or str(number)] = record
            if len(recent) > _UNSETTLED:
                yield recent.pop(next(iter(recent)))
    yield from recent.values()


def _result(call: Record) -> ToolResult:
    responses = [part(part(block.get("functionResponse")).get("response")) for block in parts(call.get("result"))]
    output = "\n".join(word(response.get("output")) or word(response.get("error")) for response in responses)
    if call["status"] == "cancelled":
        outcome = "refused"
    elif output.startswith("Tool execution blocked"):
        outcome = "blocked"
    else:  # a command that fails is still a successful call
        outcome = "failed" if call["status"] == "error" or re.search(r"(?m)^Exit Code: [1-9]", output) else "ok"
    return ToolResult(
        word(call.get("id")), outcome, re.sub(r"</?untrusted_context>|Process Group PGID: \d+", "", output)
    )
