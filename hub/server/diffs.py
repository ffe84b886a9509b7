"""Differences, prepared for a page: a unified diff by file and line, and two rules word by word."""

import difflib
import re
from dataclasses import dataclass, field

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_BOOKKEEPING = re.compile(r"(?:^|/)(?:L-\w+\.[\w.]+|\.gitattributes|skills-registry\.yaml)$")
_KINDS = {"+": "added", "-": "removed", " ": "kept"}


@dataclass(frozen=True)
class Line:
    kind: str  # added, removed or kept
    number: int  # in the new file; for a removed line, in the old one
    text: str


@dataclass
class FileDiff:
    path: str
    is_new: bool
    lines: list[Line] = field(default_factory=list)

    @property
    def is_instructions(self) -> bool:
        """Whether agents load this file, which makes it the part of a diff to read first."""
        return not _BOOKKEEPING.search(self.path)

    def count(self, kind: str) -> int:
        return sum(line.kind == kind for line in self.lines)


def contrast(text: str, other: str) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether `other` lacks it. Nothing stands out if the two have little in common."""
    ours, theirs = (re.findall(r"`[^`]+`|\w+|\W", rule) for rule in (text, other))
    matcher = difflib.SequenceMatcher(None, list(map(str.casefold, ours)), list(map(str.casefold, theirs)))
    if (
        sum(len("".join(ours[start : start + size])) for start, _, size in matcher.get_matching_blocks())
        < len(text) / 2
    ):
        return [(text, False)]
    return [
        ("".join(ours[start:end]), tag != "equal") for tag, start, end, _, _ in matcher.get_opcodes() if end > start
    ]


def split_diff(diff: str) -> list[FileDiff]:
    files: list[FileDiff] = []
    old = new = old_left = new_left = 0
    old_name = ""
    for text in diff.split("\n"):
        # Inside a hunk, a line that starts with `---` is a removed `--`, so the counts decide.
        if (old_left or new_left) and (kind := _KINDS.get(text[:1])):
            files[-1].lines.append(Line(kind, old if kind == "removed" else new, text[1:].removesuffix("\r")))
            if kind != "added":
                old, old_left = old + 1, old_left - 1
            if kind != "removed":
                new, new_left = new + 1, new_left - 1
        elif text.startswith("--- "):
            old_name = text[4:]
        elif text.startswith("+++ "):
            name = old_name if text[4:] == "/dev/null" else text[4:]
            files.append(FileDiff(name[2:], is_new=old_name == "/dev/null"))
        elif hunk := _HUNK.match(text):
            old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
    return files
