"""Reading JSON Lines a record at a time, and taking values from records that may have any shape."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from hub.home.text import storable
from hub.transcripts.events import ToolCall

Record = dict[str, Any]

MAX_LINE_BYTES = 16 * 1024 * 1024
# Text that a client, a hook or an editor puts into a prompt.
_INJECTED_TAGS = (
    "hook_context|session_context|hook_prompt|system-reminder|user-prompt-submit-hook|environment_context"
    "|ide_selection|ide_opened_file|ide_diagnostics|task-notification|teammate-message|(?:skill|file)(?= name=)"
    "|local-command-[a-z]+|bash-(?:input|stdout|stderr)"
)
_INJECTED = re.compile(rf"<({_INJECTED_TAGS})(?:\s[^<>]{{0,2000}})?>.*?(?:</\1>|\Z)", re.DOTALL)
_NOT_TYPED = re.compile(
    r"<command-(?:name|message)>|<state_snapshot>|\A/[a-z][\w:-]*(?:\s|\Z)|\A\[Request interrupted|\A\[chain\]"
    r"|\AThis session is being continued from"
)


class Lines:
    """A file's records from a byte offset. `offset` follows the reading, and stops before an unfinished line."""

    def __init__(self, path: str, offset: int = 0, reached: Callable[[int], None] | None = None) -> None:
        self.path, self.offset, self.unreadable, self._reached = path, offset, 0, reached

    def __iter__(self) -> Iterator[Record]:
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            while line := file.readline(MAX_LINE_BYTES):
                record = _parsed(line) if len(line) < MAX_LINE_BYTES else None
                while len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                    line = file.readline(MAX_LINE_BYTES)
                if record is None and not line.endswith(b"\n"):
                    return
                before, self.offset = self.offset, file.tell()
                if self._reached and before >> 20 != self.offset >> 20:  # once a megabyte
                    self._reached(self.offset)
                if record is None:
                    self.unreadable += 1
                elif record:
                    yield record


def _parsed(line: bytes) -> Record | None:
    try:
        value = json.loads(line.decode("utf-8-sig").strip() or "{}")
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def part(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def parts(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def word(value: object) -> str:
    return value if isinstance(value, str) else ""


def label(value: object) -> str | None:
    """An id, a time or a path: short, and safe to store."""
    return storable(word(value)[:500]) or None


def text_of(content: object) -> str:
    """The text of a message whose content is a string or a list of blocks. The model's thoughts are left out."""
    if isinstance(content, str):
        return content
    blocks = (block for block in parts(content) if not block.get("thought"))
    return "\n".join(filter(None, (word(block.get("text")) for block in blocks)))


def typed_text(content: object) -> str:
    """What the person typed in a prompt. It is empty for a slash command and for a compaction's summary."""
    text = _INJECTED.sub("", text_of(content)).strip()
    return "" if _NOT_TYPED.search(text) else text


def tool_call(block: Record, arguments_key: str, at: str | None) -> ToolCall:
    return ToolCall(word(block.get("id")), word(block.get("name")), part(block.get(arguments_key)), at)
