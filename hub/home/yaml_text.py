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
    """The front matter's YAML, or None if there is none, and the body."""
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else (None, text.removeprefix("\ufeff"))


def load_mapping(text: str) -> dict[str, Any]:
    """A YAML mapping of strings, lists and mappings. Raises Invalid, with the cause and the line."""
    try:
        if "*" in text or text.count("[") + text.count("{") + text.count("- ") > 200:
            _refuse_bombs(text)
        value = yaml.load(text, Loader=_LOADER)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise _broken(
            f"{getattr(error, 'problem', None) or error}{f' at line {mark.line + 1}' if mark else ''}"
        ) from None
    if value and not isinstance(value, dict):
        raise _broken("it must be `key: value` lines")
    return value or {}


def _refuse_bombs(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise _broken(f"the alias *{event.anchor} is not allowed; quote the value or write it out")
        if depth > _MAX_DEPTH:
            raise _broken(f"it nests more than {_MAX_DEPTH} deep")


def _broken(problem: str) -> Invalid:
    return Invalid("broken_yaml", f"The YAML is not valid: {problem}.", "Mend the file; Chain leaves it as it is.")
