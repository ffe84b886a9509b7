"""Edits to a JSON file that leave every other byte alone: layout, line ends, escapes and comments."""

import json
import re
from dataclasses import dataclass
from typing import Any

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[{][ \t\r\n]*,|,(?=[ \t\r\n]*[\]}])', re.DOTALL)
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_SPACE = " \t\r\n"
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class _Item:
    key: str | int
    start: int  # of the key, in an object
    value_start: int
    end: int


class JsonText:
    """A JSON `text` and the `value` that always mirrors it. Raises json.JSONDecodeError if it does not parse."""

    def __init__(self, text: str, *, comments: bool = False, trailing_commas: bool = False) -> None:
        self._comments = comments
        self._trailing_commas = trailing_commas
        self._eol = "\r\n" if "\r\n" in text else "\n"
        self._load(text)
        indented = re.search(r'\n([ \t]+)"', self._plain)
        self._step = indented[1] if indented else "  "

    def get(self, keys: Keys) -> Any:
        value = self.value
        try:
            for key in keys:
                value = value[key]
        except (KeyError, IndexError, TypeError):
            return None
        return value

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, making the objects above it if need be."""
        if self.get(keys) == value:
            return
        if self.get(keys[:-1]) is None:
            self.put(keys[:-1], {keys[-1]: value})
        elif item := self._find(keys):
            rendered = self._render(value, self._indent_at(item.start))
            self._splice((item.value_start, item.end, rendered))
        else:
            self._add(keys[:-1], f"{json.dumps(keys[-1])}: ", value)

    def append(self, keys: Keys, value: Any) -> None:
        if self.get(keys) is None:
            self.put(keys, [value])
        else:
            self._add(keys, "", value)

    def drop(self, keys: Keys) -> None:
        opening = self._start_of(keys[:-1])
        items, closing = self._items(opening)
        item = next(item for item in reversed(items) if item.key == keys[-1])
        start = len(self.text[: item.start].rstrip(_SPACE))
        follows_comment = self._plain[start - 1] == " "
        ends_its_line = self.text[item.end :].lstrip(", \t").startswith(("\r", "\n"))
        if follows_comment and not ends_its_line:
            start = item.start  # the line end that closes a comment has to stay
        if comma := self._comma_after(item):
            self._splice((start, item.end, ""), (comma, comma + 1, ""))
        elif len(items) > 1:
            comma = self._skip(items[-2].end)
            self._splice((comma, comma + 1, ""), (start, item.end, ""))
        else:
            alone = start == opening + 1 and not self.text[item.end : closing].strip()
            self._splice((start, closing if alone else item.end, ""))

    def _add(self, keys: Keys, label: str, value: Any) -> None:
        opening = self._start_of(keys)
        items, closing = self._items(opening)
        outer = self._indent_at(opening)
        end = len(self.text[:closing].rstrip(_SPACE))  # past any comment on the last item
        has_comma = bool(items and self._comma_after(items[-1]))  # then the new item gets one too
        if items and "\n" not in self.text[opening:closing]:
            item = f" {label}{json.dumps(value, ensure_ascii=False)}"
            self._splice((end, end, f"{item}," if has_comma else f",{item}"))
            return
        indent = self._indent_at(items[-1].start) if items else outer + self._step
        line = f"{self._eol}{indent}{label}{self._render(value, indent)}"
        if has_comma:
            self._splice((end, end, f"{line},"))
        elif items:
            self._splice((items[-1].end, items[-1].end, ","), (end, end, line))
        else:
            self._splice((end, closing, f"{line}{self._eol}{outer}"))

    def _comma_after(self, item: _Item) -> int | None:
        found = _NOT_SPACE.search(self._uncommented, item.end)
        return found.start() if found and found[0] == "," else None

    def _find(self, keys: Keys) -> _Item | None:
        items, _ = self._items(self._start_of(keys[:-1]))
        # Of a doubled key the last one counts, as in every client.
        return next((item for item in reversed(items) if item.key == keys[-1]), None)

    def _start_of(self, keys: Keys) -> int:
        if not keys:
            return self._skip(0)
        item = self._find(keys)
        if item is None:
            raise KeyError(keys)
        return item.value_start

    def _items(self, opening: int) -> tuple[list[_Item], int]:
        """Return the items of the object or list that opens here, and where it closes."""
        items: list[_Item] = []
        at = self._skip(opening + 1)
        while self._plain[at] not in "]}":
            start = at
            key = len(items)
            if self._plain[opening] == "{":
                key, at = _decode(self._plain, at)
                at = self._skip(self._skip(at) + 1)
            end = _decode(self._plain, at)[1]
            items.append(_Item(key, start, at, end))
            at = self._skip(end)
            if self._plain[at] == ",":
                at = self._skip(at + 1)
        return items, at

    def _skip(self, at: int) -> int:
        found = _NOT_SPACE.search(self._plain, at)
        return found.start() if found else len(self._plain)

    def _indent_at(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._eol + indent)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """Make edits, each a start, an end and the text to put there, given in the order of the file."""
        text = self.text
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._load(text)

    def _load(self, text: str) -> None:
        # Blanking keeps every offset, so that places found in `_plain` hold in `text`.
        plain = " " + text[1:] if text.startswith("\ufeff") else text
        if self._comments:
            plain = _STRING_OR_COMMENT.sub(_blank_comment, plain)
        uncommented = plain
        if self._trailing_commas:
            plain = _STRING_OR_LAST_COMMA.sub(lambda match: " " if match[0] == "," else match[0], plain)
        self.value: Any = json.loads(plain)
        self.text = text
        self._uncommented = uncommented
        self._plain = plain


def _blank_comment(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith('"') else re.sub(r"[^\r\n]", " ", match[0])
