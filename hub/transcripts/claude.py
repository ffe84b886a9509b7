"""Claude Code's transcripts."""

import os
import re
from collections.abc import Iterable, Iterator

from hub.transcripts.events import AgentText, Event, Session, ToolResult, UserTurn
from hub.transcripts.records import Record, label, part, parts, text_of, tool_call, typed_text, word

_NOT_A_PROMPT = ("isMeta", "isCompactSummary", "isSidechain", "toolUseResult")
_MARKS_PROMPTS_SINCE = [2, 1, 358]  # the oldest version known to write `promptSource`


def folder() -> str:
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "projects")


def session(record: Record, path: str) -> Session | None:
    if "sessionId" not in record or not ("cwd" in record or record.get("type") in ("user", "assistant")):
        return None
    subagent = os.path.basename(os.path.dirname(path)) == "subagents"
    session_id = label(record["sessionId"]) or ""
    return Session("claude", session_id, label(record.get("cwd")), label(record.get("timestamp")), subagent)


def events(records: Iterable[Record], session: Session) -> Iterator[Event]:
    for record in records:
        kind, content = record.get("type"), part(record.get("message")).get("content")
        if kind not in ("assistant", "user"):
            continue
        at = label(record.get("timestamp"))
        key = word(record.get("uuid")) or f"{session.id} {at}"
        if kind == "assistant":
            if text := text_of(content):
                yield AgentText(key, text, at)
            calls = (block for block in parts(content) if block.get("type") == "tool_use")
            yield from (tool_call(call, "input", at) for call in calls)
        elif results := [block for block in parts(content) if block.get("type") == "tool_result"]:
            denial = record.get("toolDenialKind")
            not_run = "refused" if denial == "user-rejected" else "blocked" if denial else None
            for result in results:
                outcome = not_run or ("failed" if result.get("is_error") else "ok")
                yield ToolResult(word(result.get("tool_use_id")), outcome, text_of(result.get("content")))
            if not_run == "refused" and (text := word(record.get("userFeedback")).strip()):
                yield UserTurn(key, text, at, in_dialog=True)
        elif _is_prompt(record) and (text := typed_text(content)):
            yield UserTurn(key, text, at)


def _is_prompt(record: Record) -> bool:
    if any(map(record.get, _NOT_A_PROMPT)):
        return False
    if origin := part(record.get("origin")).get("kind"):
        return origin == "human" or record.get("promptSource") == "sdk" == origin
    if "promptSource" in record:
        return record["promptSource"] in ("typed", "sdk")
    version = [int(number) for number in re.findall(r"[0-9]{1,6}", word(record.get("version")))]
    return [] < version < _MARKS_PROMPTS_SINCE
