"""Taking values from records that may have any shape."""

import json
from typing import Any

from hub.clients.events import ToolCall
from hub.home.text import storable

Record = dict[str, Any]


def part(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def parts(value: object) -> list[Record]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def word(value: object) -> str:
    return value if isinstance(value, str) else ""


def label(value: object) -> str | None:
    """Return an id, a time or a path in a form that is short and safe to store."""
    return storable(word(value)[:500]) or None


def text_of(content: object) -> str:
    """Return the text of a message, which is a string or a list of blocks. The model's thoughts are left out."""
    if isinstance(content, str):
        return content
    texts = [word(block.get("text")) for block in parts(content) if not block.get("thought")]
    return "\n".join(filter(None, texts))


def json_object(value: object) -> Record:
    """Return the object in a JSON text, or an empty one."""
    try:
        return part(json.loads(value) if isinstance(value, str | bytes) else value)
    except (ValueError, RecursionError):
        return {}


def last_object(text: str) -> Record:
    """Return the object that a JSON text is, or that ends the list that it is; else an empty one.

    Google's errors come in a list, and so does Claude Code's output with `verbose` in its settings.
    """
    try:
        value = json.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return part(value[-1] if isinstance(value, list) and value else value)


def tool_call(block: Record, arguments_key: str, at: str | None) -> ToolCall:
    return ToolCall(word(block.get("id")), word(block.get("name")), part(block.get(arguments_key)), at)
