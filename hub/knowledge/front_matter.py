"""Front matter as people and other tools really write it: read what can be read, and say what could not."""

import math
import re
from typing import Any

from hub.errors import Invalid
from hub.home.clock import iso, parse_time
from hub.home.text import one_line, storable
from hub.home.yaml_text import load_mapping

_TOP_LEVEL_KEY = re.compile(r"^(?=[A-Za-z_][\w -]*:)", re.MULTILINE)
_FIRST_ITEM = re.compile(r"(?:[ \t]*(?:#.*)?\n)*( *)-\s")
_MOST_KEYS_TO_SALVAGE = 200
_NOTHING = ("", "~", "null", "Null", "NULL")


class Fields:
    """One YAML mapping, whose keys match in any letter case. A value of the wrong shape is noted in `faults`."""

    def __init__(self, values: dict[str, Any], faults: list[str] | None = None) -> None:
        self.values = {key.strip().lower().replace("-", "_"): value for key, value in values.items()}
        self.faults = [] if faults is None else faults

    def text(self, *keys: str) -> str | None:
        """Return the value of the first of these keys that has one, on one line."""
        for key in keys:
            if key not in self.values:  # most keys are absent, and a reindex asks for some thirty of each note
                continue
            value = self.values[key]
            if isinstance(value, str):
                text = one_line(storable(value))
                if text not in _NOTHING:
                    return text
            elif value:
                self.faults.append(f"`{key}` must be text; quote it")
        return None

    def texts(self, key: str, *, commas: bool = False) -> tuple[str, ...]:
        """Return a list, of which a single value is the short form."""
        value = self.values.get(key)
        if not value:
            return ()
        if commas and isinstance(value, str):
            value = value.split(",")
        items = value if isinstance(value, list) else [value]
        texts = [storable(item).strip() for item in items if isinstance(item, str)]
        if len(texts) < len(items):
            self.faults.append(f"`{key}` must be a list of texts")
        return tuple({text: None for text in texts if text not in _NOTHING})

    def mapping(self, key: str) -> "Fields":
        value = self.values.get(key)
        if value and not isinstance(value, dict) and value not in _NOTHING:
            self.faults.append(f"`{key}` must hold `key: value` pairs")
        return Fields(value if isinstance(value, dict) else {}, self.faults)

    def records(self, key: str) -> list[Any]:
        """Return a list of mappings, of which a single one is the short form, without their keys that are null."""
        value = self.values.get(key)
        if not value or value in _NOTHING:
            return []
        items = value if isinstance(value, list) else [value]
        return [_without_nulls(item) for item in items]

    def number(self, key: str) -> float | None:
        text = self.text(key)
        number = as_number(text) if text else None
        if text and number is None:
            self.faults.append(f"`{key}` is {text!r}, which is not a number")
        return number

    def time(self, *keys: str) -> str | None:
        for key in keys:
            text = self.text(key) if key in self.values else None
            if text:
                if moment := parse_time(text[:100]):
                    return iso(moment)
                self.faults.append(f"`{key}` is {text!r}, which is not a clear date; write it as YYYY-MM-DD")
        return None

    def prose(self, *keys: str) -> str:
        """Return all the text under these keys, whatever its shape."""
        return "\n".join(_leaves([self.values[key] for key in keys if key in self.values]))

    def passages(self, *keys: str) -> dict[str, list[str]]:
        """Return the texts under each of these keys that has any, whatever their shape."""
        found = {key: _leaves(self.values[key]) for key in keys if key in self.values}
        return {key: texts for key, texts in found.items() if any(text not in _NOTHING for text in texts)}


def read_fields(yaml_text: str) -> tuple[Fields, bool]:
    """Return the fields, and whether the YAML was whole. Of broken YAML, each key that reads alone is kept."""
    try:
        return Fields(load_mapping(yaml_text)), True
    except Invalid as error:
        fault = error.cause.removesuffix(".").replace("The YAML", "its YAML", 1)
    values: dict[str, Any] = {}
    for entry in _TOP_LEVEL_KEY.split(yaml_text, _MOST_KEYS_TO_SALVAGE):
        try:
            values |= load_mapping(entry)
        except Invalid:
            first_line, _, rest = entry.partition("\n")
            key, _, value = first_line.partition(":")
            values[key] = value.strip().strip("\"'[]{}") or _salvaged_items(rest)
    return Fields(values, [fault]), False


def _salvaged_items(block: str) -> list[Any]:
    """Read each item of a broken block list by itself. An empty list keeps the place of one that does not read."""
    first = _FIRST_ITEM.match(block)
    if first is None:
        return []
    items = []
    for text in re.split(rf"^(?={first[1]}-\s)", block, maxsplit=_MOST_KEYS_TO_SALVAGE, flags=re.MULTILINE)[1:]:
        try:
            items += load_mapping(f"items:\n{text}")["items"]
        except Invalid:
            items.append([])
    return items


def _without_nulls(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return {key: value for key, value in item.items() if value not in _NOTHING}


def as_number(text: str) -> float | None:
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        return None
    if not math.isfinite(number):
        return None
    return number / 100 if text.endswith("%") else number


def _leaves(value: Any) -> list[str]:
    if isinstance(value, str):
        return [storable(value)]
    if isinstance(value, dict):  # an unquoted `- error: no such file` reads as a mapping
        return [f"{storable(key)}: {' '.join(_leaves(item))}" for key, item in value.items()]
    return [text for item in value for text in _leaves(item)]
