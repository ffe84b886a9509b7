"""Gemini CLI's chats. A message is written again each time that it changes, and the last copy counts."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator

from hub.clients.events import AgentText, Event, ToolResult, TranscriptHeader, UserTurn
from hub.clients.memory import ReaderState
from hub.clients.prompts import typed_text
from hub.clients.registry import CLIENTS
from hub.clients.values import Record, json_object, label, part, parts, text_of, tool_call, word
from hub.home.checkouts import ancestors
from hub.home.files import read_bytes

BOOKKEEPING_KEYS = ()
KINDS = frozenset(("user", "gemini", "info", "warning", "error", "header", "$set", "$patch", "$rewindTo"))
_GEMINI = CLIENTS["gemini"]
_UNSETTLED = 8  # how many recent messages may still be written again
_LONGEST_PATH = 1024
_PATH_ARGUMENTS = ("file_path", "absolute_path", "path", "dir_path", "directory")


def folders() -> list[str]:
    return [_GEMINI.path("tmp")]


def is_side_file(steps: list[str]) -> bool:
    """Tell `chats` from the logs, checkpoints and scratch files that a project's folder also has."""
    return "chats" not in steps


def session(record: Record, following: Iterable[Record], path: str) -> TranscriptHeader | None:
    if "sessionId" not in record or "type" in record:
        return None
    above = ancestors(os.path.dirname(path))[:3]
    cwd = _project_root(above) or _unhashed(word(record.get("projectHash")), following)
    is_nested = len(above) > 1 and os.path.basename(above[1]) == "chats"
    return TranscriptHeader(
        client="gemini",
        id=label(record["sessionId"]) or "",
        cwd=label(cwd),
        started=label(record.get("startTime")),
        subagent=record.get("kind") == "subagent" or is_nested,
    )


def kind_of(record: Record) -> str:
    """Return a message's type, or the key of an operation on earlier ones."""
    return word(record.get("type")) or ("header" if "sessionId" in record else next(iter(record), ""))


def events(records: Iterable[Record], session: TranscriptHeader, memory: ReaderState) -> Iterator[Event]:
    for message in _last_copies(records):
        at = label(message.get("timestamp"))
        content = message.get("content")
        if message["type"] == "user":
            # `displayContent` is the prompt before files and commands were expanded into it.
            is_result = any("functionResponse" in block for block in parts(content))
            text = "" if is_result else typed_text(message.get("displayContent") or content)
            if text:
                # No message id in the key: compaction repeats prompts under new ones.
                yield UserTurn(session.id, text, at)
            continue
        if text := text_of(content):
            yield AgentText(session.id, text, at)
        for call in parts(message.get("toolCalls")):
            yield tool_call(call, "args", at)
            if call.get("status") in ("success", "error", "cancelled"):
                yield _result(call)


def _project_root(folders: Iterable[str]) -> str:
    for folder in folders:
        if root := read_bytes(os.path.join(folder, ".project_root")):
            return os.fsdecode(root).strip()
    return ""


def _unhashed(project_hash: str, messages: Iterable[Record]) -> str:
    """Find the project's folder among likely ones. Older versions keep only its SHA-256."""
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
        yield from part(json_object(read_bytes(_GEMINI.path("projects.json"))).get("projects"))
        yield from json_object(read_bytes(_GEMINI.path("trustedFolders.json")))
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
    texts = []
    for block in parts(call.get("result")):
        response = part(part(block.get("functionResponse")).get("response"))
        texts.append(word(response.get("output")) or word(response.get("error")))
    output = "\n".join(texts)
    shown = re.sub(r"</?untrusted_context>|Process Group PGID: \d+", "", output)
    return ToolResult(word(call.get("id")), _outcome(call["status"], output), shown)


def _outcome(status: str, output: str) -> str:
    if status == "cancelled":
        return "refused"
    if output.startswith("Tool execution blocked"):
        return "blocked"
    # A command that fails is still a successful call.
    return "failed" if status == "error" or re.search(r"(?m)^Exit Code: [1-9]", output) else "ok"
