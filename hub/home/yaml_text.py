"""YAML and front matter, read so that every scalar stays the text that was typed (`no`, `1.10`, `2031-02-03`)."""

import re
from typing import Any

import yaml

from hub.errors import Invalid

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_FRONT_MATTER = re.compile(
    r"\A\ufeff?\s*---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE
)
_MAX_DEPTH = 40


def split_front_matter(text: str) -> tuple[str | None, str]:
    """Return the front matter's YAML, or None if there is none, and the body."""
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else (None, text.removeprefix("\ufeff"))


def load_mapping(text: str) -> dict[str, Any]:
    """Read a YAML mapping of strings, lists and mappings. Raise Invalid with the cause and the line."""
    try:
        value = _build(text)
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or error
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise _broken(f"{problem}{where}") from None
    if value and not isinstance(value, dict):
        raise _broken("it must be `key: value` lines")
    return value or {}


def _build(text: str) -> Any:
    """Build the value from the parser's events.

    That is over twice as fast as `yaml.load`, and stops at the first alias or excess of depth.
    """
    collections: list[list[Any]] = [[]]
    for event in iter(_LOADER(text).get_event, None):
        kind = type(event)
        if kind is yaml.ScalarEvent:
            collections[-1].append(event.value)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            collections.append([])
            if len(collections) > _MAX_DEPTH + 1:
                raise _broken(f"it nests more than {_MAX_DEPTH} deep")
        elif kind is yaml.SequenceEndEvent:
            items = collections.pop()
            collections[-1].append(items)
        elif kind is yaml.MappingEndEvent:
            items = collections.pop()
            collections[-1].append(_mapping(items, event))
        elif kind is yaml.AliasEvent:
            raise _broken(f"the alias *{event.anchor} is not allowed; quote the value or write it out")
    if len(collections[0]) > 1:
        raise _broken("it holds more than one document")
    return collections[0][0] if collections[0] else None


def _mapping(keys_and_values: list[Any], end: Any) -> dict[str, Any]:
    try:
        return dict(zip(keys_and_values[::2], keys_and_values[1::2], strict=True))
    except TypeError:
        raise _broken(f"a key at line {end.start_mark.line + 1} is not text; quote it") from None


def _broken(problem: str) -> Invalid:
    return Invalid("broken_yaml", f"The YAML is not valid: {problem}.", "Mend the file; Chain leaves it as it is.")
