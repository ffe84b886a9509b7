"""Takes the model's text out of a chat completion, wherever the server has put it."""

from typing import Any

from hub.clients.values import last_object, part
from hub.llm.complaints import too_long
from hub.llm.models import ModelFailed, cut_off

_THINKING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_MOST_CHARS_IN_A_TOKEN = 10  # on average; prose and code have about four


def completion_text(choice: dict[str, Any]) -> str:
    """Return the model's text. Raises ModelFailed if it refused, was cut off or wrote nothing."""
    message, finish = choice["message"], choice.get("finish_reason")
    content = message.get("content")
    refusal = _text(message.get("refusal")) or _parts(content, "refusal")
    if refusal or finish in ("content_filter", "refusal"):
        raise ModelFailed("refused", "The model declined to answer", "Try another model.", refusal)
    text = _text(content)
    if finish in ("length", "max_tokens", "model_length") and not last_object(text):
        raise cut_off()
    if text:
        return text
    thoughts = _thoughts(message)
    # A server that expects thoughts files the whole output under them. An answer is then their end.
    if thoughts.rstrip("`\n ").endswith(("}", "]")):
        return thoughts
    cause = "The model thought, but gave no answer" if thoughts else "The model's answer is empty"
    raise ModelFailed("bad_json", cause, "Try again, or try another model or thinking level.")


def check_all_was_read(reply: dict[str, Any], chars_sent: int) -> None:
    """Fail if the server dropped what did not fit in its context, which only its count of tokens shows."""
    tokens = part(reply.get("usage")).get("prompt_tokens")
    if isinstance(tokens, int) and 1000 <= tokens < chars_sent / _MOST_CHARS_IN_A_TOKEN:  # less is a placeholder
        raise too_long("The endpoint", f"it read {tokens:,} tokens of {chars_sent:,} characters")


def _thoughts(message: dict[str, Any]) -> str:
    for field in _THINKING_FIELDS:
        if text := _text(message.get(field)):
            return text
    return _parts(message.get("content"), "thinking")


def _text(content: object) -> str:
    if isinstance(content, str):
        return content.strip()
    return _parts(content, "text")


def _parts(content: object, kind: str) -> str:
    """Join the text of the parts of one kind, if `content` is a list of parts."""
    if not isinstance(content, list):
        return ""
    texts = []
    for item in content:
        block = {"text": item} if isinstance(item, str) else part(item)
        if str(block.get("type", "text")).removeprefix("output_") == kind:
            inner = block.get(kind) or block.get("text")
            texts.append(inner if isinstance(inner, str) else _parts(inner, "text"))
    return "".join(texts).strip()
