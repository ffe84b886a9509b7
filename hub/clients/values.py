"""Taking values from records that may have any shape."""

import json
from typing import Any

from hub.clients.events import ToolCall
from hub.home.text import storable

Record = dict[str, Any]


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


def json_object(value: object) -> Record:
    """The object in a JSON text, or an empty one."""
    try:
        return part(json.loads(value) if isinstance(value, str | bytes) else value)
    except (ValueError, RecursionError):
        return {}


def tool_call(block: Record, arguments_key: str, at: str | None) -> ToolCall:
    return ToolCall(word(block.get("id")), word(block.get("name")), part(block.get(arguments_key)), at)
