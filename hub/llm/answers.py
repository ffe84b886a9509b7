"""Finds the JSON in what a model wrote, and checks it against the schema."""

import json
import re
from typing import Any

from hub.llm.models import ModelFailed, cut_off

_REMEDY = "Try again, or try a larger model."
# Where JSON, or an attempt at it, starts. Brackets in prose, as in "{hm}" or "turn [3]", do not match.
_OPENING = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|\Z)|\[\s*(?:["'{\[\]]|\Z)""")


def read_answer(text: str, schema: dict[str, Any], *, loose: bool, unchecked: tuple[str, ...] = ()) -> dict[str, Any]:
    """Return the schema's properties that the answer has. Raises ModelFailed if it lacks the first, or does not fit."""
    import jsonschema

    first = schema["required"][0]
    values = _outermost_values(_without_thoughts(text), loose)
    found = _chosen(values, first, loose)
    answer = {}
    for name in schema["properties"]:
        value = found.get(name)
        if value is not None:
            answer[name] = value.strip() if isinstance(value, str) else value
    if loose:
        schema = {"properties": {first: {"type": schema["properties"][first]["type"]}}}
    validator = jsonschema.Draft202012Validator(schema | {"required": [first]})
    checked = {name: value for name, value in answer.items() if name not in unchecked}
    error = next(validator.iter_errors(checked), None)
    if error:
        problem = error.message if error.validator == "required" else f"{error.json_path} breaks `{error.validator}`"
        raise ModelFailed("bad_json", "The answer's JSON does not fit the schema", _REMEDY, problem)
    return answer


def _without_thoughts(text: str) -> str:
    text = text.lstrip("\ufeff").strip()
    if text.startswith("<think>"):
        _, closed, answer = text.partition("</think>")
        if not closed:
            raise cut_off()
        return answer.strip()
    # Some templates open the thoughts for the model. A tag that is quoted in a JSON string does not match.
    return re.split(r'</think>(?=\s*\n|\s*\{")', text, maxsplit=1)[-1].strip()


def _outermost_values(text: str, loose: bool) -> list[Any]:
    """Find the objects and arrays between the prose and code fences of a model that is not held to a schema.

    One that is broken fails the whole answer: looking further would take a part of it for the whole.
    """
    decoder = json.JSONDecoder(strict=False)
    values = []
    position = 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:
            if loose and _ends_early(error):
                raise cut_off() from None
            raise ModelFailed("bad_json", "The answer is not valid JSON", _REMEDY) from None
        values.append(value)
    if loose and values == [[]] and not re.fullmatch(r"(?:```\w*)?\s*\[\s*\]\s*(?:```)?", text):
        return []  # "- [ ] check the build" is no empty list
    return values


def _ends_early(error: Exception) -> bool:
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated string") or re.fullmatch(r"[\w.-]*", error.doc[error.pos :]) is not None


def _chosen(values: list[Any], first: str, loose: bool) -> dict[str, Any]:
    """Pick the fullest object that has the first property: a model may also repeat the shape that it was shown."""
    objects = [value for value in values if isinstance(value, dict)]
    if objects:
        return max(objects, key=lambda value: (first in value, len(str(value))))
    if loose and len(values) == 1:
        return {first: values[0]}
    raise ModelFailed("bad_json", "The answer is not valid JSON", _REMEDY)
